"""Runs one attempt at a job inside RQ's work horse, and decides what follows from however it ends.

It keeps the promises on what is tried again, and renews the lease that shows the worker to be alive.
"""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError
from rq import get_current_job
from rq.timeouts import JobTimeoutException
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.errors import BusyError, FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.rate_limits import sharing
from fixhunt.sandbox.removal import remove
from fixhunt.settings import load_settings
from jobs.background import EnoughError, meanwhile
from jobs.logs.output import process_fields
from jobs.logs.secrets import hide_secrets_of
from jobs.queue.attempt import CRASH_STRIKES, Attempt, NotYetError, SupersededError
from jobs.queue.dispatch import dispatch, dispatch_all
from jobs.queue.interruption import request_stop
from jobs.queue.log import stored_log
from jobs.queue.outbox import Line
from jobs.queue.rate_limits import RedisRateLimits
from jobs.service import Service, open_service_database

HEARTBEAT_SECONDS = 1.0

log = logging.getLogger(__name__)


def perform_job(job_id: str, lane: str) -> None:
    """RQ calls this in a forked process, which must not use its parent's database connections."""
    job = get_current_job()
    assert job is not None
    settings = load_settings(working_directory=True)
    hide_secrets_of(settings)
    database = open_service_database(settings)
    try:
        perform(Service(settings, database, job.connection), job_id, lane)
    finally:
        database.dispose()


def perform(service: Service, job_id: str, lane: str) -> None:
    if not (attempt := Attempt.claim(service, job_id, lane)):
        return
    job = attempt.job
    with process_fields(job_id=job.id, delivery_id=job.delivery_id), stored_log(service.database, job.id):
        dispatch(service, Line(lane, job.account))
        _try(attempt)
    dispatch_all(service)


def _try(attempt: Attempt) -> None:
    service, job, started = attempt.service, attempt.job, time.monotonic()
    if job.ending:
        log.info("Reporting that the %s job has stopped", job.kind)
    else:
        log.info("Starting %s, attempt %d", job.kind, job.attempts)
    try:
        with _heartbeat(attempt), sharing(RedisRateLimits(service.redis)):
            spec = attempt.look_up()
            if job.ending:
                spec.give_up(attempt, Problem(**job.ending))
            else:
                spec.perform(attempt)
    except SupersededError:
        log.warning("Job %s was taken over or deleted", job.id)
    except KeyboardInterrupt:
        log.info("Interrupted")
        attempt.release()
    except Exception as error:
        _after_failure(attempt, error)
    else:
        log.info("%s in %.1f s", "Reported" if job.ending else "Finished", time.monotonic() - started)
        attempt.finish()
    finally:
        with suppress(FileNotFoundError):  # the clock may be removing it too
            remove(attempt.folder)


def _after_failure(attempt: Attempt, error: Exception) -> None:
    job = attempt.job
    match error:
        case NotYetError():
            log.info("Put off for %.0f s", error.seconds)
            attempt.release(after=error.seconds)
        case GitHubError(transient=True):
            log.warning("Job %s will be tried again. %s", job.id, error.cause)
            attempt.retry(Problem(error.cause, error.remedy), after=error.retry_after or None)
        case BusyError():
            log.warning("Job %s will be tried again. %s", job.id, error.cause)
            attempt.retry(Problem(error.cause, error.remedy))
        case FixhuntError():
            log.error("Job %s failed. %s %s", job.id, error.cause, error.remedy)
            attempt.fail(Problem.of(error))
        case JobTimeoutException():
            log.error("Job %s ran out of time", job.id)
            attempt.fail(Problem(f"The job was stopped at its limit of {job.seconds // 60} minutes."))
        case _:
            log.error("Job %s crashed with %s", job.id, type(error).__name__, exc_info=error)
            # The message may name the operator's paths, and a report can be public.
            problem = Problem(
                f"fixhunt itself failed, with {type(error).__name__}.",
                f"Ask whoever runs this App to look for job {job.id} in its log.",
            )
            outage = isinstance(error, RedisError | OperationalError)
            attempt.retry(problem, strikes=1 if outage else CRASH_STRIKES, after=None if outage else 1)


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    """Keeps the job from being taken for dead, and stops the attempt when it is cancelled."""

    def beat() -> None:
        with suppress(OperationalError):
            if not attempt.renew():
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
                raise EnoughError

    earlier = signal.signal(signal.SIGUSR1, request_stop)
    try:
        with meanwhile(beat, every=HEARTBEAT_SECONDS):
            yield
    finally:
        signal.signal(signal.SIGUSR1, earlier)
