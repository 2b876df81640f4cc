"""What every scan in the service shares, wherever its checkout came from."""

import logging
from dataclasses import replace
from functools import partial

from rq.timeouts import JobTimeoutException

from fixhunt.assistance.scans import review_scan
from fixhunt.domain.finding import Finding
from fixhunt.domain.result import ScanResult
from fixhunt.github.checkout import check_out_commit, check_out_pull
from fixhunt.github.parts import fetch_parts
from fixhunt.github.repository import (
    MAX_LISTED_FILES,
    Repository,
)
from fixhunt.planning.config import parse_config
from fixhunt.planning.options import ScanOptions, ServiceScan
from fixhunt.report.phrases import brief
from fixhunt.sandbox import sandbox_problem
from fixhunt.scanning.pipeline import scan
from fixhunt.store.bank import faulty_rules
from fixhunt.trial.progress import Progress
from jobs.ledger import ledger_of
from jobs.queue.attempt import Attempt, enter_stage
from jobs.queue.interruption import keep_result
from jobs.repository_config import read_config
from jobs.scans.records import ScanCommand, Target

_UNLISTED = f"GitHub lists only {MAX_LISTED_FILES:,} of a pull request's files, so every file was scanned."
_NO_TIME = "The scan was stopped before its findings were graded and searched for upstream."

log = logging.getLogger(__name__)


class JobProgress(Progress):
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._runs = 0

    def __enter__(self) -> "JobProgress":
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        """A scan that is cut off has no result to book its runs from."""
        if error:
            ledger_of(self._attempt).enter_runs(self._runs)

    def chose(self, what: str, value: str, why: str) -> None:
        log.info("%s: %s%s", what.capitalize(), value, f" ({why})" if why else "")

    def stage(self, text: str) -> None:
        enter_stage(self._attempt, text)

    def ran(self, runs: int, budget: int | None) -> None:
        self._runs = runs
        log.info("Run %d of the test command", runs)

    def found(self, finding: Finding) -> None:
        log.info("Found: %s", brief(finding))


def scan_options(
    attempt: Attempt, command: ScanCommand, service: ServiceScan, only_files: frozenset[str] | None = None
) -> ScanOptions:
    """For a checkout in the attempt's folder."""
    return ScanOptions(
        directory=attempt.folder,
        rules=command.rules,
        unsafe=command.unsafe or None,
        only_files=only_files,
        faulty_rules=partial(faulty_rules, attempt.service.settings),
        service=service,
    )


def scan_and_review(attempt: Attempt, options: ScanOptions, notes: tuple[str, ...]) -> ScanResult:
    """`notes` are about the checkout, and come first in the result."""
    settings = attempt.service.settings
    with JobProgress(attempt) as progress:
        result = scan(options, settings, progress)
    result = replace(result, notes=notes + result.notes)
    try:
        return review_scan(result, options, settings, ledger_of(attempt), Progress())
    except (JobTimeoutException, KeyboardInterrupt):
        keep_result()
        return replace(result, notes=(*result.notes, _NO_TIME))  # advice must not cost the verdict


def scan_target(attempt: Attempt, repository: Repository, target: Target) -> ScanResult:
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
    scope = f"{attempt.job.repository.id}/{f'pull/{number}' if number else 'default'}"
    options = scan_options(attempt, target.command, ServiceScan(config.text, scope, parts.ids), changed)
    result = scan_and_review(attempt, options, parts.notes)
    if changed is None and not target.whole_repository:
        return replace(result, notes=(*result.notes, _UNLISTED))
    return result
