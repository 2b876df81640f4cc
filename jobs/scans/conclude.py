"""Publishes how a scan ended: on its check run, in the report issue and in its status comment."""

import logging
import re

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckConclusion, CheckReport, CheckRun
from fixhunt.github.heads import default_branch_tip
from fixhunt.github.repository import Repository
from fixhunt.report.markdown.rendering import renderer
from jobs.links import job_url
from jobs.queue.attempt import Attempt
from jobs.queue.memo import Memo
from jobs.scans import records, status_comment
from jobs.scans.adopt import OfferAdoptionSpec
from jobs.scans.check_text import adoption_report, cancelled_report, check_report, merge_group_report
from jobs.scans.patch_links import patch_url
from jobs.scans.records import StoredScan
from jobs.scans.report_issue import update_report
from jobs.scans.target import AdoptCommand, ScanCommand, ScanTarget, VerifyCommand
from jobs.scans.verify_text import verify_report
from jobs.service import Service
from jobs.status_comment import StatusComment

render = renderer("jobs.scans")

log = logging.getLogger(__name__)


class ConclusionMemo(Memo):
    concluded: bool = False  # the check run is complete
    annotated: bool = False  # an earlier verdict left annotations on it


def conclude(
    attempt: Attempt,
    status: StatusComment | None,
    check_run: CheckRun,
    record: StoredScan,
    result: ScanResult,
) -> None:
    service, target = attempt.service, record.target
    cancelled = attempt.job.cancelled and not record.scan_id
    if cancelled and result.problem:
        report = cancelled_report(result.problem)
    else:
        report = _report(service, record, result)
    url = _details_url(service, check_run, record)
    if not attempt.recall(ConclusionMemo).concluded:
        if attempt.recall(ConclusionMemo).annotated or not _complete(check_run, report, url):
            # A stop had completed it, and GitHub won't change that verdict or drop its annotations.
            external_id = replacement_id(record.job_id, attempt.recall(ConclusionMemo).retries)
            check_run = CheckRun.queue(
                check_run.repository, target.head_sha, external_id=external_id, name=target.command.check_name
            )
            records.change(service.database, record.job_id, check_run_id=check_run.id)
            _complete(check_run, report, url)
        attempt.remember(ConclusionMemo(concluded=True))
        log.info("%s (%s)", report.title, report.conclusion)
    if isinstance(target.command, AdoptCommand) and result.safe_patch:
        # A re-run of an old commit, which has no status comment, must not take the pull request back.
        if status or target.head_sha == default_branch_tip(check_run.repository):
            ref = attempt.job.repository
            attempt.then(OfferAdoptionSpec(repository=ref, status=status, scan_task_id=record.job_id))
        return  # that job answers
    report_url = None
    if target.is_default_branch and isinstance(target.command, ScanCommand) and record.scan_id:
        report_url = update_report(attempt, check_run, record, result, asked=bool(status))
    status_comment.ended(
        service, check_run, record, status, result, cancelled=cancelled, report_url=report_url
    )


def _report(service: Service, record: StoredScan, result: ScanResult) -> CheckReport:
    target = record.target
    if isinstance(target.command, VerifyCommand):
        return verify_report(result)
    if isinstance(target.command, AdoptCommand):
        return adoption_report(result)
    if target.merge_group:
        return merge_group_report(result)
    download = patch_url(service.settings, record)
    return check_report(result, whole_repository=target.whole_repository, patch_url=download)


def conclude_for_now(service: Service, check_run: CheckRun, record: StoredScan) -> None:
    """No run stays in progress while nothing works on it. The scan's result replaces this."""
    report = CheckReport(CheckConclusion.ACTION_REQUIRED, "Paused", render("scan_paused"))
    check_run.complete(report, details_url=_details_url(service, check_run, record))


def _complete(check_run: CheckRun, report: CheckReport, url: str) -> bool:
    try:
        return check_run.complete(report, details_url=url)
    except GitHubError as error:
        if error.transient:
            raise
        # If it was the report that GitHub refused, a bare one still ends the check run.
        remedy = "Run `fixhunt scan` in a checkout."
        refusal = Problem("GitHub refused this scan's report.", remedy, error.cause)
        return check_run.complete(check_report(ScanResult(problem=refusal)), details_url=url)


def _details_url(service: Service, check_run: CheckRun, record: StoredScan) -> str:
    return job_url(service.settings, record.job_id) or web_url(check_run.repository, record.target)


def web_url(repository: Repository, target: ScanTarget) -> str:
    place = f"pull/{target.pull_number}" if target.pull_number else f"commit/{target.head_sha}"
    return f"{repository.web_url}/{place}"


_REPLACING = re.compile(r"(-[0-9]+)?-resumed$")


def replacement_id(job_id: str, retries: int | None) -> str:
    return f"{job_id}-{retries}-resumed" if retries else f"{job_id}-resumed"


def job_id_in(external_id: str) -> str:
    return _REPLACING.sub("", external_id)


def check_run_of(service: Service, repository: Repository, record: StoredScan) -> CheckRun:
    if record.check_run_id:
        return CheckRun(repository, record.check_run_id)
    check_run = CheckRun.queue(
        repository,
        record.target.head_sha,
        external_id=record.job_id,
        name=record.target.command.check_name,
        details_url=job_url(service.settings, record.job_id),
    )
    records.change(service.database, record.job_id, check_run_id=check_run.id)
    return check_run
