"""Takes up the error in an issue, for someone who asked. It waits for no batch and no triage."""

from dataclasses import replace

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.result import Problem
from fixhunt.github.comments import put_comment, read_comments
from fixhunt.github.issues import Issue, read_issue
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.repair.same_error import pasted_error
from fixhunt.report.markdown.rendering import renderer
from jobs.errors import groups
from jobs.errors.admission import stored_key
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.groups import ErrorGroup
from jobs.errors.intake import record_asked
from jobs.errors.publish import COMMENT_MARKER, publish
from jobs.errors.table import DECIDED, ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.queue import outbox
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.spec import JobSpec, Lane
from jobs.service import Service
from jobs.status_comment import ending

render = renderer("jobs.errors")

PAUSE_SECONDS = 3

_CLOSED = Problem("This issue is closed.", "Reopen it, and ask again.")


class FixSpec(JobSpec):
    """Someone with write access asked for the error in an issue to be repaired."""

    kind = "fix"
    label = "Take up an issue"
    routine = False
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        with open_repository(service.settings.github, self.repository) as repository:
            if not (issue := read_issue(repository, self.number)):
                return
            if not (group := _group_of(service, repository, issue)):
                put_comment(repository, issue.number, COMMENT_MARKER, render("no_traceback"))
            elif group.stage == Stage.DIAGNOSING:
                raise NotYetError(PAUSE_SECONDS)
            elif issue.is_open and group.stage not in DECIDED:
                _start(attempt, self, group, issue)
            elif group.issue_number == issue.number:
                publish(service, repository, replace(group, commented=True))
                if not groups.move(service, group, None, commented=True):
                    raise NotYetError(0)
            elif issue.is_open:
                elsewhere = render("error_elsewhere", number=group.issue_number)
                put_comment(repository, issue.number, COMMENT_MARKER, elsewhere)
            else:
                closed = render("fix_not_started", cause=_CLOSED.cause, remedy=_CLOSED.remedy)
                put_comment(repository, issue.number, COMMENT_MARKER, closed)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            put_comment(repository, self.number, COMMENT_MARKER, ending(attempt, "fix", problem))


def _group_of(service: Service, repository: Repository, issue: Issue) -> ErrorGroup | None:
    here = ErrorGroupRow.repository == repository.full_name.lower()
    if holders := groups.find(service, here, ErrorGroupRow.issue_number == issue.number):
        return holders[0]
    if not (event := _error_in(repository, issue)):
        return None
    with service.database.connect() as connection:
        stored = stored_key(connection, event, [repository.full_name.lower()])
    fingerprint = stored.fingerprint if stored else event.fingerprint
    if not (known := groups.find(service, here, ErrorGroupRow.fingerprint == fingerprint)):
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


def _start(attempt: Attempt, asked: FixSpec, group: ErrorGroup, issue: Issue) -> None:
    spec = FixDiagnoseSpec(
        repository=group.ref, group=group.id, returned=group.stage == Stage.FIXED, asked=asked
    )
    values = {"issue_number": issue.number, "commented": True, "same_as": None, "remark": ""}
    with attempt.service.database.begin() as connection:
        first_time = outbox.add(connection, spec, key=f"{attempt.job.id} {spec.kind}")
        if first_time and not groups.move_within(connection, group, Change.FIX_ASKED, **values):
            raise NotYetError(0)


class FixDiagnoseSpec(DiagnoseSpec):
    """A diagnosis that someone asked for, and who therefore hears if it fails."""

    kind = "fix_diagnose"
    label = "Prepare a repair"
    lane = Lane.ANSWERS  # a person waits for it

    asked: FixSpec

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        super().give_up(attempt, problem)
        self.asked.give_up(attempt, problem)
