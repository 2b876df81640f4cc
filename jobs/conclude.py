"""Ends a task: completes its check run and removes its checkout."""

import logging
import shutil
from dataclasses import replace

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckRun
from fixhunt.github.repository import Repository
from fixhunt.report.markdown import check_report
from jobs import tasks
from jobs.request import ScanCommand
from jobs.service import Service
from jobs.tasks import State, Task

STOPPED = Problem("The App was stopped before this scan finished.", "Wait until it is running again.")

log = logging.getLogger(__name__)


def conclude(service: Service, repository: Repository, task: Task, result: ScanResult) -> None:
    """While GitHub is down this raises, and leaves the task unfinished."""
    assert task.check_run_id is not None
    shutil.rmtree(service.checkout_folder(task), ignore_errors=True)
    command = task.request.command
    report = check_report(result, whole_repository=isinstance(command, ScanCommand) and command.everywhere)
    check_run = CheckRun(repository, task.check_run_id)
    url = f"{repository.web_url}/pull/{task.request.number}"
    for _ in range(2):
        try:
            check_run.complete(report, details_url=url)
        except GitHubError as error:
            if error.transient:
                raise
            log.error("Task %s: %s", task.id, error.cause)
            # If it was the report that GitHub refused, a bare one still ends the check run.
            refusal = Problem(
                "GitHub refused this scan's report.", "Run `fixhunt scan` in a checkout.", error.cause
            )
            report = check_report(ScanResult(problem=refusal))
        else:
            log.info("Task %s: %s (%s)", task.id, report.title, report.conclusion)
            break
    tasks.save(service.database, replace(task, state=State.DONE))
