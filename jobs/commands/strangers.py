"""Commands from people without write access: one refusal each, and a flood that costs maintainers little."""

import logging
from datetime import timedelta

from sqlalchemy import ColumnElement, func, or_, select, update

from fixhunt.github.repository import Repository
from jobs.columns import now
from jobs.commands.orders import RefusalOrder
from jobs.commands.request import CommandRequest
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.dispatch import submit
from jobs.queue.table import JobState, TaskRow

REFUSALS_AN_HOUR = 20  # of the 500 posts that GitHub allows an installation
CHECKS_OF_A_STRANGER = 5  # without a pause
PAUSE_SECONDS = 30
STRANGER_MEMORY = timedelta(minutes=10)

_SENDER = TaskRow.order["sender"].as_string()
_ALLOWED = TaskRow.memo["allowed"].as_boolean()
_CHECKED_AT = TaskRow.memo["checked_at"].as_float()

log = logging.getLogger(__name__)


def check_access(attempt: Attempt, repository: Repository, order: CommandRequest) -> None:
    """Remembers `allowed`. A flood shares its checks, but no command is refused by one older than itself."""
    moment = now()
    denied = select(_CHECKED_AT).where(
        TaskRow.kind == order.kind,
        TaskRow.repository_id == order.repository.id,
        TaskRow.started_at > moment - STRANGER_MEMORY,
        order.sender == _SENDER,
        _ALLOWED.is_(False),
        _CHECKED_AT.is_not(None),
    )
    with attempt.service.database.connect() as connection:
        denials = connection.scalars(denied).all()
        arrived = connection.scalar(select(TaskRow.created_at).filter_by(id=attempt.task.id)) or moment
    latest = max(denials, default=0.0)
    if latest > arrived.timestamp():
        attempt.remember(allowed=False)
    elif len(denials) >= CHECKS_OF_A_STRANGER and (wait := latest + PAUSE_SECONDS - moment.timestamp()) > 0:
        raise NotYetError(wait)
    else:
        attempt.remember(allowed=repository.may_write(order.sender), checked_at=moment.timestamp())


def refuse(attempt: Attempt, order: CommandRequest) -> None:
    recent = (
        TaskRow.kind == RefusalOrder.kind,
        TaskRow.installation_id == order.repository.installation_id,
        TaskRow.created_at > now() - timedelta(hours=1),
    )
    if _count(attempt, *recent) >= REFUSALS_AN_HOUR:
        log.warning("%s gets no refusal: this hour has had %d", order.sender, REFUSALS_AN_HOUR)
        return
    submit(
        attempt.service,
        RefusalOrder(repository=order.repository, number=order.number, sender=order.sender),
        key=f"refuse {order.repository.id} {order.number} {order.sender.lower()}",
        delivery_id=attempt.task.delivery_id,
    )


def set_outsiders_aside(attempt: Attempt, order: CommandRequest) -> None:
    """Moves the waiting commands that may be a flood to a line of their own, which takes turns with the rest.

    They are still answered: GitHub doesn't call every maintainer an insider.
    """
    account = order.repository.full_name.partition("/")[0].lower()
    commands = TaskRow.kind == order.kind, TaskRow.account == account
    waiting = TaskRow.state == JobState.WAITING, TaskRow.lane == order.lane, *commands
    doubtful = or_(TaskRow.order["is_insider"].as_boolean().is_(False), order.sender == _SENDER)
    with attempt.service.database.begin() as connection:
        if not connection.scalar(select(TaskRow.id).where(*waiting, doubtful).limit(1)):
            return
        here = TaskRow.installation_id == order.repository.installation_id
        writers = connection.scalars(
            select(_SENDER).where(here, TaskRow.kind == order.kind, _ALLOWED).distinct()
        )
        aside = update(TaskRow).where(*waiting, doubtful, _SENDER.not_in(set(writers) - {order.sender}))
        connection.execute(aside.values(account=f"{account} (outsiders)"))


def _count(attempt: Attempt, *conditions: ColumnElement[bool]) -> int:
    with attempt.service.database.connect() as connection:
        return connection.execute(select(func.count()).select_from(TaskRow).where(*conditions)).scalar_one()
