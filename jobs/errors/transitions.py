"""An error group's life: every way in which its stage changes. No other code writes a stage.

A new group starts as BUFFERED, except that of the overflow, which is in OVERFLOW for good.
"""

from enum import Enum, auto

from sqlalchemy import ColumnElement, Connection, func, literal, update

from jobs.columns import Moment, now
from jobs.errors.table import ErrorGroupRow, Stage


class Change(Enum):
    FLUSHED = auto()  # its count or window is reached; after a first triage, its count has grown tenfold
    FOUND_NO_REPOSITORY = auto()
    ROUTED = auto()  # the settings now name its repository, or the one that was guessed is not there
    LEAD_ROUTED = auto()  # the group that it was a duplicate of has gone to another repository
    TRIAGE_CANCELLED = auto()
    RULED_TRANSIENT = auto()
    RULED_ACTIONABLE = auto()
    FOUND_DUPLICATE = auto()
    FIX_ASKED = auto()  # by a command or a label
    FILED_FOR_REPAIR = auto()
    FILING_FAILED = auto()
    REOPENING_FAILED = auto()
    DIAGNOSIS_RETRIED = auto()  # by a person, after a pause, for new events, or once the App is installed
    LEFT_TO_PEOPLE = auto()  # repair is off, the issue is closed, or no fix could be offered
    REPAIR_TURNED_ON = auto()
    REPAIR_RETRIED = auto()
    PULL_OPENED = auto()
    PULL_MERGED = auto()
    PULL_DECLINED = auto()
    RETURNED = auto()  # it was seen in code that has its fix


# For each change, the stages that it can happen in, and the stage that it leads to.
TRANSITIONS: dict[Change, tuple[set[Stage], Stage]] = {
    Change.FLUSHED: ({Stage.BUFFERED, Stage.TRANSIENT}, Stage.TRIAGING),
    Change.FOUND_NO_REPOSITORY: ({Stage.BUFFERED, Stage.UNROUTED}, Stage.UNROUTED),
    Change.ROUTED: ({Stage.UNROUTED, Stage.TRIAGING, Stage.DIAGNOSING}, Stage.BUFFERED),
    Change.LEAD_ROUTED: ({Stage.DUPLICATE}, Stage.BUFFERED),
    Change.TRIAGE_CANCELLED: ({Stage.TRIAGING}, Stage.BUFFERED),
    Change.RULED_TRANSIENT: ({Stage.TRIAGING}, Stage.TRANSIENT),
    Change.RULED_ACTIONABLE: ({Stage.TRIAGING}, Stage.DIAGNOSING),
    Change.FOUND_DUPLICATE: ({Stage.TRIAGING, Stage.DIAGNOSING}, Stage.DUPLICATE),
    Change.FIX_ASKED: (
        {
            Stage.BUFFERED,
            Stage.TRIAGING,
            Stage.TRANSIENT,
            Stage.DUPLICATE,
            Stage.UNFILED,
            Stage.ISSUE_ONLY,
            Stage.FIXED,
        },
        Stage.DIAGNOSING,
    ),
    Change.FILED_FOR_REPAIR: ({Stage.DIAGNOSING}, Stage.REPAIRING),
    Change.FILING_FAILED: ({Stage.DIAGNOSING}, Stage.UNFILED),
    Change.REOPENING_FAILED: ({Stage.DIAGNOSING}, Stage.FIXED),
    Change.DIAGNOSIS_RETRIED: ({Stage.UNFILED, Stage.ISSUE_ONLY, Stage.FIXED}, Stage.DIAGNOSING),
    Change.LEFT_TO_PEOPLE: ({Stage.DIAGNOSING, Stage.REPAIRING}, Stage.ISSUE_ONLY),
    Change.REPAIR_TURNED_ON: ({Stage.ISSUE_ONLY}, Stage.DIAGNOSING),
    Change.REPAIR_RETRIED: ({Stage.ISSUE_ONLY}, Stage.REPAIRING),
    Change.PULL_OPENED: ({Stage.REPAIRING}, Stage.OFFERED),
    Change.PULL_MERGED: ({Stage.REPAIRING, Stage.OFFERED, Stage.DECLINED}, Stage.FIXED),
    Change.PULL_DECLINED: ({Stage.REPAIRING, Stage.OFFERED}, Stage.DECLINED),
    Change.RETURNED: ({Stage.FIXED}, Stage.DIAGNOSING),
}


def apply(connection: Connection, change: Change, *conditions: ColumnElement[bool], **values: object) -> bool:
    """Move the groups that match and are in a stage that allows it, and set `values`. False if none is."""
    sources, target = TRANSITIONS[change]
    values.setdefault("retry_at", None)
    if target not in (Stage.REPAIRING, Stage.OFFERED):
        values["slot"] = None
    if target is Stage.BUFFERED:
        # Or no flush would see it before its next event.
        values["pending_since"] = func.coalesce(ErrorGroupRow.pending_since, literal(now(), Moment))
    movable = update(ErrorGroupRow).where(ErrorGroupRow.stage.in_(sorted(sources)), *conditions)
    return bool(connection.execute(movable.values(stage=target, **values)).rowcount)
