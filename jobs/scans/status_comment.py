"""Writes a commanded scan's status comment."""

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import Repository
from fixhunt.report import phrases
from fixhunt.report.markdown.rendering import renderer
from jobs.links import job_url
from jobs.scans.records import StoredScan
from jobs.service import Service
from jobs.status_comment import StatusComment, tell

render = renderer("jobs.scans")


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
    markdown = render(
        "scan_ended",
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
        "check_url": check_run.url,
        "job_url": job_url(service.settings, record.task_id),
    }
