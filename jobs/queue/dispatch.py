"""Hands tasks to RQ. A line has one task there at a time, so that accounts take turns."""

import logging
import secrets
from datetime import timedelta

from redis import RedisError
from rq import Queue
from rq.serializers import JSONSerializer
from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from jobs.columns import now
from jobs.queue import tasks
from jobs.queue.order import Lane, Order
from jobs.queue.table import JobState, TaskRow
from jobs.queue.tasks import Line
from jobs.service import Service

HANDOVER = timedelta(seconds=3)  # between the database and Redis, and from Redis to a worker

# Built once, since each delivery asks it.
_QUEUED_IN_LINE = (
    select(TaskRow.id)
    .filter_by(state=JobState.QUEUED, lane=bindparam("lane"), account=bindparam("account"))
    .limit(1)
)

log = logging.getLogger(__name__)


def submit(
    service: Service,
    order: Order,
    *,
    key: str | None = None,
    delay: float = 0,
    delivery_id: str | None = None,
) -> str | None:
    """Add a task and wake a worker. None if a task has had this key before."""
    with service.database.begin() as connection:
        task_id = tasks.add(connection, order, key=key, delay=delay, delivery_id=delivery_id)
    dispatch(service, tasks.line_of(order))
    return task_id


def dispatch(service: Service, line: Line) -> None:
    """Two callers at once may queue two tasks of a line, which only bends the turns."""
    with service.database.connect() as connection:
        if connection.scalar(_QUEUED_IN_LINE, line._asdict()):
            return
        if _has_its_share(service, connection, line):
            return
        in_line = TaskRow.lane == line.lane, TaskRow.account == line.account
        waiting = TaskRow.state == JobState.WAITING
        due = select(TaskRow.id, TaskRow.kind, TaskRow.seconds).where(
            waiting, *in_line, TaskRow.due_at <= now()
        )
        if not (
            task := connection.execute(due.order_by(TaskRow.due_at, TaskRow.created_at).limit(1)).first()
        ):
            return
        queued = update(TaskRow).values(state=JobState.QUEUED, trusted_until=now() + HANDOVER)
        if not connection.execute(queued.where(TaskRow.id == task.id, waiting, *in_line)).rowcount:
            return
        connection.commit()
    try:
        lane_queue(service, line.lane).enqueue(
            "jobs.queue.perform.perform_job",
            task.id,
            line.lane,
            job_id=f"{task.id}-{secrets.token_hex(4)}",
            description=task.kind,
            job_timeout=task.seconds,
            result_ttl=0,
            failure_ttl=60,
        )
    except RedisError as error:
        log.warning("Task %s is stored, and will be queued once Redis is back. %s", task.id, error)


def _has_its_share(service: Service, connection: Connection, line: Line) -> bool:
    if line.lane != Lane.RUNS or not (share := service.settings.runs_per_account):
        return False
    running = select(func.count()).select_from(TaskRow).filter_by(state=JobState.RUNNING, **line._asdict())
    return connection.execute(running).scalar_one() >= share


def dispatch_all(service: Service) -> None:
    def lines(*conditions: ColumnElement[bool]) -> set[Line]:
        query = select(TaskRow.lane, TaskRow.account).where(*conditions).distinct()
        return {Line(*row) for row in connection.execute(query)}

    with service.database.connect() as connection:
        due = lines(TaskRow.state == JobState.WAITING, TaskRow.due_at <= now())
        served = lines(TaskRow.state == JobState.QUEUED)
    for line in due - served:
        dispatch(service, line)


def lane_queue(service: Service, lane: str) -> Queue:
    return Queue(lane, connection=service.redis, serializer=JSONSerializer)


def task_of(job_id: str) -> str:
    return job_id.partition("-")[0]
