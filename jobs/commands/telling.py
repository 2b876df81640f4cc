"""Writes a command's status comment."""

from fixhunt.domain.result import Problem
from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.report.markdown.rendering import excerpt, render
from fixhunt.report.text import DETAIL_LINES
from jobs.commands.status import StatusComment, tell
from jobs.links import job_url
from jobs.queue.attempt import Attempt


def say(attempt: Attempt, ref: RepositoryRef | None, status: StatusComment | None, markdown: str) -> None:
    if ref and status:
        with open_repository(attempt.service.settings.github, ref) as repository:
            tell(repository, status, markdown)


def queued(command: str) -> str:
    """With no link, since the task that will do the work does not exist yet."""
    return render("command_progress", command=command, stage="queued", url=None)


def progress(attempt: Attempt, command: str, stage: str) -> str:
    """`stage` is "running" or "paused"."""
    url = job_url(attempt.service.settings, attempt.task.id)
    return render("command_progress", command=command, stage=stage, url=url)


def ending(attempt: Attempt, command: str, problem: Problem) -> str:
    """For a command that was cancelled, or failed for good."""
    detail = excerpt(problem.detail, DETAIL_LINES)
    return render(
        "command_ended", command=command, cancelled=attempt.task.cancelled, problem=problem, detail=detail
    )
