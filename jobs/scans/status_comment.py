"""Writes a commanded scan's status comment."""

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import Repository
from fixhunt.report import phrases
from fixhunt.report.markdown import verify
from fixhunt.report.markdown.rendering import renderer
from jobs.links import job_url
from jobs.scans.records import StoredScan
from jobs.scans.target import VerifyCommand
from jobs.service import Service
from jobs.status_comment import StatusComment, tell

render = renderer("jobs.scans")

_NOUNS = {"scan": "scan", "verify": "verification", "adopt": "search for rules to adopt"}


def queued(service: Service, check_run: CheckRun, record: StoredScan, status: StatusComment | None) -> None:
    markdown = render("scan_queued", **_links(service, check_run, record))
    tell(check_run.repository, status, markdown)


def ended(
    service: Service,
    check_run: CheckRun,
    record: StoredScan,
    status: StatusComment | None,
    result: ScanResult,
    *,
    cancelled: bool = False,
    report_url: str | None = None,
) -> None:
    is_verification = isinstance(record.target.command, VerifyCommand)
    markdown = render(
        "scan_ended",
        headline=verify.headline(result) if is_verification else phrases.headline(result),
        brief=verify.brief if is_verification else phrases.brief,
        result=result,
        phrases=phrases,
        cancelled=cancelled,
        report_url=report_url,
        **_links(service, check_run, record),
    )
    tell(check_run.repository, status, markdown)


def refused(repository: Repository, status: StatusComment | None, problem: Problem) -> None:
    tell(repository, status, render("scan_refused", problem=problem))


def unapproved(repository: Repository, status: StatusComment, sha: str) -> None:
    tell(repository, status, render("scan_unvouched", sha=sha))


def _links(service: Service, check_run: CheckRun, record: StoredScan) -> dict[str, object]:
    return {
        "target": record.target,
        "noun": _NOUNS[record.target.command.name],
        "check_url": check_run.url,
        "job_url": job_url(service.settings, record.task_id),
    }
