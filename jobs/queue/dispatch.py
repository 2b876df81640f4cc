"""Hands jobs that are due to RQ, one of each account and lane at a time.

It keeps the promise that accounts take turns, which RQ's first-in, first-out queues would not.
"""

import logging
import secrets
from datetime import timedelta

from redis import RedisError
from rq import Queue
from rq.serializers import JSONSerializer
from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from jobs.columns import now
from jobs.queue import outbox
from jobs.queue.outbox import Line
from jobs.queue.presence import count_workers
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from jobs.repositories import InstallationRow
from jobs.service import Service

HANDOVER = timedelta(seconds=3)  # between the database and Redis, and from Redis to a worker

# Built once, since each delivery asks it.
_QUEUED_IN_LINE = (
    select(JobRow.id)
    .filter_by(state=JobState.QUEUED, lane=bindparam("lane"), account=bindparam("account"))
    .limit(1)
)

log = logging.getLogger(__name__)


def submit(
    service: Service,
    spec: JobSpec,
    *,
    key: str | None = None,
    delay: float = 0,
    delivery_id: str | None = None,
) -> str | None:
    """Add a job and wake a worker. None if a job has had this key before."""
    with service.database.begin() as connection:
        job_id = outbox.add(connection, spec, key=key, delay=delay, delivery_id=delivery_id)
    dispatch(service, outbox.line_of(spec))
    return job_id


def dispatch(service: Service, line: Line) -> None:
    """Two callers at once may queue two jobs of a line, which only bends the turns."""
    with service.database.connect() as connection:
        if connection.scalar(_QUEUED_IN_LINE, line._asdict()):
            return
        if _has_its_share(service, connection, line):
            return
        in_line = JobRow.lane == line.lane, JobRow.account == line.account
        waiting = JobRow.state == JobState.WAITING
        due = select(JobRow.id, JobRow.kind, JobRow.seconds).where(waiting, *in_line, JobRow.due_at <= now())
        if not (job := connection.execute(due.order_by(JobRow.due_at, JobRow.created_at).limit(1)).first()):
            return
        queued = update(JobRow).values(state=JobState.QUEUED, lease_expires_at=now() + HANDOVER)
        if not connection.execute(queued.where(JobRow.id == job.id, waiting, *in_line)).rowcount:
            return
        connection.commit()
    try:
        lane_queue(service, line.lane).enqueue(
            "jobs.queue.perform.perform_job",
            job.id,
            line.lane,
            job_id=f"{job.id}-{secrets.token_hex(4)}",
            description=job.kind,
            job_timeout=job.seconds,
            result_ttl=0,
            failure_ttl=60,
        )
    except RedisError as error:
        log.warning("Job %s is stored, and will be queued once Redis is back. %s", job.id, error)


def _has_its_share(service: Service, connection: Connection, line: Line) -> bool:
    share = service.settings.runs_per_account
    if line.lane != Lane.RUNS or share == 0:
        return False
    counted = select(func.count()).select_from(JobRow).filter_by(state=JobState.RUNNING, **line._asdict())
    running = connection.execute(counted).scalar_one()
    if share:
        return running >= share
    # By default, the last of several workers is kept for any other account that the service has met.
    return running > 0 and 0 < _workers(service) - 1 <= running and _has_others(connection, line.account)


def _has_others(connection: Connection, account: str) -> bool:
    """Another account counts from its installation on, or its first job would find every worker taken."""
    installed = select(InstallationRow.id).where(
        func.lower(InstallationRow.account).not_in([account, ""]), ~InstallationRow.suspended
    )
    # An account's outsiders have a line of their own, among the answers.
    asking = select(JobRow.id).where(JobRow.lane != Lane.ANSWERS, JobRow.account.not_in([account, ""]))
    return bool(connection.scalar(installed.limit(1)) or connection.scalar(asking.limit(1)))


def _workers(service: Service) -> int:
    """0 while Redis is down, when nothing is handed over anyway."""
    try:
        return count_workers(service.redis)[Lane.RUNS]
    except RedisError:
        return 0


def dispatch_all(service: Service) -> None:
    def lines(*conditions: ColumnElement[bool]) -> set[Line]:
        query = select(JobRow.lane, JobRow.account).where(*conditions).distinct()
        return {Line(*row) for row in connection.execute(query)}

    with service.database.connect() as connection:
        due = lines(JobRow.state == JobState.WAITING, JobRow.due_at <= now())
        served = lines(JobRow.state == JobState.QUEUED)
    for line in due - served:
        dispatch(service, line)


def lane_queue(service: Service, lane: str) -> Queue:
    return Queue(lane, connection=service.redis, serializer=JSONSerializer)


def job_of(job_id: str) -> str:
    return job_id.partition("-")[0]
