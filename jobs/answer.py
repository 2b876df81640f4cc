"""The job that answers a comment: with a queued check run, with usage, or not at all."""

import contextlib
import logging
from dataclasses import replace

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import Repository, open_repository
from fixhunt.report.markdown_text import render
from jobs import queues, tasks
from jobs.request import UsageCommand
from jobs.service import Service, job_service
from jobs.tasks import State, Task

MAX_ATTEMPTS = 10

log = logging.getLogger(__name__)


def run(task_id: str) -> None:
    with job_service() as service:
        answer(service, tasks.load(service.database, task_id))


def answer(service: Service, task: Task) -> None:
    """An exception leaves the task as it is, to be tried again."""
    if task.state is not State.RECEIVED:
        return
    if task.attempts >= MAX_ATTEMPTS:
        log.error("Task %s: gave up after %d attempts", task.id, task.attempts)
        tasks.save(service.database, replace(task, state=State.DONE))
        return
    task = tasks.save(service.database, replace(task, attempts=task.attempts + 1))
    with open_repository(service.settings.github, task.request.repository) as repository:
        try:
            task = _act(repository, task)
        except FixhuntError as error:
            if _may_pass(error):
                raise
            log.error("Task %s: %s %s", task.id, error.cause, error.remedy)
            task = replace(task, state=State.DONE)
    tasks.save(service.database, task)
    if task.state is State.QUEUED:
        queues.enqueue(service.redis, task)


def _act(repository: Repository, task: Task) -> Task:
    request = task.request
    if not repository.may_write(request.sender):
        log.info("Task %s: %s has no write access to %s", task.id, request.sender, repository.full_name)
    elif isinstance(request.command, UsageCommand):
        repository.comment(request.number, render("usage", complaint=request.command.complaint))
    else:
        return _queue_scan(repository, task)
    return replace(task, state=State.DONE)


def _queue_scan(repository: Repository, task: Task) -> Task:
    try:
        head_sha = repository.head_of(task.request.number)
        check_run = CheckRun.queue(repository, head_sha, external_id=task.id)
    except GitHubError as error:
        if not _may_pass(error):
            with contextlib.suppress(GitHubError):
                repository.comment(
                    task.request.number, render("not_started", cause=error.cause, remedy=error.remedy)
                )
        raise
    log.info("Task %s: queued a scan of %s#%d", task.id, repository.full_name, task.request.number)
    return replace(task, state=State.QUEUED, head_sha=head_sha, check_run_id=check_run.id)


def _may_pass(error: FixhuntError) -> bool:
    return isinstance(error, GitHubError) and error.transient
