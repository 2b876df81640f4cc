"""Records deliveries and how far each request has come. The queue can be rebuilt from this."""

import uuid
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Engine, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from jobs.request import Request
from jobs.tables import DeliveryRow, TaskRow


class State(StrEnum):
    RECEIVED = "received"  # GitHub shows nothing yet
    QUEUED = "queued"  # from here on there is a check run
    RUNNING = "running"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    event: str
    body: bytes


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    request: Request
    state: State = State.RECEIVED
    attempts: int = 0  # to answer the comment
    head_sha: str | None = None
    check_run_id: int | None = None
    scan_id: int | None = None


def record(engine: Engine, delivery: Delivery, request: Request | None) -> Task | None:
    """Return the new task, unless the delivery asks for nothing or was recorded before."""
    task = Task(uuid.uuid4().hex, request) if request else None
    try:
        with Session(engine) as session, session.begin():
            session.add(DeliveryRow(id=delivery.id, event=delivery.event, body=delivery.body))
            session.flush()
            if task:
                fields = task.request.model_dump(mode="json")
                session.add(TaskRow(id=task.id, delivery_id=delivery.id, request=fields, state=task.state))
    except IntegrityError:
        return None
    return task


def load(engine: Engine, task_id: str) -> Task:
    with Session(engine) as session:
        return _task(session.get_one(TaskRow, task_id))


def unfinished(engine: Engine) -> list[Task]:
    """Oldest first."""
    states = [state for state in State if state is not State.DONE]
    query = (
        select(TaskRow).join(DeliveryRow).where(TaskRow.state.in_(states)).order_by(DeliveryRow.received_at)
    )
    with Session(engine) as session:
        return [_task(row) for row in session.scalars(query)]


def save(engine: Engine, task: Task) -> Task:
    progress = {
        name: getattr(task, name) for name in ["state", "attempts", "head_sha", "check_run_id", "scan_id"]
    }
    with engine.begin() as connection:
        connection.execute(update(TaskRow).where(TaskRow.id == task.id).values(progress))
    return task


def _task(row: TaskRow) -> Task:
    request = Request.model_validate(row.request)
    return Task(row.id, request, State(row.state), row.attempts, row.head_sha, row.check_run_id, row.scan_id)
