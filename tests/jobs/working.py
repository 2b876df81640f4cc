"""Runs the queue's jobs in the test's own process."""

from unittest.mock import patch

from rq import SimpleWorker
from rq.serializers import JSONSerializer
from sqlalchemy import update

import jobs.kinds  # noqa: F401
from jobs.columns import now
from jobs.deliveries import receive_all
from jobs.queue import rate_limits
from jobs.queue.dispatch import dispatch_all, lane_queue
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState


class QuietWorker(SimpleWorker):
    """Leaves the test process's signals alone, and takes no commands."""

    def _install_signal_handlers(self):
        pass

    def subscribe(self):
        pass


def work(service, lanes=tuple(Lane), *, skip_pauses=True, rounds=60):
    """Until no task of these lanes is due, or for this many pauses."""
    for _ in range(rounds):
        if skip_pauses:
            with service.database.begin() as connection:
                connection.execute(
                    update(JobRow).where(JobRow.state == JobState.WAITING).values(due_at=now())
                )
            for hold in service.redis.keys(f"{rate_limits.PREFIX}*"):
                service.redis.delete(hold)
        dispatch_all(service)
        if not any(lane_queue(service, lane).count for lane in lanes):
            return
        worker = QuietWorker(list(map(str, lanes)), connection=service.redis, serializer=JSONSerializer)
        # With an engine of its own, each task would compile every statement again.
        with patch("jobs.queue.perform.open_service_database", return_value=service.database):
            worker.work(burst=True)


def receive(service, delivery, specs):
    return receive_all(service, [(delivery, specs)])[0]
