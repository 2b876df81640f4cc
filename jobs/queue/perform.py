"""Runs one attempt at a task, and decides what follows from however it ends."""

import importlib
import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import get_type_hints

from redis import RedisError
from rq import get_current_job
from rq.timeouts import JobTimeoutException
from sqlalchemy.exc import OperationalError

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.rate_limits import sharing
from fixhunt.settings import load_settings
from fixhunt.trial.tree import remove
from jobs.background import EnoughError, meanwhile
from jobs.logs.output import process_fields
from jobs.logs.secrets import hide_secrets_of
from jobs.logs.stored import stored_log
from jobs.queue.attempt import CRASH_STRIKES, Attempt, NotYetError, SupersededError
from jobs.queue.dispatch import dispatch, dispatch_all
from jobs.queue.holds import Holds
from jobs.queue.interruption import request_stop
from jobs.queue.tasks import Line
from jobs.service import Service, open_service_database

HEARTBEAT_SECONDS = 1.0

log = logging.getLogger(__name__)


def perform_job(task_id: str, lane: str) -> None:
    """RQ calls this in a forked process, which must not use its parent's database connections."""
    job = get_current_job()
    assert job is not None
    settings = load_settings(working_directory=True)
    hide_secrets_of(settings)
    database = open_service_database(settings)
    try:
        perform(Service(settings, database, job.connection), task_id, lane)
    finally:
        database.dispose()


def perform(service: Service, task_id: str, lane: str) -> None:
    if not (attempt := Attempt.claim(service, task_id, lane)):
        return
    task = attempt.task
    with process_fields(job_id=task.id, delivery_id=task.delivery_id), stored_log(service.database, task.id):
        dispatch(service, Line(lane, task.account))
        _try(attempt)
    dispatch_all(service)


def _try(attempt: Attempt) -> None:
    service, task, started = attempt.service, attempt.task, time.monotonic()
    if task.ending:
        log.info("Reporting that the %s task has stopped", task.kind)
    else:
        log.info("Starting %s, attempt %d", task.kind, task.attempts)
    try:
        with _heartbeat(attempt), sharing(Holds(service.redis)):
            if task.ending:
                call(attempt, "give_up", Problem(**task.ending))
            else:
                call(attempt, "run")
    except SupersededError:
        log.warning("Task %s was taken over or deleted", task.id)
    except KeyboardInterrupt:
        log.info("Interrupted")
        attempt.release()
    except Exception as error:
        _after_failure(attempt, error)
    else:
        log.info("%s in %.1f s", "Reported" if task.ending else "Finished", time.monotonic() - started)
        attempt.finish()
    finally:
        with suppress(FileNotFoundError):  # the clock may be removing it too
            remove(attempt.folder)


def call(attempt: Attempt, function: str, *arguments: object) -> None:
    """Call one of the functions that `jobs.work` describes, if the task's module has it."""
    module = importlib.import_module(f"jobs.work.{attempt.task.kind}")
    order = get_type_hints(module.run)["order"].model_validate(attempt.task.order)
    if hasattr(module, function):
        getattr(module, function)(attempt, order, *arguments)


def _after_failure(attempt: Attempt, error: Exception) -> None:
    task = attempt.task
    match error:
        case NotYetError():
            log.info("Put off for %.0f s", error.seconds)
            attempt.release(after=error.seconds)
        case GitHubError(transient=True):
            log.warning("Task %s will be tried again. %s", task.id, error.cause)
            attempt.retry(Problem(error.cause, error.remedy), after=error.retry_after or None)
        case FixhuntError():
            log.error("Task %s failed. %s %s", task.id, error.cause, error.remedy)
            attempt.fail(Problem.of(error))
        case JobTimeoutException():
            log.error("Task %s ran out of time", task.id)
            attempt.fail(Problem(f"The job was stopped at its limit of {task.seconds // 60} minutes."))
        case _:
            log.error("Task %s crashed with %s", task.id, type(error).__name__, exc_info=error)
            # The message may name the operator's paths, and a report can be public.
            problem = Problem(
                f"fixhunt itself failed, with {type(error).__name__}.",
                f"Ask whoever runs this App to look for task {task.id} in its log.",
            )
            outage = isinstance(error, RedisError | OperationalError)
            attempt.retry(problem, strikes=1 if outage else CRASH_STRIKES, after=None if outage else 1)


@contextmanager
def _heartbeat(attempt: Attempt) -> Iterator[None]:
    """Keeps the task from being taken for dead, and stops the attempt when it is cancelled."""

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
