"""Scans a commit, for `scan`, `verify` or `adopt`, and publishes the result."""

from contextlib import suppress

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.heads import read_head
from fixhunt.github.repository import (
    Repository,
    RepositoryRef,
    UnreachableError,
    open_repository,
)
from jobs.queue import outbox
from jobs.queue.attempt import Attempt, NotYetError, SupersededError
from jobs.queue.interruption import interruptible
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.scans import records, status_comment
from jobs.scans.conclude import ConclusionMemo, check_run_of, conclude, conclude_for_now, web_url
from jobs.scans.records import StoredScan, cancel_outdated
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanTarget
from jobs.status_comment import StatusComment

ANNOUNCING_SECONDS = 5  # how long a scan waits before it looks whether its announcer still lives

_WORDS_WHILE_RUNNING = {
    "scan": ("Scanning", "The tests are being run before and after the linter's fixes."),
    "verify": ("Verifying", "The project is being run before and after this pull request's hunks."),
    "adopt": ("Trying rules", "The project is being run before and after the fixes of further rules."),
}


class ScanSpec(JobSpec):
    """What to scan is in the job's row of `repository_scans`."""

    kind = "scan"
    label = "Scan"
    routine = False
    lane = Lane.RUNS
    seconds = 2 * 60 * 60

    repository: RepositoryRef
    status: StatusComment | None = None

    def perform(self, attempt: Attempt) -> None:
        from jobs.scans.running import scan_target

        service, record = attempt.service, _announced(attempt)
        with open_repository(service.settings.github, self.repository) as repository:
            check_run = check_run_of(service, repository, record)
            if not (result := record.result(service.database)):
                _stop_if_outdated(attempt, repository, record.target)
                check_run.start(*_WORDS_WHILE_RUNNING[record.target.command.name])
                with suppress(UnreachableError):  # it then stays hidden
                    records.change(service.database, record.job_id, private=repository.details.private)
                with interruptible():
                    result = scan_target(attempt, repository, record.target)
                # Stored first, so that the result survives if GitHub is down.
                records.store(service.database, record.job_id, result, web_url(repository, record.target))
            conclude(attempt, self.status, check_run, _announced(attempt), result)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        service, record = attempt.service, _announced(attempt)
        with open_repository(service.settings.github, self.repository) as repository:
            try:
                check_run = check_run_of(service, repository, record)
                result = record.result(service.database) or ScanResult(problem=problem)
                conclude(attempt, self.status, check_run, record, result)
            except GitHubError as error:
                if error.transient:
                    raise
                status_comment.refused(repository, self.status, Problem(error.cause, error.remedy))

    def suspend(self, attempt: Attempt) -> None:
        service = attempt.service
        record = records.newest(service.database, Row.job_id == attempt.job.id)
        if record and not attempt.recall(ConclusionMemo).concluded:
            with open_repository(service.settings.github, self.repository) as repository:
                conclude_for_now(service, check_run_of(service, repository, record), record)


def _announced(attempt: Attempt) -> StoredScan:
    """Waits for the job that announces the scan, lest both make a check run or a comment."""
    database = attempt.service.database
    if not (record := records.newest(database, Row.job_id == attempt.job.id)):
        raise SupersededError  # the App was uninstalled
    if record.announcer_id and outbox.find(database, JobView.id == record.announcer_id, IS_UNFINISHED):
        raise NotYetError(ANNOUNCING_SECONDS)
    return record


def _stop_if_outdated(attempt: Attempt, repository: Repository, target: ScanTarget) -> None:
    """The event that would have cancelled it may have been handled before this scan was stored."""
    if target.automatic and target.pull_number:
        head = read_head(repository, target.pull_number)
        if cancel_outdated(attempt.service, head, Row.job_id == attempt.job.id):
            raise NotYetError(0)
