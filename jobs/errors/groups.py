"""Reads error groups, and moves them from stage to stage together with the jobs that follow."""

from dataclasses import dataclass, fields
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, select, update

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.repair import RepairResult
from fixhunt.domain.text import encodable
from fixhunt.github.repository import RepositoryRef
from fixhunt.repair.same_error import is_same
from jobs.errors import transitions
from jobs.errors.table import DECIDED, ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.queue import outbox
from jobs.queue.spec import JobSpec, Lane
from jobs.service import Service

_RESULT = TypeAdapter(RepairResult)


class GroupSpec(JobSpec):
    """What the jobs on one error group share."""

    lane = Lane.CHORES

    group: int


@dataclass(frozen=True, slots=True)
class ErrorGroup:
    """A row as it was read. The table says what the fields mean."""

    id: int
    repository: str
    fingerprint: str
    event: ErrorEvent
    count: int
    first_seen: datetime
    last_seen: datetime
    stage: Stage
    reason: str
    remark: str
    same_as: int | None
    issue_number: int | None
    pull_number: int | None
    fixed_version: str | None
    own_issue: bool
    commented: bool
    returns: int
    slot: int | None
    repair: RepairResult | None
    base_sha: str | None

    @property
    def ref(self) -> RepositoryRef:
        return RepositoryRef.named(self.repository)


_GROUP = TypeAdapter(ErrorGroup)
_COLUMNS = [getattr(ErrorGroupRow, field.name) for field in fields(ErrorGroup)]


def find(service: Service, *conditions: ColumnElement[bool], limit: int | None = None) -> list[ErrorGroup]:
    """The one seen last comes first."""
    query = select(*_COLUMNS).where(*conditions).order_by(ErrorGroupRow.last_seen.desc()).limit(limit)
    with service.database.connect() as connection:
        return [_GROUP.validate_python(row._asdict()) for row in connection.execute(query)]


def load(service: Service, group_id: int, *stages: Stage) -> ErrorGroup | None:
    """None if it is gone, or in none of the stages that are given."""
    found = find(service, ErrorGroupRow.id == group_id, ErrorGroupRow.stage.in_(stages or list(Stage)))
    return found[0] if found else None


def decided_twin(service: Service, event: ErrorEvent, *conditions: ColumnElement[bool]) -> ErrorGroup | None:
    """A group with the same error under another fingerprint, whose fix is under way, offered or declined."""
    decided = find(service, ErrorGroupRow.stage.in_(DECIDED), *conditions)
    return next((group for group in decided if is_same(group.event, event)), None)


def move(
    service: Service, group: ErrorGroup, change: Change | None, *then: type[GroupSpec], **values: object
) -> bool:
    with service.database.begin() as connection:
        return move_within(connection, group, change, *then, **values)


def move_within(
    connection: Connection, group: ErrorGroup, change: Change | None, *then: type[GroupSpec], **values: object
) -> bool:
    """Set `values` and queue the jobs in `then`. With no `change`, the group keeps its stage.

    False, with nothing done, if the group has left the stage in which it was read.
    """
    for name, value in values.items():
        if isinstance(value, RepairResult):
            values[name] = _RESULT.dump_python(value)
        elif isinstance(value, str):
            values[name] = encodable(value)
    unmoved = ErrorGroupRow.id == group.id, ErrorGroupRow.stage == group.stage
    if change:
        written = transitions.apply(connection, change, *unmoved, **values)
    else:
        written = bool(connection.execute(update(ErrorGroupRow).where(*unmoved).values(values)).rowcount)
    if written:
        for kind in then:
            outbox.add(connection, kind(repository=group.ref, group=group.id))
    return written


def join(connection: Connection, group: ErrorGroup, head: int, **values: object) -> bool:
    """Make the group a duplicate of `head`, along with its own duplicates. False if either has moved."""
    if not connection.scalar(select(ErrorGroupRow.id).filter_by(id=head, repository=group.repository)):
        return False
    values |= {"same_as": head, "issue_number": None, "remark": ""}
    if moved := move_within(connection, group, Change.FOUND_DUPLICATE, **values):
        connection.execute(update(ErrorGroupRow).filter_by(same_as=group.id).values(same_as=head))
    return moved
