"""One attempt at a task: claiming it, what it remembers for the next one, and how it ends."""

import random
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, update

from fixhunt.domain.result import Problem
from fixhunt.domain.text import encodable
from jobs.columns import now
from jobs.queue.dispatch import submit
from jobs.queue.order import Lane, Order
from jobs.queue.table import JobState, TaskRow
from jobs.queue.tasks import COLUMNS, Task
from jobs.queue.turns import stands_back
from jobs.service import Service

MAX_STRIKES = 20  # with their pauses, an outage of about two hours
MAX_STRIKES_TO_TELL = 300  # about two days, lest a check run stay in progress for good
CRASH_STRIKES = 5
MAX_PAUSE_SECONDS = 15 * 60


class SupersededError(BaseException):
    """Another worker has the task now, or it was deleted. No handler of failures may swallow this."""


class NotYetError(Exception):
    """A job raises this to be run again later, with nothing held against it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass(slots=True)
class Attempt:
    service: Service
    task: Task
    memo: dict[str, Any] = field(init=False)  # what earlier attempts and this one have remembered

    def __post_init__(self) -> None:
        self.memo = dict(self.task.memo)

    @classmethod
    def claim(cls, service: Service, task_id: str, lane: str) -> "Attempt | None":
        """None if the task has left that lane's queue: RQ's jobs may outlive or repeat a task."""
        if stands_back(service, task_id, lane):
            return None
        claimed = (
            update(TaskRow)
            .where(TaskRow.id == task_id, TaskRow.state == JobState.QUEUED, TaskRow.lane == lane)
            .values(
                state=JobState.RUNNING, attempts=TaskRow.attempts + 1, started_at=now(), **_lease(service)
            )
        )
        with service.database.begin() as connection:
            row = connection.execute(claimed.returning(*COLUMNS)).first()
        return cls(service, Task.of(row)) if row else None

    @property
    def folder(self) -> Path:
        """For a checkout. It doesn't exist yet, and is removed when the attempt ends, however it does."""
        return self.service.checkouts / f"task-{self.task.id}-{self.task.attempts}"

    def remember(self, **facts: object) -> None:
        """JSON values, for a later attempt and for whoever watches the task."""
        self.memo.update(facts)
        if not self._write(memo=self.memo):
            raise SupersededError

    def then(self, order: Order, *, delay: float = 0) -> None:
        """Submit the next step, once for each kind however often this task is tried."""
        key = f"{self.task.id} {order.kind}"
        submit(self.service, order, key=key, delay=delay, delivery_id=self.task.delivery_id)

    def renew(self) -> bool:
        """False once the attempt should stop."""
        return self._write(self._not_cancelled_since, **_lease(self.service))

    def finish(self) -> None:
        ended = JobState.CANCELLED if self.task.cancelled else JobState.FAILED
        self._write(state=ended if self.task.ending else JobState.DONE, finished_at=now())

    def release(self, *, after: float = 0) -> None:
        """Put the task back with nothing held against it."""
        if not self._write(
            self._not_cancelled_since, state=JobState.WAITING, due_at=now() + timedelta(seconds=after)
        ):
            self._write(state=JobState.WAITING)

    def retry(self, problem: Problem, *, strikes: int = 1, after: float | None = None) -> None:
        """With a pause that doubles, unless `after` says how long it is."""
        total = self.task.strikes + strikes
        if total >= (MAX_STRIKES_TO_TELL if self.task.ending and strikes == 1 else MAX_STRIKES):
            self.fail(problem)
            return
        self._write(self._not_cancelled_since, strikes=total, last_error=encodable(problem.cause))
        pause = min(2.0**self.task.strikes, MAX_PAUSE_SECONDS) * random.uniform(0.5, 1)
        self.release(after=pause if after is None else after)

    def fail(self, problem: Problem) -> None:
        """The next attempt only says so. If that is what failed, the task is over."""
        self._write(last_error=encodable(problem.cause))
        if self.task.ending:
            self.finish()
        else:
            self._write(TaskRow.ending.is_(None), ending=asdict(problem), lane=Lane.ANSWERS, strikes=0)
            self.release()

    @property
    def _not_cancelled_since(self) -> ColumnElement[bool]:
        return TaskRow.cancelled == self.task.cancelled

    def _write(self, *conditions: ColumnElement[bool], **values: object) -> bool:
        mine = (
            TaskRow.id == self.task.id,
            TaskRow.attempts == self.task.attempts,
            TaskRow.state == JobState.RUNNING,
        )
        with self.service.database.begin() as connection:
            return bool(connection.execute(update(TaskRow).where(*mine, *conditions).values(values)).rowcount)


def _lease(service: Service) -> dict[str, object]:
    return {"trusted_until": now() + timedelta(seconds=service.settings.lease_seconds)}
