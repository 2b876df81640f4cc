"""What the errors' pages show, of the groups that meet a condition. It needs no request."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Engine, Select, func, select

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.repair import RepairResult
from jobs.columns import now
from jobs.errors.table import ErrorGroupRow as Row
from jobs.errors.table import ErrorHourRow, Stage
from jobs.errors.unreadable import NEWEST_FIRST, UnreadableRow

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class TimeSpan:
    label: str
    step: timedelta
    bars: int


TWO_DAYS = TimeSpan("48 hours", timedelta(hours=1), 48)
WEEK = TimeSpan("7 days", timedelta(hours=6), 28)
MONTH = TimeSpan("30 days", timedelta(days=1), 30)


@dataclass(frozen=True, slots=True)
class History:
    span: TimeSpan
    start: datetime
    counts: list[int]  # oldest first; the last is still growing

    @property
    def bars(self) -> list[tuple[datetime, int]]:
        return [(self.start + index * self.span.step, count) for index, count in enumerate(self.counts)]


def histories(connection: Connection, groups: Collection[int], span: TimeSpan) -> dict[int, History]:
    """Bars begin at round times of UTC, so that a day's bar is that date's."""
    start = _EPOCH + ((now() - _EPOCH) // span.step - span.bars + 1) * span.step
    counts = {group: [0] * span.bars for group in groups}
    query = select(ErrorHourRow.group_id, ErrorHourRow.hour, ErrorHourRow.count)
    for group, hour, count in connection.execute(
        query.where(ErrorHourRow.group_id.in_(groups), ErrorHourRow.hour >= start)
    ):
        # Another machine's clock may be ahead.
        counts[group][min((hour - start) // span.step, span.bars - 1)] += count
    return {group: History(span, start, its) for group, its in counts.items()}


MAX_DUPLICATES = 50
ORDERS: dict[str, ColumnElement[Any]] = {
    "latest": Row.last_seen.desc(),
    "newest": Row.first_seen.desc(),
    "count": Row.count.desc(),
}


@dataclass(frozen=True, slots=True)
class Summary:
    """The table of groups says what the fields mean."""

    id: int
    repository: str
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
    returns: int


@dataclass(frozen=True, slots=True)
class ErrorListing:
    groups: list[Summary]
    weeks: dict[int, History]  # by the groups' ids


@dataclass(frozen=True, slots=True)
class ErrorSheet:
    group: Summary
    repair: RepairResult | None
    base_sha: str | None
    histories: list[History]
    duplicates: ErrorListing  # the most frequent
    duplicate_count: int


_SUMMARY = TypeAdapter(Summary)
_REPAIR = TypeAdapter(RepairResult)
_COLUMNS = [getattr(Row, field.name) for field in fields(Summary)]


def ordered(condition: ColumnElement[bool], order: str = "latest") -> Select[Any]:
    """Only the ids, so that sorting does not carry every group's event."""
    return select(Row.id).where(condition).order_by(ORDERS[order], Row.id.desc())


def ids_of(engine: Engine, query: Select[Any]) -> list[int]:
    with engine.connect() as connection:
        return list(connection.scalars(query))


def listing(engine: Engine, ids: Sequence[int]) -> ErrorListing:
    with engine.connect() as connection:
        rows = sorted(
            connection.execute(select(*_COLUMNS).where(Row.id.in_(ids))), key=lambda r: ids.index(r.id)
        )
        return ErrorListing(
            [_SUMMARY.validate_python(row._asdict()) for row in rows], histories(connection, ids, WEEK)
        )


def sheet(engine: Engine, condition: ColumnElement[bool], group_id: int) -> ErrorSheet | None:
    query = select(*_COLUMNS, Row.repair, Row.base_sha).where(condition, Row.id == group_id)
    with engine.connect() as connection:
        if not (row := connection.execute(query).first()):
            return None
        charts = [histories(connection, [group_id], span)[group_id] for span in (TWO_DAYS, MONTH)]
    duplicates = ids_of(engine, ordered(condition & (Row.same_as == group_id), "count"))
    return ErrorSheet(
        _SUMMARY.validate_python(row._asdict()),
        _REPAIR.validate_python(row.repair) if row.repair else None,
        row.base_sha,
        charts,
        listing(engine, duplicates[:MAX_DUPLICATES]),
        len(duplicates),
    )


def repositories(engine: Engine, condition: ColumnElement[bool]) -> list[str]:
    query = select(Row.repository).distinct().where(condition, Row.repository != "").order_by(Row.repository)
    with engine.connect() as connection:
        return list(connection.scalars(query))


# A result's row has a method named `count`.
UNREADABLE: Select[*tuple[Any, ...]] = select(UnreadableRow, UnreadableRow.count.label("times")).order_by(
    *NEWEST_FIRST
)


def count_unreadable(engine: Engine) -> int:
    with engine.connect() as connection:
        return connection.scalar(select(func.sum(UnreadableRow.count))) or 0
