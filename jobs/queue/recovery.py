"""Rebuilds the queue from the database, and takes up the jobs whose worker died.

It keeps the promises that Redis needs no persistence, and that a dead worker's job is queued again when its
lease ends.
"""

import logging
import re
import time
from contextlib import suppress

from sqlalchemy import ColumnElement, update
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.sandbox.removal import remove
from jobs.columns import now
from jobs.queue import outbox
from jobs.queue.attempt import CRASH_STRIKES, Attempt
from jobs.queue.dispatch import HANDOVER, dispatch_all, job_of, lane_queue
from jobs.queue.table import JobRow
from jobs.queue.view import JobState, JobView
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
            take_back(service, JobView.lease_expires_at < now())
        _requeue_lost(service)
        dispatch_all(service)
    except OperationalError:
        # While the database is away no lease can be renewed, so an expired one proves nothing.
        _lenient_until = time.monotonic() + service.settings.lease_seconds
        raise
    _remove_stale_checkouts(service)


def take_back(service: Service, condition: ColumnElement[bool]) -> None:
    """Those of the running jobs whose worker is dead."""
    for job in outbox.find(service.database, JobView.state == JobState.RUNNING, condition):
        log.warning("Job %s lost its worker", job.id)
        Attempt(service, job).retry(DIED, strikes=CRASH_STRIKES, after=0)


def suspend_all(service: Service) -> None:
    """For when the last worker has stopped. The jobs go on at the next start."""
    for job in outbox.unfinished(service.database):
        try:
            job.read_spec().suspend(Attempt(service, job))
        except FixhuntError as error:
            log.warning("Could not tell GitHub that the App is stopping. %s", error.cause)
            if isinstance(error, GitHubError) and error.transient:
                return  # the rest would fare no better, and hold up the stop


def _requeue_lost(service: Service) -> None:
    # Trust is renewed early, so that a job on its way from Redis to a worker always has some left.
    queued = outbox.find(
        service.database,
        JobView.state == JobState.QUEUED,
        JobView.lease_expires_at < now() + HANDOVER * 2 / 3,
    )
    if not queued:
        return
    lanes = {job.lane for job in queued}
    present = {job_of(job_id) for lane in lanes for job_id in lane_queue(service, lane).get_job_ids()}
    ids, still_queued = {job.id for job in queued}, update(JobRow).where(JobRow.state == JobState.QUEUED)
    with service.database.begin() as connection:
        connection.execute(
            still_queued.where(JobRow.id.in_(ids & present)).values(lease_expires_at=now() + HANDOVER)
        )
        lost = JobRow.id.in_(ids - present), JobRow.lease_expires_at < now()
        connection.execute(still_queued.where(*lost).values(state=JobState.WAITING))


def _remove_stale_checkouts(service: Service) -> None:
    # Listed first: a folder's job is running before the folder exists.
    folders = [
        each for each in service.checkouts.glob("task-*") if re.fullmatch(r"task-\w{32}-\d+", each.name)
    ]
    if folders:
        running = outbox.find(service.database, JobView.state == JobState.RUNNING)
        for folder in set(folders) - {Attempt(service, job).folder for job in running}:
            with suppress(FileNotFoundError):  # its job, or another clock, is removing it too
                remove(folder)
