"""The models by role, and what the viewer's jobs have spent on them and in the sandbox."""

from dataclasses import fields
from datetime import timedelta
from http import HTTPStatus

import flask
from sqlalchemy import ColumnElement, Connection, func, select

from fixhunt.domain.spend import Role, Usage
from fixhunt.store.ledger import LedgerRow
from ghapp.dashboard.jobs.job import seen_by
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.columns import now
from jobs.errors.spending import day_is_spent
from jobs.ledger import LEDGER_NAME

PERIODS = {"1": "24 hours", "7": "7 days", "30": "30 days", "90": "90 days"}
USUAL_PERIOD = "30"

routes = flask.Blueprint("models", __name__)


@routes.get("/models")
def index() -> str:
    service, viewer = current_service(), current_viewer()
    days = flask.request.args.get("days", "").strip() or USUAL_PERIOD
    if days not in PERIODS:
        flask.abort(HTTPStatus.BAD_REQUEST, f"`days` must be one of {', '.join(PERIODS)}.")
    counted = [LedgerRow.created_at > now() - timedelta(days=int(days))]
    if not viewer.is_operator:
        theirs = select(LEDGER_NAME).where(seen_by(viewer))
        counted.append(LedgerRow.job.in_(theirs))
    with service.database.connect() as connection:
        spent, sandbox_runs = _sums(connection, counted)
    llm, repair = service.settings.llm, service.settings.repair
    # Only single values reach the template, and not the endpoint's address, which may hold a password.
    return flask.render_template(
        "models.html",
        days=days,
        periods=PERIODS,
        configured={role.value: llm.name(role) for role in Role},
        spent=spent,
        total=sum(spent.values(), Usage()),
        sandbox_runs=sandbox_runs,
        job_budget=Usage(calls=llm.budget_calls, dollars=llm.budget_dollars),
        day_budget=Usage(calls=repair.daily_calls, dollars=repair.daily_dollars),
        day_is_spent=viewer.is_operator and day_is_spent(service),
    )


def _sums(
    connection: Connection, counted: list[ColumnElement[bool]]
) -> tuple[dict[tuple[str, str], Usage], int]:
    """The usage by role and model, and the runs in the sandbox."""
    key = LedgerRow.role, LedgerRow.model
    usage = [func.sum(getattr(LedgerRow, each.name)) for each in fields(Usage)]
    query = (
        select(*key, func.sum(LedgerRow.sandbox_runs), *usage).where(*counted).group_by(*key).order_by(*key)
    )
    rows = connection.execute(query).all()
    return {(role, model): Usage(*sums) for role, model, _, *sums in rows if role}, sum(
        row[2] for row in rows
    )
