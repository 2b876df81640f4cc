"""A group's pull request: its branch, whether it is still wanted, and what became of it."""

import hashlib
import time
from typing import NoReturn

from sqlalchemy import select, update

from fixhunt.github.issues import read_issue
from fixhunt.github.pulls import BRANCH_PREFIX, Pull, find_pull, our_open_pulls, read_pull
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from jobs.errors import groups, slots, transitions
from jobs.errors.groups import ErrorGroup
from jobs.errors.marks import mark_fixed
from jobs.errors.publish import RefreshSpec
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.dispatch import submit
from jobs.queue.spec import JobSpec, Lane
from jobs.service import Service

BRANCHES = f"{BRANCH_PREFIX}error-"
LOOK_SECONDS = 5 * 60
CLOSED = "The issue is closed, so no fix is offered."
WAITING = "It waits until fewer of fixhunt's pull requests are open."


def branch_of(group: ErrorGroup) -> str:
    """It outlasts the database, so a declined pull request is found even then."""
    name = BRANCHES + hashlib.sha256(group.fingerprint.encode()).hexdigest()[:12]
    return f"{name}-{group.returns + 1}" if group.returns else name


def is_wanted(service: Service, repository: Repository, group: ErrorGroup) -> bool:
    """If not, the group has moved on. Raises NotYetError while the repository has no room for it."""
    if pull := find_pull(repository, branch_of(group)):
        follow(service, group, pull)
        return False
    issue = read_issue(repository, group.issue_number) if group.issue_number else None
    if not (issue and issue.is_open):
        leave_to_people(service, group, CLOSED)
        return False
    # Slots miss a pull request that a person reopened, or that another database knows.
    offered = [pull for pull in our_open_pulls(repository) if pull.branch.startswith(BRANCHES)]
    if len(offered) >= service.settings.repair.max_open_pull_requests:
        wait_for_room(service, group)
    return True


def wait_for_room(service: Service, group: ErrorGroup) -> NoReturn:
    if group.remark != WAITING:
        groups.move(service, group, None, RefreshSpec, remark=WAITING)
    raise NotYetError(slots.WAIT_SECONDS)


def leave_to_people(service: Service, group: ErrorGroup, remark: str, **values: object) -> None:
    if groups.move(service, group, Change.LEFT_TO_PEOPLE, RefreshSpec, remark=remark, **values):
        slots.wake(service, group)


def follow(service: Service, group: ErrorGroup, pull: Pull) -> None:
    """Bring the group to the stage that its pull request is in."""
    change = Change.PULL_MERGED if pull.merged else Change.PULL_DECLINED
    if pull.is_open:
        change = Change.PULL_OPENED
    sources, _ = transitions.TRANSITIONS[change]
    if group.stage not in sources:
        return
    family = (ErrorGroupRow.id == group.id) | (ErrorGroupRow.same_as == group.id)
    fixed = groups.find(service, family) if pull.merged else []
    for each in fixed:
        mark_fixed(service, each.fingerprint)
    with service.database.begin() as connection:
        if groups.move_within(connection, group, change, RefreshSpec, pull_number=pull.number, remark=""):
            for each in fixed:
                row = update(ErrorGroupRow).filter_by(id=each.id)
                connection.execute(row.values(fixed_version=each.event.version))
    if not pull.is_open:
        slots.wake(service, group)


def look_at_offers(service: Service) -> None:
    """A personal token brings no webhooks, and a delivery can be missed."""
    offering = select(ErrorGroupRow.repository).filter_by(stage=Stage.OFFERED).distinct()
    with service.database.connect() as connection:
        names = connection.scalars(offering).all()
    for name in names:
        submit(
            service,
            SettleSpec(repository=RepositoryRef.named(name)),
            key=f"settle {name} {time.time() // LOOK_SECONDS}",
        )


class SettleSpec(JobSpec):
    """Learn what became of one pull request, or of all that are on offer."""

    kind = "settle"
    label = "Check offered repairs"
    lane = Lane.CHORES

    repository: RepositoryRef
    number: int | None = None

    def perform(self, attempt: Attempt) -> None:
        service, row = attempt.service, ErrorGroupRow
        which = row.stage == Stage.OFFERED
        if self.number:  # a declined one may have been reopened and merged after all
            which = (row.pull_number == self.number) & row.stage.in_([Stage.OFFERED, Stage.DECLINED])
        if not (offered := groups.find(service, row.repository == self.repository.full_name.lower(), which)):
            return
        with open_repository(service.settings.github, self.repository) as repository:
            for group in offered:
                if group.pull_number:
                    follow(service, group, read_pull(repository, group.pull_number))
