"""Takes up the error in an issue, for someone who asked. It waits for no batch and no triage."""

from dataclasses import replace

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.result import Problem
from fixhunt.github.comments import put_comment, read_comments
from fixhunt.github.issues import Issue, read_issue
from fixhunt.github.repository import Repository, open_repository
from fixhunt.repair.same_error import pasted_error
from fixhunt.report.markdown.rendering import render
from jobs.commands.orders import FixDiagnoseOrder
from jobs.commands.telling import ending
from jobs.errors import groups
from jobs.errors.groups import ErrorGroup
from jobs.errors.intake import record_asked
from jobs.errors.orders import FixOrder
from jobs.errors.publish import COMMENT_MARKER, publish
from jobs.errors.table import DECIDED, ErrorGroupRow, Stage
from jobs.queue import tasks
from jobs.queue.attempt import Attempt, NotYetError
from jobs.service import Service

PAUSE_SECONDS = 3

_CLOSED = Problem("This issue is closed.", "Reopen it, and ask again.")


def run(attempt: Attempt, order: FixOrder) -> None:
    service = attempt.service
    with open_repository(service.settings.github, order.repository) as repository:
        if not (issue := read_issue(repository, order.number)):
            return
        if not (group := _group_of(service, repository, issue)):
            put_comment(repository, issue.number, COMMENT_MARKER, render("no_traceback"))
        elif group.stage == Stage.DIAGNOSING:
            raise NotYetError(PAUSE_SECONDS)
        elif issue.is_open and group.stage not in DECIDED:
            _start(attempt, order, group, issue)
        elif group.issue_number == issue.number:
            publish(service, repository, replace(group, commented=True))
            if not groups.move(service, group, group.stage, commented=True):
                raise NotYetError(0)
        elif issue.is_open:
            elsewhere = render("error_elsewhere", number=group.issue_number)
            put_comment(repository, issue.number, COMMENT_MARKER, elsewhere)
        else:
            closed = render("fix_not_started", cause=_CLOSED.cause, remedy=_CLOSED.remedy)
            put_comment(repository, issue.number, COMMENT_MARKER, closed)


def give_up(attempt: Attempt, order: FixOrder, problem: Problem) -> None:
    with open_repository(attempt.service.settings.github, order.repository) as repository:
        put_comment(repository, order.number, COMMENT_MARKER, ending(attempt, "fix", problem))


def _group_of(service: Service, repository: Repository, issue: Issue) -> ErrorGroup | None:
    here = ErrorGroupRow.repository == repository.full_name.lower()
    if holders := groups.find(service, here, ErrorGroupRow.issue_number == issue.number):
        return holders[0]
    if not (event := _error_in(repository, issue)):
        return None
    if not (known := groups.find(service, here, ErrorGroupRow.fingerprint == event.fingerprint)):
        twin = groups.decided_twin(service, event, here)
        return twin or groups.load(service, record_asked(service, event, repository.full_name))
    if known[0].stage in DECIDED:
        return known[0]
    head = groups.load(service, known[0].same_as, *DECIDED) if known[0].same_as else None
    return head or groups.decided_twin(service, event, here) or known[0]


def _error_in(repository: Repository, issue: Issue) -> ErrorEvent | None:
    """That of the body, else that of the latest comment that has one."""
    if event := pasted_error(issue.body):
        return event
    texts = [each.body for each in read_comments(repository, issue.number) if not each.bears(COMMENT_MARKER)]
    return next(filter(None, map(pasted_error, reversed(texts))), None)


def _start(attempt: Attempt, asked: FixOrder, group: ErrorGroup, issue: Issue) -> None:
    order = FixDiagnoseOrder(
        repository=group.ref, group=group.id, returned=group.stage == Stage.FIXED, asked=asked
    )
    values = {"issue_number": issue.number, "commented": True, "same_as": None}
    with attempt.service.database.begin() as connection:
        first_time = tasks.add(connection, order, key=f"{attempt.task.id} {order.kind}")
        if first_time and not groups.move_within(connection, group, Stage.DIAGNOSING, (), **values):
            raise NotYetError(0)
