"""The jobs in the database: adding, finding, cancelling, retrying and erasing them.

It keeps the promise that a delivery and its jobs are stored in one transaction: every change here is made in
the caller's. Conditions are on `JobView`.
"""

import uuid
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Delete, Engine, Row, delete, func, insert, select, update

from fixhunt.domain.result import Problem
from fixhunt.github.repository import RepositoryRef
from fixhunt.store.database import Base
from jobs.columns import batches, now, upsert
from jobs.queue.memo import M, Memo
from jobs.queue.spec import REGISTERED, JobSpec, Lane
from jobs.queue.table import JobRow
from jobs.queue.view import IS_UNFINISHED, STOPPED, UNFINISHED, JobState, JobView


class Line(NamedTuple):
    """One account's jobs in one lane."""

    lane: str
    account: str


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    kind: str
    spec: Mapping[str, Any]
    lane: str
    seconds: int
    account: str
    delivery_id: str | None
    state: str
    attempts: int
    strikes: int
    memo: Mapping[str, Any]
    ending: Mapping[str, str] | None
    cancelled: bool

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "Job":
        return cls(*row)

    def recall(self, memo: type[M]) -> M:
        return memo.model_validate(self.memo)

    def read_spec(self) -> JobSpec:
        return REGISTERED[self.kind].model_validate(self.spec)

    @property
    def repository(self) -> RepositoryRef:
        """For a job that has one."""
        return RepositoryRef(**self.spec["repository"])


COLUMNS = [getattr(JobView, field.name) for field in fields(Job)]
_INSERT = insert(Base.metadata.tables[JobRow.__tablename__])


def line_of(spec: JobSpec) -> Line:
    return Line(
        spec.limits()[0], spec.repository.full_name.partition("/")[0].lower() if spec.repository else ""
    )


def add(
    connection: Connection,
    spec: JobSpec,
    *,
    key: str | None = None,
    delay: float = 0,
    delivery_id: str | None = None,
    memo: Memo | None = None,
) -> str | None:
    """In the caller's transaction; the clock dispatches it. None if a job has had this key before."""
    row = row_of(spec, key=key, delay=delay, delivery_id=delivery_id)
    if memo:
        row["memo"] = memo.facts()
    return connection.scalar(upsert(connection, JobRow).on_conflict_do_nothing().returning(JobRow.id), row)


def row_of(
    spec: JobSpec, *, key: str | None = None, delay: float = 0, delivery_id: str | None = None
) -> dict[str, Any]:
    moment = now()
    return {
        "id": uuid.uuid4().hex,
        "key": key,
        "delivery_id": delivery_id,
        "kind": spec.kind,
        **spec_columns(spec),
        "lane": spec.limits()[0],
        "seconds": spec.limits()[1],
        "state": JobState.WAITING,
        "created_at": moment,
        "due_at": moment + timedelta(seconds=delay),
    }


def spec_columns(spec: JobSpec) -> dict[str, Any]:
    """The spec as it is stored, and the columns that say whose job it is."""
    repository = spec.repository
    return {
        "spec": spec.model_dump(mode="json"),
        "account": line_of(spec).account,
        "installation_id": repository and repository.installation_id,
        "repository_id": repository and repository.id,
    }


def find(engine: Engine, *conditions: ColumnElement[bool]) -> list[Job]:
    """Oldest first."""
    with engine.connect() as connection:
        rows = connection.execute(select(*COLUMNS).where(*conditions).order_by(JobView.created_at))
        return [Job.of(row) for row in rows]


def unfinished(engine: Engine) -> list[Job]:
    return find(engine, IS_UNFINISHED)


def cancel(connection: Connection, why: Problem, *conditions: ColumnElement[bool]) -> int:
    """A running job stops within seconds. Each then gets to say that it was cancelled."""
    marked = connection.execute(
        update(JobRow)
        .where(JobRow.state.in_(UNFINISHED), JobRow.ending.is_(None), _among(*conditions))
        .values(cancelled=True, ending=asdict(why), lane=Lane.ANSWERS, strikes=0, due_at=now())
    )
    connection.execute(
        update(JobRow)
        .where(JobRow.state == JobState.QUEUED, JobRow.cancelled, _among(*conditions))
        .values(state=JobState.WAITING)
    )
    return marked.rowcount


def add_rows(connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Add many of `row_of`, with one statement."""
    connection.execute(_INSERT, rows)


def retry(connection: Connection, job: Job, memo: Memo) -> bool:
    """Start a failed or cancelled job afresh, with these facts. False if someone else just did."""
    stopped = update(JobRow).where(
        JobRow.id == job.id, JobRow.state.in_(STOPPED), JobRow.attempts == job.attempts
    )
    again = stopped.values(
        state=JobState.WAITING,
        lane=job.read_spec().limits()[0],  # it was moved to the answers, to say that it stopped
        due_at=now(),
        memo={**job.memo, **memo.facts()},
        ending=None,
        cancelled=False,
        strikes=0,
        last_error=None,
        finished_at=None,
    )
    return bool(connection.execute(again).rowcount)


def wake(connection: Connection, *conditions: ColumnElement[bool], oldest_first: bool = False) -> None:
    """End the pause of these waiting jobs."""
    waiting = update(JobRow).where(
        JobRow.state == JobState.WAITING, _among(JobView.state == JobState.WAITING, *conditions)
    )
    connection.execute(waiting.values(due_at=JobRow.created_at if oldest_first else now()))


def move_to_account(connection: Connection, account: str, *conditions: ColumnElement[bool]) -> None:
    """Have these jobs take their turns as another account."""
    connection.execute(update(JobRow).where(_among(*conditions)).values(account=account))


def move_to_installation(
    connection: Connection, installation_id: int, repository_ids: Collection[int]
) -> None:
    theirs = update(JobRow).where(JobRow.repository_id.in_(repository_ids))
    connection.execute(theirs.values(installation_id=installation_id))


def replace_spec(connection: Connection, job_id: str, spec: Mapping[str, Any]) -> None:
    connection.execute(update(JobRow).filter_by(id=job_id).values(spec=spec))


def erase(connection: Connection, job_ids: Collection[str]) -> list[str]:
    """Delete jobs, which cancels them in silence. Returns those that were running."""
    running: list[str] = []
    for batch in batches(job_ids):
        erased = delete(JobRow).where(JobRow.id.in_(batch)).returning(JobRow.id, JobRow.state)
        running += [job_id for job_id, state in connection.execute(erased) if state == JobState.RUNNING]
    return running


def deletion_of_old(finished_before: datetime, *, most: int) -> Delete:
    """The statement that prunes one batch of finished jobs, with their logs."""
    unfinished = select(JobRow.id).where(JobRow.state.in_(UNFINISHED)).correlate(None)
    # A job that is tried again knows its follow-ups by their keys, which start with its id.
    is_free = JobView.key.is_(None) | func.substr(JobView.key, 1, 32).not_in(unfinished)
    old = select(JobView.id).where(JobView.finished_at < finished_before, ~IS_UNFINISHED, is_free)
    return delete(JobRow).where(JobRow.id.in_(old.limit(most)))


def _among(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return JobRow.id.in_(select(JobView.id).where(*conditions))
