"""Writes a commanded scan's status comment."""

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import Repository
from fixhunt.report import phrases
from fixhunt.report.markdown.adoption import adoption_summary
from fixhunt.report.markdown.rendering import renderer
from jobs.links import job_url
from jobs.scans import verify_text
from jobs.scans.records import StoredScan
from jobs.scans.target import AdoptCommand, VerifyCommand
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
    links, command = _links(service, check_run, record), record.target.command
    if isinstance(command, AdoptCommand) and not cancelled:  # one that has no patch to offer
        markdown = f"{adoption_summary(result)}\n{render('scan_links', **links)}"
    else:
        wording = verify_text if isinstance(command, VerifyCommand) else phrases
        markdown = render(
            "scan_ended",
            result=result,
            headline=wording.headline(result),
            brief=wording.brief,
            phrases=phrases,
            cancelled=cancelled,
            report_url=report_url,
            **links,
        )
    tell(check_run.repository, status, markdown)


def refused(repository: Repository, status: StatusComment | None, problem: Problem) -> None:
    tell(repository, status, render("scan_refused", problem=problem))


def unapproved(repository: Repository, status: StatusComment, sha: str) -> None:
    tell(repository, status, render("scan_unapproved", sha=sha))


def _links(service: Service, check_run: CheckRun, record: StoredScan) -> dict[str, object]:
    return {
        "target": record.target,
        "noun": _NOUNS[record.target.command.name],
        "check_url": check_run.url,
        "job_url": job_url(service.settings, record.job_id),
    }
