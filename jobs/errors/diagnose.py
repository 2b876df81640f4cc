"""Finds or files a group's issue, and starts its repair."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection, update

from fixhunt.domain.result import Problem
from fixhunt.github.issues import Issue, create_issue, find_issue, read_issue, reopen_issue, search_issues
from fixhunt.github.repository import Repository, open_repository
from fixhunt.repair.same_error import is_about, own_frame, short_class
from jobs.columns import now
from jobs.errors import groups
from jobs.errors.groups import ErrorGroup, GroupSpec
from jobs.errors.issue_text import issue_body, issue_title
from jobs.errors.marks import clear_fixed
from jobs.errors.offers import CLOSED
from jobs.errors.publish import RefreshSpec, marker_of, publish, standing_of
from jobs.errors.relocation import GuessChecker
from jobs.errors.repair import RepairSpec
from jobs.errors.spending import repair_is_off
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.queue import outbox
from jobs.queue.attempt import Attempt, NotYetError
from jobs.service import Service

NOT_REOPENED = "It came back, but its issue could not be reopened."
NOT_STARTED = "Its repair could not be started."
SHORTEST_PAUSE = timedelta(minutes=5)  # before an issue that could not be filed is tried again


class DiagnoseSpec(GroupSpec):
    kind = "diagnose"
    label = "File an error's issue"

    returned: bool = False  # after its fix was merged

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        if not (group := groups.load(service, self.group, Stage.DIAGNOSING)):
            return
        if GuessChecker(service).moved(group):
            return
        if self.returned:
            clear_fixed(service, group.fingerprint)
        off = repair_is_off(service)
        plan = replace(
            group,
            stage=Stage.ISSUE_ONLY if off else Stage.REPAIRING,
            remark=off or "",
            returns=group.returns + self.returned,
            repair=None,
            pull_number=None,
        )
        with open_repository(service.settings.github, group.ref) as repository:
            issue = (
                _known_issue(repository, group)
                or _twins_issue(service, repository, group)
                or _someones_issue(repository, group)
            )
            if issue and issue.number != group.issue_number and _joined(service, group, issue):
                return
            if not issue:
                body = issue_body(standing_of(service, plan))
                issue = create_issue(repository, marker_of(group), issue_title(group.event), body)
            if self.returned and not issue.is_open:
                issue = reopen_issue(repository, issue.number)
            if not issue.is_open:
                plan = replace(plan, stage=Stage.ISSUE_ONLY, remark=CLOSED)
            own = issue.bears(marker_of(group)) and repository.is_us(issue.author)
            plan = replace(
                plan, issue_number=issue.number, own_issue=own, commented=group.commented or not own
            )
            # Before the move, while no other job can make the comment too.
            publish(service, repository, plan)
        planned = ["remark", "returns", "repair", "pull_number", "issue_number", "own_issue", "commented"]
        values = {name: getattr(plan, name) for name in planned}
        if plan.stage == Stage.REPAIRING:
            groups.move(service, group, Change.FILED_FOR_REPAIR, RepairSpec, **values)
        else:
            groups.move(service, group, Change.LEFT_TO_PEOPLE, **values)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        service = attempt.service
        if not (group := groups.load(service, self.group, Stage.DIAGNOSING)):
            return
        why = f"{problem.cause} {problem.remedy}".strip()
        if self.returned:
            groups.move(service, group, Change.REOPENING_FAILED, remark=f"{NOT_REOPENED} {why}")
        elif group.issue_number:
            groups.move(service, group, Change.LEFT_TO_PEOPLE, remark=f"{NOT_STARTED} {why}")
        else:
            # GitHub sends no word when an outage ends, or issues are switched on. The pauses double.
            pause = max(now() - group.last_seen, SHORTEST_PAUSE)
            retry_at = None if attempt.job.cancelled else now() + pause
            groups.move(service, group, Change.FILING_FAILED, remark=why, retry_at=retry_at)

    def has_given_up_on(self, group: ErrorGroup) -> bool:
        """Whether the group is where `give_up` leaves it."""
        if self.returned:
            return group.stage == Stage.FIXED and group.remark.startswith(NOT_REOPENED)
        not_started = group.stage == Stage.ISSUE_ONLY and group.remark.startswith(NOT_STARTED)
        return not_started or group.stage == Stage.UNFILED


def retry_filing(connection: Connection, owners: Iterable[str]) -> None:
    """For when the App can reach more of these owners' repositories. An error may be under a wrong guess."""
    row = ErrorGroupRow
    waiting = update(row).where(row.stage == Stage.UNFILED, row.retry_at.is_not(None))
    for owner in owners:
        theirs = waiting.where(row.repository.startswith(f"{owner.lower()}/", autoescape=True))
        connection.execute(theirs.values(retry_at=now(), held_until=None))


def _known_issue(repository: Repository, group: ErrorGroup) -> Issue | None:
    known = read_issue(repository, group.issue_number) if group.issue_number else None
    return known or find_issue(repository, marker_of(group))


def _twins_issue(service: Service, repository: Repository, group: ErrorGroup) -> Issue | None:
    """A person's issue that a search would miss, since it is closed or not yet indexed."""
    theirs = ErrorGroupRow.repository == group.repository, ErrorGroupRow.own_issue.is_(False)
    twin = groups.decided_twin(service, group.event, *theirs)
    return read_issue(repository, twin.issue_number) if twin and twin.issue_number else None


def _someones_issue(repository: Repository, group: ErrorGroup) -> Issue | None:
    event, frame = group.event, own_frame(group.event)
    if not event.exception_class:
        return None
    for clue in filter(None, [event.message, frame.function if frame else ""]):
        for issue in search_issues(repository, short_class(event), clue):
            filed_for_another = repository.is_us(issue.author) and issue.body.startswith("<!-- fixhunt:")
            if not filed_for_another and is_about(f"{issue.title}\n\n{issue.body}", event):
                return issue
    return None


def _joined(service: Service, group: ErrorGroup, issue: Issue) -> bool:
    """An issue has one group. Any other that is about it is a duplicate."""
    here = ErrorGroupRow.repository == group.repository, ErrorGroupRow.issue_number == issue.number
    if not (holders := groups.find(service, *here)):
        return False
    with service.database.begin() as connection:
        if not groups.join(connection, group, holders[0].id):
            raise NotYetError(0)
        outbox.add(connection, RefreshSpec(repository=group.ref, group=holders[0].id))
    return True
