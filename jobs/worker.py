"""An RQ worker that stops promptly and leaves no check run open."""

import contextlib
import importlib
import logging
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import TracebackType

import rq
from rq.executions import Execution
from rq.job import Job
from rq.serializers import JSONSerializer

from fixhunt.errors import FixhuntError
from fixhunt.trial.tree import remove
from jobs.interruption import request_stop
from jobs.processes import end_with_parent, kill_group
from jobs.queues import Step
from jobs.recovery import recover
from jobs.service import Service

RECOVERY_LOCK = "fixhunt:recovery"
RECOVERY_SECONDS = 120

log = logging.getLogger(__name__)


class Worker(rq.Worker):
    def __init__(self, service: Service, steps: Sequence[Step]) -> None:
        super().__init__(
            [step.queue for step in steps],
            connection=service.redis,
            serializer=JSONSerializer,
            # With RQ's own intervals, a dead worker's job would go unnoticed for a quarter of an hour.
            maintenance_interval=10,
            worker_ttl=25,
            job_monitoring_interval=5,
        )
        self._service = service
        # Imported here, a job's modules are not imported anew by every work horse.
        for step in steps:
            importlib.import_module(step.function.rpartition(".")[0])

    def subscribe(self) -> None:
        """Nothing sends RQ's remote commands, and their listener can hold up a stop for a minute."""

    def run_maintenance_tasks(self) -> None:
        super().run_maintenance_tasks()  # type: ignore[no-untyped-call]
        self._recover()

    def execute_job(self, job: Job, queue: rq.Queue) -> None:
        with _own_temporary_folder():
            super().execute_job(job, queue)
        self._recover()

    def monitor_work_horse(self, job: Job, queue: rq.Queue, execution: Execution) -> None:
        horse = self.horse_pid
        if self._stop_requested:  # the signal came just before the fork
            self.handle_warm_shutdown_request()
        super().monitor_work_horse(job, queue, execution)
        kill_group(horse)  # a killed horse leaves its children running

    def handle_warm_shutdown_request(self) -> None:
        self._stop_requested = True  # an idle worker only raises, which a destructor can swallow
        # RQ would wait, but a scan can take hours.
        if self.horse_pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.horse_pid, signal.SIGTERM)

    def setup_work_horse_signals(self) -> None:
        signal.signal(signal.SIGINT, request_stop)
        signal.signal(signal.SIGTERM, request_stop)
        end_with_parent()

    def handle_exception(
        self, job: Job, *exc_info: type[BaseException] | BaseException | TracebackType
    ) -> None:
        if isinstance(error := exc_info[1], FixhuntError):
            log.warning("Job %s will be tried again. %s", job.id, error.cause)
        else:
            super().handle_exception(job, *exc_info)

    def _recover(self) -> None:
        # Two workers that conclude the same task would double its annotations.
        lock = self.connection.lock(RECOVERY_LOCK, timeout=RECOVERY_SECONDS)
        if not lock.acquire(blocking=False):
            return
        try:
            recover(self._service)
        except rq.exceptions.StopRequested:
            raise
        except Exception:
            log.exception("Could not look for unfinished tasks")
        finally:
            if lock.owned():
                lock.release()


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
