"""The one comment that says how a command stands, and is edited in place."""

import logging
from datetime import datetime, timedelta

from pydantic import BaseModel, ConfigDict

from fixhunt.domain.result import Problem
from fixhunt.github.api import GitHubError
from fixhunt.github.comments import put_comment
from fixhunt.github.repository import (
    ReadOnlyError,
    Repository,
    RepositoryRef,
    UnreachableError,
    open_repository,
)
from fixhunt.report.markdown.rendering import excerpt, renderer
from fixhunt.report.text import DETAIL_LINES
from jobs.links import job_url
from jobs.queue.attempt import Attempt

render = renderer("jobs")

_CLOCK_SLACK = timedelta(minutes=10)

log = logging.getLogger(__name__)


class StatusComment(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int  # of the issue or pull request
    is_pull: bool
    key: str  # tells this command's comment from the others there
    asked_at: datetime | None = None  # spares reading the older pages of a long thread


def tell(repository: Repository, status: StatusComment | None, markdown: str) -> None:
    """Safe to repeat. Work that no comment asked for has no status, and says nothing.

    Only a failure that may pass is raised: a locked thread must not stop the work.
    """
    if not status:
        return
    since = status.asked_at - _CLOCK_SLACK if status.asked_at else None
    try:
        put_comment(repository, status.number, f"status:{status.key}", markdown, since=since)
    except (GitHubError, ReadOnlyError, UnreachableError) as error:
        if isinstance(error, GitHubError) and error.transient:
            raise
        log.warning("Could not comment on %s#%d. %s", repository.full_name, status.number, error.cause)


def say(attempt: Attempt, ref: RepositoryRef | None, status: StatusComment | None, markdown: str) -> None:
    if ref and status:
        with open_repository(attempt.service.settings.github, ref) as repository:
            tell(repository, status, markdown)


def queued(command: str) -> str:
    """With no link, since the job that will do the work does not exist yet."""
    return render("command_progress", command=command, stage="queued", url=None)


def progress(attempt: Attempt, command: str, stage: str) -> str:
    """`stage` is "running" or "paused"."""
    url = job_url(attempt.service.settings, attempt.job.id)
    return render("command_progress", command=command, stage=stage, url=url)


def ending(attempt: Attempt, command: str, problem: Problem) -> str:
    """For a command that was cancelled, or failed for good."""
    detail = excerpt(problem.detail, DETAIL_LINES)
    return render(
        "command_ended", command=command, cancelled=attempt.job.cancelled, problem=problem, detail=detail
    )
