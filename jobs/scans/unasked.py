"""Decides what the App checks without being asked, and reports on the commits that it does not run.

A branch rule may require a check, and then no commit can be merged until that check has reported on it.
"""

import logging
import re

from sqlalchemy import ColumnElement, select

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckConclusion, CheckReport, CheckRun
from fixhunt.github.repository import Repository
from fixhunt.planning.config import RepositoryConfig, parse_config, wants_pull_requests
from fixhunt.report.markdown.rendering import renderer
from jobs.queue.attempt import Attempt
from jobs.queue.view import JobView
from jobs.repository_config import read_config
from jobs.scans import records
from jobs.scans.conclude import web_url
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanTarget

render = renderer("jobs.scans")

NOT_CANCELLED = ~select(JobView.id).where(JobView.id == Row.job_id, JobView.cancelled).exists()

log = logging.getLogger(__name__)


def read_wishes(repository: Repository) -> RepositoryConfig:
    """fixhunt.yml on the default branch, for what it says about checks that nobody asked for."""
    try:
        text = read_config(repository).text
    except GitHubError:
        raise
    except FixhuntError as error:
        log.warning("%s", error.cause)
        return RepositoryConfig()
    try:
        return parse_config(text)
    except FixhuntError:
        return _guess_wishes(text)


def _guess_wishes(text: str) -> RepositoryConfig:
    """A broken file gets each check that it seems to ask for, which then shows the fault and runs nothing."""
    words = re.findall(r"[\w-]+(?:\[bot\])?", re.sub(r"#.*", "", text).casefold())
    is_required = "require_verify" in words
    authors = ["*"] if is_required else words if "verify_authors" in words else []
    return RepositoryConfig(
        on_pull_request=wants_pull_requests(text), verify_authors=tuple(authors), require_verify=is_required
    )


def new_key(attempt: Attempt, target: ScanTarget, standing: ColumnElement[bool]) -> str:
    """The job key for an automatic scan. Empty if an earlier one of the same target is still `standing`."""
    database, repository_id = attempt.service.database, attempt.job.repository.id
    same = *_same_check(attempt, target), Row.pull_number == target.pull_number, Row.automatic.is_(True)
    earlier = records.newest(database, *same)
    if records.newest(database, *same, standing):
        return ""
    # Two events that get this far at once agree on the key.
    last = earlier.job_id if earlier else "none"
    return f"{target.command.name} {repository_id}#{target.pull_number} {target.head_sha} after {last}"


def report_waiting(attempt: Attempt, repository: Repository, target: ScanTarget) -> None:
    """For a fork's commit. `neutral` would pass a required check."""
    summary = render("unasked_fork", target=target)
    report = CheckReport(CheckConclusion.ACTION_REQUIRED, "Waiting for a maintainer", summary)
    _report(attempt, repository, target, report)


def report_unverified(attempt: Attempt, repository: Repository, target: ScanTarget) -> None:
    """For a commit that may change behavior on purpose, and so must pass a required `fixhunt verify`."""
    report = CheckReport(CheckConclusion.NEUTRAL, "Not verified", render("unasked_verify", target=target))
    _report(attempt, repository, target, report)


def _report(attempt: Attempt, repository: Repository, target: ScanTarget, report: CheckReport) -> None:
    """Safe to repeat. A commit's newest check run counts, so this never follows a real one."""
    if records.newest(attempt.service.database, *_same_check(attempt, target)):
        return
    check_run = CheckRun.queue(
        repository,
        target.head_sha,
        external_id=f"unasked {report.conclusion}",
        name=target.command.check_name,
    )
    check_run.complete(report, details_url=web_url(repository, target))


def _same_check(attempt: Attempt, target: ScanTarget) -> tuple[ColumnElement[bool], ...]:
    here = Row.repository_id == attempt.job.repository.id
    return here, Row.head_sha == target.head_sha, records.of_command(target.command.name)
