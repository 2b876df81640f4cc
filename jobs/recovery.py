"""Takes up the tasks that lost their job, so that no check run stays open."""

import logging

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.github.repository import open_repository
from fixhunt.store.scans import load_scan
from jobs import queues, tasks
from jobs.conclude import STOPPED, conclude
from jobs.service import Service
from jobs.tasks import State, Task

LOST = Problem(
    "The worker died before this scan finished.",
    "If it happens again, ask whoever runs this App to check the server's log and free memory.",
)

log = logging.getLogger(__name__)


def recover(service: Service) -> None:
    """Queue again what has not started, and conclude what was cut off."""
    for task in tasks.unfinished(service.database):
        # A job that has just ended has also changed its task.
        if queues.has_live_job(service.redis, task) or tasks.load(service.database, task.id) != task:
            continue
        if task.state is State.RUNNING:
            _close(service, task, LOST)
        else:
            queues.enqueue(service.redis, task)


def close_all(service: Service) -> None:
    """For when the last worker has stopped. Comments not yet answered wait for the next start."""
    for task in tasks.unfinished(service.database):
        if task.check_run_id is not None and not _close(service, task, STOPPED):
            return


def _close(service: Service, task: Task, problem: Problem) -> bool:
    stored = load_scan(service.database, task.scan_id) if task.scan_id else None
    try:
        with open_repository(service.settings.github, task.request.repository) as repository:
            conclude(service, repository, task, stored or ScanResult(problem=problem))
    except FixhuntError as error:
        log.warning("Task %s: its check run stays open for now. %s", task.id, error.cause)
        return False
    return True
