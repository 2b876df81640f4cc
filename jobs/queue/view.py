"""What the rest of the service may read of jobs. Only this package writes to their table."""

from enum import StrEnum

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import aliased

from jobs.queue.table import JobRow


class JobState(StrEnum):
    WAITING = "waiting"
    QUEUED = "queued"  # handed to RQ
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.WAITING, JobState.QUEUED, JobState.RUNNING)
STOPPED = (JobState.FAILED, JobState.CANCELLED)

# For conditions and joins, which let a feature ask about its jobs and its own rows in one statement.
# It is a subquery, so no UPDATE or DELETE can go through it.
JobView = aliased(JobRow, select(JobRow).subquery("jobs"))

IS_UNFINISHED: ColumnElement[bool] = JobView.state.in_(UNFINISHED)
IS_UNDER_WAY = IS_UNFINISHED & JobView.ending.is_(None)  # it has neither failed nor been cancelled
