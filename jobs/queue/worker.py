"""An RQ worker for one lane. RQ forks each job, watches it and enforces its time limit.

The overridden methods, all public in RQ, keep three promises: a killed job is queued again at once, a stopped
worker hands its job back without waiting for it, and a job goes on while Redis is down.
"""

import contextlib
import os
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

import rq
from redis import RedisError
from redis.client import Pipeline
from rq.exceptions import StopRequested
from rq.executions import Execution
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from fixhunt.sandbox.removal import remove
from jobs.queue import presence
from jobs.queue.dispatch import job_of
from jobs.queue.interruption import request_stop
from jobs.queue.processes import end_with_parent, kill_group
from jobs.queue.recovery import take_back
from jobs.queue.spec import Lane
from jobs.queue.view import JobView
from jobs.service import Service


class Worker(rq.Worker):
    max_connection_wait_time = 2.0  # between two tries to reach a Redis that is down

    def __init__(self, service: Service, lane: Lane) -> None:
        super().__init__(
            [lane.value],
            connection=service.redis,
            serializer=JSONSerializer,
            worker_ttl=presence.BEAT_SECONDS + 15,  # an idle worker beats 15 seconds before this
            job_monitoring_interval=presence.BEAT_SECONDS,
            work_horse_killed_handler=lambda job, *_: take_back(service, JobView.id == job_of(job.id)),
        )
        self._service, self._lane = service, lane
        self._is_stopping = False

    def serve(self) -> None:
        """Work until a signal says to stop."""
        self.work(logging_level="WARNING")
        presence.withdraw(self.connection, self._lane, self.name)

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        if self._is_stopping and not self.is_horse and self.get_state() != WorkerStatus.BUSY:
            # RQ raises it only once, in a signal handler, and a destructor can swallow that.
            raise StopRequested
        super().heartbeat(timeout, pipeline)
        if not self.is_horse:
            with contextlib.suppress(RedisError):
                presence.announce(self.connection, self._lane, self.name)

    def maintain_heartbeats(self, job: rq.job.Job, execution: Execution) -> None:
        with contextlib.suppress(RedisError):  # a job that is under way needs no Redis
            super().maintain_heartbeats(job, execution)

    def subscribe(self) -> None:
        """Nothing sends RQ's remote commands, and their listener can hold up a stop for a minute."""

    def execute_job(self, job: rq.job.Job, queue: rq.Queue) -> None:
        self._service.database.dispose()  # no connection may cross a fork
        with _own_temporary_folder():
            super().execute_job(job, queue)

    def monitor_work_horse(self, job: rq.job.Job, queue: rq.Queue, execution: Execution) -> None:
        horse = self.horse_pid
        if self._is_stopping:  # the signal came just before the fork
            self.handle_warm_shutdown_request()
        super().monitor_work_horse(job, queue, execution)
        kill_group(horse)  # a killed horse leaves its children running

    def handle_warm_shutdown_request(self) -> None:
        self._is_stopping = True
        # RQ would wait, but a scan can take hours.
        if self.horse_pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.horse_pid, signal.SIGTERM)

    def setup_work_horse_signals(self) -> None:
        signal.signal(signal.SIGINT, request_stop)
        signal.signal(signal.SIGTERM, request_stop)
        end_with_parent()


@contextlib.contextmanager
def _own_temporary_folder() -> Iterator[None]:
    """A killed horse cannot remove its copies of the project, so the worker does."""
    shared = tempfile.tempdir
    tempfile.tempdir = folder = tempfile.mkdtemp(prefix="job-")
    try:
        yield
    finally:
        tempfile.tempdir = shared
        remove(Path(folder))
