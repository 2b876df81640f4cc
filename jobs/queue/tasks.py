"""Adding, finding and cancelling tasks."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, Row, select, update

from fixhunt.domain.result import Problem
from jobs.columns import now, upsert
from jobs.queue.order import Lane, Order
from jobs.queue.table import UNFINISHED, JobState, TaskRow


class Line(NamedTuple):
    """One account's tasks in one lane."""

    lane: str
    account: str


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    kind: str
    order: Mapping[str, Any]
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
    def of(cls, row: Row[Any]) -> "Task":
        return cls(**row._asdict())


COLUMNS = [getattr(TaskRow, field.name) for field in fields(Task)]


def line_of(order: Order) -> Line:
    return Line(order.lane, order.repository.full_name.partition("/")[0].lower() if order.repository else "")


def add(
    connection: Connection,
    order: Order,
    *,
    key: str | None = None,
    delay: float = 0,
    delivery_id: str | None = None,
) -> str | None:
    """In the caller's transaction; the clock dispatches it. None if a task has had this key before."""
    row = row_of(order, key=key, delay=delay, delivery_id=delivery_id)
    return connection.scalar(upsert(connection, TaskRow).on_conflict_do_nothing().returning(TaskRow.id), row)


def row_of(
    order: Order, *, key: str | None = None, delay: float = 0, delivery_id: str | None = None
) -> dict[str, Any]:
    moment, repository = now(), order.repository
    return {
        "id": uuid.uuid4().hex,
        "key": key,
        "delivery_id": delivery_id,
        "kind": order.kind,
        "order": order.model_dump(mode="json"),
        **line_of(order)._asdict(),
        "seconds": order.seconds,
        "installation_id": repository and repository.installation_id,
        "repository_id": repository and repository.id,
        "state": JobState.WAITING,
        "created_at": moment,
        "due_at": moment + timedelta(seconds=delay),
    }


def find(engine: Engine, *conditions: ColumnElement[bool]) -> list[Task]:
    """Oldest first."""
    with engine.connect() as connection:
        rows = connection.execute(select(*COLUMNS).where(*conditions).order_by(TaskRow.created_at))
        return [Task.of(row) for row in rows]


def unfinished(engine: Engine) -> list[Task]:
    return find(engine, TaskRow.state.in_(UNFINISHED))


def cancel(connection: Connection, why: Problem, *conditions: ColumnElement[bool]) -> int:
    """A running task stops within seconds. Each then gets to say that it was cancelled."""
    marked = connection.execute(
        update(TaskRow)
        .where(TaskRow.state.in_(UNFINISHED), TaskRow.ending.is_(None), *conditions)
        .values(cancelled=True, ending=asdict(why), lane=Lane.ANSWERS, strikes=0, due_at=now())
    )
    connection.execute(
        update(TaskRow)
        .where(TaskRow.state == JobState.QUEUED, TaskRow.cancelled, *conditions)
        .values(state=JobState.WAITING)
    )
    return marked.rowcount
