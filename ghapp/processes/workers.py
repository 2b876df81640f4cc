"""Runs the clock and the workers of each lane."""

import gc
import logging
import os
import time
from functools import partial

from redis import RedisError

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from ghapp.processes.children import Children
from ghapp.signals import StopSignal
from jobs.clock import keep_time
from jobs.queue.spec import Lane
from jobs.queue.worker import Worker
from jobs.service import Service, connect_redis, open_service_database

WORKER_NICENESS = 5  # a job can wait, while GitHub gives a delivery only 10 s

log = logging.getLogger(__name__)


def work(settings: Settings) -> None:
    """The workers without the web server. Return after SIGINT or SIGTERM."""
    stop = StopSignal()
    check_queue(settings)
    open_service_database(settings).dispose()
    with Children() as children:
        start_workers(children, settings)
        log.info("Waiting for jobs")
        while not stop.received:
            children.restart_the_dead()
            time.sleep(0.1)


def start_workers(children: Children, settings: Settings) -> None:
    _preload(settings)
    children.start("clock", lambda: keep_time(Service.open(settings)))
    for lane in Lane:
        # Chores are paced by GitHub's limits, and nobody waits for them.
        for number in range(1 if lane is Lane.CHORES else settings.workers):
            children.start(f"worker {number + 1} for {lane}", partial(_work_in, lane, settings))


def _preload(settings: Settings) -> None:
    """Before the workers are forked, so that they share what each job would otherwise load anew."""
    from ghapp.processes.preloaded import preload

    preload(settings)
    gc.collect()
    gc.freeze()  # a collection would write to every shared page, and so copy it


def _work_in(lane: Lane, settings: Settings) -> None:
    os.nice(WORKER_NICENESS)
    try:
        Worker(Service.open(settings), lane).serve()
    except RedisError as error:
        log.warning("The worker for %s lost Redis: %s", lane, error)


def check_queue(settings: Settings) -> None:
    try:
        with connect_redis(settings) as redis:
            redis.ping()
    except RedisError as error:
        raise FixhuntError(f"Cannot reach Redis: {error}", "Check REDIS_URL.") from error
