"""Cancels and retries a task. A retry is the same task again, so it finds its own posts on GitHub."""

from sqlalchemy import Connection, insert, update

from fixhunt.domain.repair import RepairOutcome
from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.planning.config import faulty_place
from jobs.columns import now
from jobs.commands.orders import FixDiagnoseOrder, SetUpRiskOrder
from jobs.errors import groups
from jobs.errors.groups import ErrorGroup
from jobs.errors.orders import DiagnoseOrder, RefreshOrder, RepairOrder, ShipOrder, TriageOrder
from jobs.errors.table import Stage
from jobs.installations.orders import PurgeOrder, UninstallOrder
from jobs.logs.table import TaskLogRow
from jobs.manual.kinds import KINDS
from jobs.queue import tasks
from jobs.queue.dispatch import dispatch_all
from jobs.queue.order import Lane
from jobs.queue.table import UNFINISHED, JobState, TaskRow
from jobs.queue.tasks import Task
from jobs.scans.orders import PushOrder
from jobs.service import Service

_STOPPED = (JobState.FAILED, JobState.CANCELLED)
_ERASING = (UninstallOrder.kind, PurgeOrder.kind)  # the deletion is promised
_DIAGNOSES = (DiagnoseOrder.kind, FixDiagnoseOrder.kind)
_MOVED_ON = "Its error has moved on since, so there is nothing left to retry."


def can_cancel(task: Task) -> bool:
    return task.state in UNFINISHED and not task.ending and task.kind not in _ERASING


def can_retry(task: Task) -> bool:
    """A triage that stops hands its errors on by itself."""
    return task.state in _STOPPED and task.kind in KINDS and task.kind != TriageOrder.kind


def cancel(service: Service, task: Task, who: str) -> None:
    why = Problem(f"It was cancelled on the dashboard, by {who}.")
    with service.database.begin() as connection:
        if tasks.cancel(connection, why, TaskRow.id == task.id):
            _log(connection, task, f"Cancelled by {who}")
    dispatch_all(service)


def retry(service: Service, task: Task, who: str) -> None:
    """Of two at once, one does nothing."""
    memo = {name: value for name, value in task.memo.items() if name not in {"concluded", "stages"}}
    memo["retries"] = memo.get("retries", 0) + 1
    # GitHub never drops an annotation, so a check run that marked a fault in fixhunt.yml has to be replaced.
    memo["annotated"] = bool(task.ending and faulty_place(task.ending["cause"]))
    anew = {"ending": None, "cancelled": False, "strikes": 0, "last_error": None, "finished_at": None}
    stopped = update(TaskRow).where(
        TaskRow.id == task.id, TaskRow.state.in_(_STOPPED), TaskRow.attempts == task.attempts
    )
    moves_a_group = task.kind in (*_DIAGNOSES, RepairOrder.kind, ShipOrder.kind)
    group = groups.load(service, task.order["group"]) if moves_a_group else None
    with service.database.begin() as connection:
        again = stopped.values(state=JobState.WAITING, lane=_own_lane(task), due_at=now(), memo=memo, **anew)
        if not connection.execute(again).rowcount:
            return
        if moves_a_group and not (group and _move_back(connection, task, group)):
            raise FixhuntError(_MOVED_ON)
        _log(connection, task, f"Retried by {who}")
    dispatch_all(service)


def _own_lane(task: Task) -> Lane:
    """A task that stopped was moved to the answers, to say so."""
    if task.kind == SetUpRiskOrder.kind and task.order.get("set_up"):
        return SetUpRiskOrder.lane
    if task.kind == PushOrder.kind and task.order.get("push"):
        return PushOrder.lane
    return KINDS[task.kind].order.lane


def _move_back(connection: Connection, task: Task, group: ErrorGroup) -> bool:
    """Undoes what giving up did to the error's group. False if something else has moved it since."""
    if task.kind in _DIAGNOSES:
        left_at = Stage.FIXED if task.order.get("returned") else Stage.UNROUTED
        return group.stage == left_at and groups.move_within(connection, group, Stage.DIAGNOSING, remark="")
    verified = group.repair and group.repair.outcome is RepairOutcome.FIXED
    if group.stage != Stage.ISSUE_ONLY or (task.kind == ShipOrder.kind and not verified):
        return False
    forgotten = {"repair": None} if task.kind == RepairOrder.kind else {}
    return groups.move_within(connection, group, Stage.REPAIRING, [RefreshOrder], remark="", **forgotten)


def _log(connection: Connection, task: Task, text: str) -> None:
    connection.execute(insert(TaskLogRow).values(task_id=task.id, at=now(), level="info", text=text))
