"""What every scan in the service shares, wherever its checkout came from."""

import logging
import os
from dataclasses import replace
from functools import partial

from rq.timeouts import JobTimeoutException

from fixhunt.adopting.pipeline import adopt
from fixhunt.assistance.scans import review_scan
from fixhunt.domain.finding import HUNK_RULE, Finding
from fixhunt.domain.result import LeftOut, Omission, ScanResult
from fixhunt.github.checkout import check_out_commit, check_out_pull
from fixhunt.github.heads import branch_tip, read_head
from fixhunt.github.merge_base import fetch_merge_base, hide_lfs_downloads
from fixhunt.github.parts import Parts, fetch_parts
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
from jobs.scans.target import AdoptCommand, CheckCommand, ScanTarget, VerifyCommand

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


def scan_options(attempt: Attempt, command: CheckCommand, service: ServiceScan) -> ScanOptions:
    """For a checkout in the attempt's folder."""
    options = ScanOptions(
        directory=attempt.folder,
        faulty_rules=partial(faulty_rules, attempt.service.settings),
        service=service,
    )
    if isinstance(command, VerifyCommand):
        return replace(options, include_unproven=False)  # so that each unproven hunk keeps its reason
    return replace(options, rules=command.rules, unsafe=command.unsafe or None)


def scan_and_review(
    attempt: Attempt, options: ScanOptions, notes: tuple[str, ...], *, adopting: bool = False
) -> ScanResult:
    """`notes` are about the checkout, and come first in the result."""
    settings = attempt.service.settings
    with JobProgress(attempt) as progress:
        result = adopt(options, settings, progress) if adopting else scan(options, settings, progress)
    result = replace(result, notes=notes + result.notes)
    try:
        return review_scan(result, options, settings, ledger_of(attempt), Progress())
    except (JobTimeoutException, KeyboardInterrupt):
        keep_result()
        return replace(result, notes=(*result.notes, _NO_TIME))  # advice must not cost the verdict


def scan_target(attempt: Attempt, repository: Repository, target: ScanTarget) -> ScanResult:
    if problem := sandbox_problem(attempt.service.settings.sandbox):
        return ScanResult(problem=problem)
    config = read_config(repository)
    parse_config(config.text, config.path)  # a fault in it is told before anything is fetched
    enter_stage(attempt, f"Fetching {target.head_sha[:7]} of {repository.full_name}")
    if target.pull_number:
        check_out_pull(repository, target.pull_number, target.head_sha, attempt.folder)
    else:
        check_out_commit(repository, attempt.folder, target.head_sha)
    if isinstance(target.command, VerifyCommand) and target.pull_number:
        base_sha = read_head(repository, target.pull_number).base_sha
        return _verify(attempt, repository, target, config.text, base_sha)
    changed = _changed_files(attempt, repository, target)
    options, parts = _complete_checkout(attempt, repository, target, config.text)
    adopting = isinstance(target.command, AdoptCommand)
    result = scan_and_review(attempt, replace(options, only_files=changed), parts.notes, adopting=adopting)
    if changed is None and not target.whole_repository:
        return replace(result, notes=(*result.notes, _UNLISTED))
    return result


def _changed_files(attempt: Attempt, repository: Repository, target: ScanTarget) -> frozenset[str] | None:
    """None stands for every file."""
    if target.merge_group:
        # Not since the group's parent: a queue may merge earlier groups on the checks of this one alone.
        base_sha = branch_tip(repository, target.merge_group.base_branch)
        changed = fetch_merge_base(repository, attempt.folder, base_sha).changed_files
        return frozenset(file for file in changed if os.path.lexists(attempt.folder / file))
    if target.pull_number and not target.whole_repository:
        return repository.changed_files(target.pull_number)
    return None


def _complete_checkout(
    attempt: Attempt, repository: Repository, target: ScanTarget, config: str
) -> tuple[ScanOptions, Parts]:
    """Fetch its submodules and LFS files, and say how to scan it."""
    number = target.pull_number
    parts = fetch_parts(attempt.service.settings.github, attempt.folder, repository, pull_number=number)
    # Code that is not merged yet must not leave anything in an environment that other code gets.
    place = f"pull/{number}" if number else f"queue/{target.head_sha}" if target.merge_group else "default"
    service = ServiceScan(config, f"{attempt.job.repository.id}/{place}", parts.ids)
    return scan_options(attempt, target.command, service), parts


def _verify(
    attempt: Attempt, repository: Repository, target: ScanTarget, config: str, base_sha: str
) -> ScanResult:
    """Try the hunks since the merge base, and record each changed file whose change was not among them."""
    base = fetch_merge_base(repository, attempt.folder, base_sha)
    hide_lfs_downloads(repository, attempt.folder)
    options, parts = _complete_checkout(attempt, repository, target, config)
    result = scan_and_review(attempt, replace(options, base=base.sha), parts.notes)
    # The merge base has only the pointer of an LFS file, so nothing compared its two contents.
    tried = result.sites_by_file.keys() - parts.ids.keys()
    untried = sorted(base.changed_files - tried)
    if result.problem or not untried:
        return result
    left_out = LeftOut(Omission.OTHER_FILE_TYPE, len(untried), (HUNK_RULE,), tuple(untried))
    return replace(result, left_out=(*result.left_out, left_out))
