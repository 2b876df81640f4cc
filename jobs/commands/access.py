"""Checks that a command's sender has write access.

Others get one refusal each, and a flood of their commands costs maintainers little.
"""

import logging
from datetime import timedelta
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, func, or_, select

from fixhunt.github.repository import Repository, RepositoryRef
from fixhunt.report.markdown.rendering import renderer
from jobs.columns import now
from jobs.queue import outbox
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.dispatch import submit
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import JobState, JobView
from jobs.status_comment import StatusComment, say

render = renderer("jobs.commands")

if TYPE_CHECKING:
    from jobs.commands.answer import AnswerSpec

REFUSALS_AN_HOUR = 20  # of the 500 posts that GitHub allows an installation
CHECKS_OF_A_STRANGER = 5  # without a pause
PAUSE_SECONDS = 30
STRANGER_MEMORY = timedelta(minutes=10)

_SENDER = JobView.spec["sender"].as_string()
_ALLOWED = JobView.memo["allowed"].as_boolean()
_CHECKED_AT = JobView.memo["checked_at"].as_float()

log = logging.getLogger(__name__)


class AnswerMemo(Memo):
    allowed: bool | None = None  # None until access is checked
    checked_at: float | None = None
    told: bool = False  # that the command is queued


def check_access(attempt: Attempt, repository: Repository, spec: "AnswerSpec") -> None:
    """Remembers `allowed`. A flood shares its checks, but no command is refused by one older than itself."""
    moment = now()
    denied = select(_CHECKED_AT).where(
        JobView.kind == spec.kind,
        JobView.repository_id == spec.repository.id,
        JobView.started_at > moment - STRANGER_MEMORY,
        spec.sender == _SENDER,
        _ALLOWED.is_(False),
        _CHECKED_AT.is_not(None),
    )
    with attempt.service.database.connect() as connection:
        denials = connection.scalars(denied).all()
        arrived = connection.scalar(select(JobView.created_at).filter_by(id=attempt.job.id)) or moment
    latest = max(denials, default=0.0)
    wait = latest + PAUSE_SECONDS - moment.timestamp()
    if latest > arrived.timestamp():
        attempt.remember(AnswerMemo(allowed=False))
    elif len(denials) >= CHECKS_OF_A_STRANGER and wait > 0:
        raise NotYetError(wait)
    else:
        attempt.remember(AnswerMemo(allowed=repository.may_write(spec.sender), checked_at=moment.timestamp()))


def refuse(attempt: Attempt, spec: "AnswerSpec") -> None:
    recent = (
        JobView.kind == RefusalSpec.kind,
        JobView.installation_id == spec.repository.installation_id,
        JobView.created_at > now() - timedelta(hours=1),
    )
    if _count(attempt, *recent) >= REFUSALS_AN_HOUR:
        log.warning("%s gets no refusal: this hour has had %d", spec.sender, REFUSALS_AN_HOUR)
        return
    submit(
        attempt.service,
        RefusalSpec(repository=spec.repository, number=spec.number, sender=spec.sender),
        key=f"refuse {spec.repository.id} {spec.number} {spec.sender.lower()}",
        delivery_id=attempt.job.delivery_id,
    )


def set_outsiders_aside(attempt: Attempt, spec: "AnswerSpec") -> None:
    """Moves the waiting commands that may be a flood to a line of their own, which takes turns with the rest.

    They are still answered: GitHub doesn't call every maintainer an insider.
    """
    account = spec.repository.full_name.partition("/")[0].lower()
    commands = JobView.kind == spec.kind, JobView.account == account
    waiting = JobView.state == JobState.WAITING, JobView.lane == spec.lane, *commands
    doubtful = or_(JobView.spec["is_insider"].as_boolean().is_(False), spec.sender == _SENDER)
    with attempt.service.database.begin() as connection:
        if not connection.scalar(select(JobView.id).where(*waiting, doubtful).limit(1)):
            return
        here = JobView.installation_id == spec.repository.installation_id
        writers = connection.scalars(
            select(_SENDER).where(here, JobView.kind == spec.kind, _ALLOWED).distinct()
        )
        unproven = _SENDER.not_in(set(writers) - {spec.sender})
        outbox.move_to_account(connection, f"{account} (outsiders)", *waiting, doubtful, unproven)


def _count(attempt: Attempt, *conditions: ColumnElement[bool]) -> int:
    with attempt.service.database.connect() as connection:
        return connection.execute(select(func.count()).select_from(JobView).where(*conditions)).scalar_one()


class RefusalSpec(JobSpec):
    kind = "refuse"
    label = "Refuse a command"
    lane = Lane.CHORES

    repository: RepositoryRef
    number: int
    sender: str

    def perform(self, attempt: Attempt) -> None:
        status = StatusComment(number=self.number, is_pull=False, key=f"refusal:{self.sender.lower()}")
        say(attempt, self.repository, status, render("refusal", login=self.sender))
