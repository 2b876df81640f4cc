"""The bound on what a day of triage and repair spends, and whatever else turns repair off."""

from datetime import timedelta

from sqlalchemy import func, select

from fixhunt.domain.spend import Role
from fixhunt.store.ledger import LedgerRow
from jobs.columns import now
from jobs.ledger import LEDGER_NAME
from jobs.queue.view import JobView
from jobs.service import Service

REPAIR_IS_OFF = "Repair is off"


def day_is_spent(service: Service) -> str | None:
    """The reason, if so. The jobs under way finish within their own budgets."""
    since, limits = now() - timedelta(days=1), service.settings.repair
    ours = select(LEDGER_NAME).where(JobView.kind.in_(["triage", "repair"]))
    sums = select(func.sum(LedgerRow.calls), func.sum(LedgerRow.dollars))
    with service.database.connect() as connection:
        calls, dollars = connection.execute(
            sums.where(LedgerRow.created_at > since, LedgerRow.job.in_(ours))
        ).one()
    if (dollars or 0) >= limits.daily_dollars:
        return "the model budget for a day is spent (`repair.daily_dollars`)"
    if (calls or 0) >= limits.daily_calls:
        return "the model budget for a day is spent (`repair.daily_calls`)"
    return None


def repair_is_off(service: Service) -> str | None:
    """A sentence for the issue, if so."""
    settings = service.settings
    why: str | None
    if not settings.llm.name(Role.MID):
        why = "no model is configured (`FIXHUNT_MODEL`)"
    elif not (settings.llm.budget_calls and settings.llm.budget_dollars):
        why = "the model budget for a job is 0"
    elif not settings.repair.max_open_pull_requests:
        why = "`repair.max_open_pull_requests` is 0"
    else:
        why = day_is_spent(service)
    return why and f"{REPAIR_IS_OFF}: {why}."
