"""Decides, when a worker is about to take a job, whether that job should stand back.

It keeps two promises: a free worker goes to the account with the fewest runs, and every job of an
installation waits out its rate limit.
"""

from datetime import timedelta

from sqlalchemy import Connection, func, select, update

from jobs.columns import now
from jobs.queue.rate_limits import RedisRateLimits
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from jobs.service import Service


def stands_back(service: Service, job_id: str, lane: str) -> bool:
    """If so the job is waiting again, with nothing held against it."""
    queued = JobRow.id == job_id, JobRow.state == JobState.QUEUED, JobRow.lane == lane
    with service.database.connect() as connection:
        job = connection.execute(select(JobRow.account, JobRow.installation_id).where(*queued)).first()
        if not job:
            return False
        held = RedisRateLimits(service.redis).seconds_left(job.installation_id) if job.installation_id else 0
        if not (held or (lane == Lane.RUNS and _has_more_than_another(connection, job.account))):
            return False
    with service.database.begin() as connection:
        connection.execute(update(JobRow).where(*queued).values(state=JobState.WAITING))
        if held:
            until = now() + timedelta(seconds=held)
            others = JobRow.installation_id == job.installation_id, JobRow.state == JobState.WAITING
            connection.execute(update(JobRow).where(*others, JobRow.due_at < until).values(due_at=until))
    return True


def _has_more_than_another(connection: Connection, account: str) -> bool:
    """Turns alone would leave most workers to the account whose runs are longest."""
    in_lane = JobRow.lane == Lane.RUNS
    counted = select(JobRow.account, func.count()).where(in_lane, JobRow.state == JobState.RUNNING)
    running = dict(connection.execute(counted.group_by(JobRow.account)).all())
    rivals = connection.scalars(select(JobRow.account).where(in_lane, JobRow.state == JobState.QUEUED)).all()
    return any(running.get(rival, 0) < running.get(account, 0) for rival in rivals)
