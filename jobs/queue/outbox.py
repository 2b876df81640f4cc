"""Adding, finding and cancelling jobs."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, Row, select, update

from fixhunt.domain.result import Problem
from fixhunt.github.repository import RepositoryRef
from jobs.columns import now, upsert
from jobs.queue.spec import REGISTERED, JobSpec, Lane
from jobs.queue.table import UNFINISHED, JobRow, JobState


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

    def read_spec(self) -> JobSpec:
        return REGISTERED[self.kind].model_validate(self.spec)

    @property
    def repository(self) -> RepositoryRef:
        """For a job that has one."""
        return RepositoryRef(**self.spec["repository"])


COLUMNS = [getattr(JobRow, field.name) for field in fields(Job)]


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
) -> str | None:
    """In the caller's transaction; the clock dispatches it. None if a job has had this key before."""
    row = row_of(spec, key=key, delay=delay, delivery_id=delivery_id)
    return connection.scalar(upsert(connection, JobRow).on_conflict_do_nothing().returning(JobRow.id), row)


def row_of(
    spec: JobSpec, *, key: str | None = None, delay: float = 0, delivery_id: str | None = None
) -> dict[str, Any]:
    moment, repository = now(), spec.repository
    return {
        "id": uuid.uuid4().hex,
        "key": key,
        "delivery_id": delivery_id,
        "kind": spec.kind,
        "spec": spec.model_dump(mode="json"),
        **line_of(spec)._asdict(),
        "seconds": spec.limits()[1],
        "installation_id": repository and repository.installation_id,
        "repository_id": repository and repository.id,
        "state": JobState.WAITING,
        "created_at": moment,
        "due_at": moment + timedelta(seconds=delay),
    }


def find(engine: Engine, *conditions: ColumnElement[bool]) -> list[Job]:
    """Oldest first."""
    with engine.connect() as connection:
        rows = connection.execute(select(*COLUMNS).where(*conditions).order_by(JobRow.created_at))
        return [Job.of(row) for row in rows]


def unfinished(engine: Engine) -> list[Job]:
    return find(engine, JobRow.state.in_(UNFINISHED))


def cancel(connection: Connection, why: Problem, *conditions: ColumnElement[bool]) -> int:
    """A running job stops within seconds. Each then gets to say that it was cancelled."""
    marked = connection.execute(
        update(JobRow)
        .where(JobRow.state.in_(UNFINISHED), JobRow.ending.is_(None), *conditions)
        .values(cancelled=True, ending=asdict(why), lane=Lane.ANSWERS, strikes=0, due_at=now())
    )
    connection.execute(
        update(JobRow)
        .where(JobRow.state == JobState.QUEUED, JobRow.cancelled, *conditions)
        .values(state=JobState.WAITING)
    )
    return marked.rowcount
