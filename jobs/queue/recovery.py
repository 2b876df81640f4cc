"""Rebuilds the queue from the database, and takes up the tasks whose worker died."""

import logging
import re
import time
from contextlib import suppress

from sqlalchemy import ColumnElement, update
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.trial.tree import remove
from jobs.columns import now
from jobs.queue import tasks
from jobs.queue.attempt import CRASH_STRIKES, Attempt
from jobs.queue.dispatch import HANDOVER, dispatch_all, lane_queue, task_of
from jobs.queue.perform import call
from jobs.queue.table import JobState, TaskRow
from jobs.service import Service

DIED = Problem(
    "The worker died each time that it tried this job.",
    "Ask whoever runs this App to check the server's log and free memory.",
)

log = logging.getLogger(__name__)
_lenient_until = 0.0


def recover(service: Service) -> None:
    global _lenient_until
    try:
        if time.monotonic() >= _lenient_until:
            take_back(service, TaskRow.trusted_until < now())
        _requeue_lost(service)
        dispatch_all(service)
    except OperationalError:
        # While the database is away no lease can be renewed, so an expired one proves nothing.
        _lenient_until = time.monotonic() + service.settings.lease_seconds
        raise
    _remove_stale_checkouts(service)


def take_back(service: Service, condition: ColumnElement[bool]) -> None:
    """Those of the running tasks whose worker is dead."""
    for task in tasks.find(service.database, TaskRow.state == JobState.RUNNING, condition):
        log.warning("Task %s lost its worker", task.id)
        Attempt(service, task).retry(DIED, strikes=CRASH_STRIKES, after=0)


def suspend_all(service: Service) -> None:
    """For when the last worker has stopped. The tasks go on at the next start."""
    for task in tasks.unfinished(service.database):
        try:
            call(Attempt(service, task), "suspend")
        except FixhuntError as error:
            log.warning("Could not tell GitHub that the App is stopping. %s", error.cause)
            if isinstance(error, GitHubError) and error.transient:
                return  # the rest would fare no better, and hold up the stop


def _requeue_lost(service: Service) -> None:
    # Trust is renewed early, so that a task on its way from Redis to a worker always has some left.
    queued = tasks.find(
        service.database, TaskRow.state == JobState.QUEUED, TaskRow.trusted_until < now() + HANDOVER * 2 / 3
    )
    if not queued:
        return
    lanes = {task.lane for task in queued}
    present = {task_of(job_id) for lane in lanes for job_id in lane_queue(service, lane).get_job_ids()}
    ids, still_queued = {task.id for task in queued}, update(TaskRow).where(TaskRow.state == JobState.QUEUED)
    with service.database.begin() as connection:
        connection.execute(
            still_queued.where(TaskRow.id.in_(ids & present)).values(trusted_until=now() + HANDOVER)
        )
        lost = TaskRow.id.in_(ids - present), TaskRow.trusted_until < now()
        connection.execute(still_queued.where(*lost).values(state=JobState.WAITING))


def _remove_stale_checkouts(service: Service) -> None:
    # Listed first: a folder's task is running before the folder exists.
    folders = [
        each for each in service.checkouts.glob("task-*") if re.fullmatch(r"task-\w{32}-\d+", each.name)
    ]
    if folders:
        running = tasks.find(service.database, TaskRow.state == JobState.RUNNING)
        for folder in set(folders) - {Attempt(service, task).folder for task in running}:
            with suppress(FileNotFoundError):  # its job, or another clock, is removing it too
                remove(folder)
