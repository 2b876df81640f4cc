"""Keeps the one issue that reports on the default branch current."""

import logging

from fixhunt.domain.result import ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckRun
from fixhunt.github.heads import default_branch_tip
from fixhunt.github.issues import create_issue, edit_issue, reopen_issue
from fixhunt.github.posts import body_text
from fixhunt.github.repository import ReadOnlyError
from jobs.queue.attempt import Attempt
from jobs.queue.exclusion import alone
from jobs.scans import records
from jobs.scans.check_text import issue_report
from jobs.scans.records import StoredScan
from jobs.scans.table import RepositoryScanRow as Row

MARKER = "report"
TITLE = "fixhunt report: the linter's fixes on the default branch"

log = logging.getLogger(__name__)


def update_report(
    attempt: Attempt, check_run: CheckRun, record: StoredScan, result: ScanResult, *, asked: bool
) -> str | None:
    """The issue's URL; None if it tells of a newer scan, or GitHub takes no issue."""
    repository, sha = check_run.repository, record.target.head_sha
    if not asked and sha != default_branch_tip(repository):
        return None  # a re-run of an old commit
    body = issue_report(result, sha=sha, check_url=check_run.url)
    with alone(attempt, f"report:{attempt.job.repository.id}"):
        later = Row.created_at > record.created_at, Row.scan_id.is_not(None), Row.head_sha != sha
        if records.newest(
            attempt.service.database, records.of_branch(attempt.job.repository.id, None), *later
        ):
            return None
        try:
            issue = create_issue(repository, MARKER, TITLE, body)
            if issue.body.strip() != body_text(body, MARKER).strip():
                edit_issue(repository, issue.number, MARKER, body)
            if not issue.is_open and (result.findings or result.safe_patch):
                reopen_issue(repository, issue.number)
        except (GitHubError, ReadOnlyError) as error:
            if isinstance(error, GitHubError) and error.transient:
                raise
            log.warning("Could not write the report issue. %s", error.cause)
            return None
    return issue.url
