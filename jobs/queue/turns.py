"""Decides, when a worker is about to take a task, whether that task should stand back."""

from datetime import timedelta

from sqlalchemy import Connection, func, select, update

from jobs.columns import now
from jobs.queue.holds import Holds
from jobs.queue.order import Lane
from jobs.queue.table import JobState, TaskRow
from jobs.service import Service


def stands_back(service: Service, task_id: str, lane: str) -> bool:
    """If so the task is waiting again, with nothing held against it."""
    queued = TaskRow.id == task_id, TaskRow.state == JobState.QUEUED, TaskRow.lane == lane
    with service.database.connect() as connection:
        task = connection.execute(select(TaskRow.account, TaskRow.installation_id).where(*queued)).first()
        if not task:
            return False
        held = Holds(service.redis).seconds_left(task.installation_id) if task.installation_id else 0
        if not (held or (lane == Lane.RUNS and _has_more_than_another(connection, task.account))):
            return False
    with service.database.begin() as connection:
        connection.execute(update(TaskRow).where(*queued).values(state=JobState.WAITING))
        if held:
            until = now() + timedelta(seconds=held)
            others = TaskRow.installation_id == task.installation_id, TaskRow.state == JobState.WAITING
            connection.execute(update(TaskRow).where(*others, TaskRow.due_at < until).values(due_at=until))
    return True


def _has_more_than_another(connection: Connection, account: str) -> bool:
    """Turns alone would leave most workers to the account whose runs are longest."""
    in_lane = TaskRow.lane == Lane.RUNS
    counted = select(TaskRow.account, func.count()).where(in_lane, TaskRow.state == JobState.RUNNING)
    running = dict(connection.execute(counted.group_by(TaskRow.account)).all())
    rivals = connection.scalars(
        select(TaskRow.account).where(in_lane, TaskRow.state == JobState.QUEUED)
    ).all()
    return any(running.get(rival, 0) < running.get(account, 0) for rival in rivals)
