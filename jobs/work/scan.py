"""Scans a pull request's head or the default branch, and publishes the result."""

from contextlib import suppress
from dataclasses import replace

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.checkout import check_out_commit, check_out_pull
from fixhunt.github.heads import read_head
from fixhunt.github.parts import fetch_parts
from fixhunt.github.repository import MAX_LISTED_FILES, Repository, UnreachableError, open_repository
from fixhunt.planning.config import parse_config
from fixhunt.planning.options import ServiceScan
from fixhunt.sandbox import sandbox_problem
from jobs.logs.stages import enter_stage
from jobs.queue import tasks
from jobs.queue.attempt import Attempt, NotYetError, SupersededError
from jobs.queue.interruption import interruptible
from jobs.queue.table import UNFINISHED, TaskRow
from jobs.repository_config import read_config
from jobs.scans import records, telling
from jobs.scans.conclude import conclude, conclude_for_now, web_url
from jobs.scans.orders import ScanOrder
from jobs.scans.records import StoredScan, Target
from jobs.scans.running import scan_and_review, scan_options
from jobs.scans.start import ANNOUNCING_SECONDS, check_run_of
from jobs.scans.superseding import cancel_outdated
from jobs.scans.table import RepositoryScanRow as Row

_UNLISTED = f"GitHub lists only {MAX_LISTED_FILES:,} of a pull request's files, so every file was scanned."


def run(attempt: Attempt, order: ScanOrder) -> None:
    service, record = attempt.service, _announced(attempt)
    with open_repository(service.settings.github, order.repository) as repository:
        check_run = check_run_of(service, repository, record)
        if not (result := record.result(service.database)):
            _stop_if_outdated(attempt, repository, record.target)
            check_run.start("Scanning", "The tests are being run before and after the linter's fixes.")
            with suppress(UnreachableError):  # it then stays hidden
                records.change(service.database, record.task_id, private=repository.details.private)
            with interruptible():
                result = _scan(attempt, repository, order, record.target)
            # Stored first, so that the result survives if GitHub is down.
            records.store(service.database, record.task_id, result, web_url(repository, record.target))
        conclude(attempt, order, check_run, _announced(attempt), result)


def give_up(attempt: Attempt, order: ScanOrder, problem: Problem) -> None:
    service, record = attempt.service, _announced(attempt)
    with open_repository(service.settings.github, order.repository) as repository:
        try:
            check_run = check_run_of(service, repository, record)
            result = record.result(service.database) or ScanResult(problem=problem)
            conclude(attempt, order, check_run, record, result)
        except GitHubError as error:
            if error.transient:
                raise
            telling.refused(repository, order.status, Problem(error.cause, error.remedy))


def suspend(attempt: Attempt, order: ScanOrder) -> None:
    service = attempt.service
    record = records.newest(service.database, Row.task_id == attempt.task.id)
    if record and "concluded" not in attempt.memo:
        with open_repository(service.settings.github, order.repository) as repository:
            conclude_for_now(service, check_run_of(service, repository, record), record)


def _announced(attempt: Attempt) -> StoredScan:
    """Waits for the task that announces the scan, lest both make a check run or a comment."""
    database = attempt.service.database
    if not (record := records.newest(database, Row.task_id == attempt.task.id)):
        raise SupersededError  # the App was uninstalled
    if record.announcer_id and tasks.find(
        database, TaskRow.id == record.announcer_id, TaskRow.state.in_(UNFINISHED)
    ):
        raise NotYetError(ANNOUNCING_SECONDS)
    return record


def _stop_if_outdated(attempt: Attempt, repository: Repository, target: Target) -> None:
    """The event that would have cancelled it may have been handled before this scan was stored."""
    if target.automatic and target.pull_number:
        head = read_head(repository, target.pull_number)
        if cancel_outdated(attempt.service, head, Row.task_id == attempt.task.id):
            raise NotYetError(0)


def _scan(attempt: Attempt, repository: Repository, order: ScanOrder, target: Target) -> ScanResult:
    if problem := sandbox_problem():
        return ScanResult(problem=problem)
    config = read_config(repository)
    parse_config(config.text, config.path)  # a fault in it is told before anything is fetched
    number, changed = target.pull_number, None
    enter_stage(attempt, f"Fetching {target.head_sha[:7]} of {repository.full_name}")
    if number:
        changed = None if target.whole_repository else repository.changed_files(number)
        check_out_pull(repository, number, target.head_sha, attempt.folder)
    else:
        check_out_commit(repository, attempt.folder, target.head_sha)
    parts = fetch_parts(attempt.service.settings.github, attempt.folder, repository, pull_number=number)
    scope = f"{order.repository.id}/{f'pull/{number}' if number else 'default'}"
    options = scan_options(attempt, target.command, ServiceScan(config.text, scope, parts.ids), changed)
    result = scan_and_review(attempt, options, parts.notes)
    if changed is None and not target.whole_repository:
        return replace(result, notes=(*result.notes, _UNLISTED))
    return result
