"""How the service is doing, read from the database. No query looks at more than a day of history."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, case, func, select

from fixhunt.store.ledger import LedgerRow
from jobs.columns import now
from jobs.queue.spec import Lane
from jobs.queue.table import JobRow
from jobs.queue.view import UNFINISHED, JobState

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True, slots=True)
class LaneVitals:
    depth: int  # due, and not yet started
    delayed: int  # not yet due
    running: int
    retrying: int  # of all those, the ones that have failed before
    oldest_waiting_seconds: float
    oldest_running_seconds: float


@dataclass(frozen=True, slots=True)
class DaySpend:
    dollars: float
    calls: int
    tokens: int
    sandbox_runs: int


@dataclass(frozen=True, slots=True)
class Vitals:
    lanes: Mapping[Lane, LaneVitals]
    finished_last_hour: Mapping[str, int]  # by state
    spend_last_day: DaySpend


def read_vitals(database: Engine) -> Vitals:
    with database.connect() as connection:
        moment = now()
        return Vitals(_lanes(connection, moment), _finished(connection, moment), _spend(connection, moment))


def _lanes(connection: Connection, moment: datetime) -> dict[Lane, LaneVitals]:
    def count(condition: ColumnElement[bool]) -> ColumnElement[int]:
        return func.count(case((condition, 1)))

    def age(since: datetime | None) -> float:
        return max(0.0, round((moment - (since or moment)).total_seconds(), 1))

    running = JobRow.state == JobState.RUNNING
    due = ~running & (JobRow.due_at <= moment)
    query = select(
        JobRow.lane,
        count(due),
        count(~running & ~due),
        count(running),
        count(JobRow.strikes > 0),
        func.min(case((due, JobRow.due_at))),
        func.min(case((running, JobRow.started_at))),
    )
    lanes = dict.fromkeys(Lane, LaneVitals(0, 0, 0, 0, 0.0, 0.0))
    rows = connection.execute(query.where(JobRow.state.in_(UNFINISHED)).group_by(JobRow.lane))
    for lane, depth, delayed, under_way, retrying, due_at, started_at in rows:
        lanes[Lane(lane)] = LaneVitals(depth, delayed, under_way, retrying, age(due_at), age(started_at))
    return lanes


def _finished(connection: Connection, moment: datetime) -> dict[str, int]:
    # With GROUP BY, SQLite would walk the index of states, which has every job.
    ends = [JobState.DONE, JobState.FAILED, JobState.CANCELLED]
    query = select(*(func.count(case((JobRow.state == end, 1))) for end in ends))
    counts = connection.execute(query.where(JobRow.finished_at > moment - HOUR)).one()
    return dict(zip(ends, counts, strict=True))


def _spend(connection: Connection, moment: datetime) -> DaySpend:
    row = LedgerRow
    columns = row.dollars, row.calls, row.input_tokens + row.output_tokens, row.sandbox_runs
    query = select(*(func.coalesce(func.sum(column), 0) for column in columns))
    sums: list[Any] = list(connection.execute(query.where(row.created_at > moment - DAY)).one())
    return DaySpend(*sums)
