"""The tables of error groups (one for each fingerprint in a repository) and of their counts by the hour."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, BigInteger, Connection, ForeignKey, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from jobs.columns import Moment, upsert


class Stage(StrEnum):
    BUFFERED = "buffered"  # waits for its count or its window
    TRIAGING = "triaging"
    TRANSIENT = "transient"
    DUPLICATE = "duplicate"  # of the group `same_as`
    UNROUTED = "unrouted"  # no repository is known for it
    OVERFLOW = "overflow"  # only counts the events of new errors beyond the hourly cap
    DIAGNOSING = "diagnosing"
    UNFILED = "unfiled"  # its issue could not be filed
    REPAIRING = "repairing"
    ISSUE_ONLY = "issue-only"
    OFFERED = "offered"  # its pull request is open
    FIXED = "fixed"
    DECLINED = "declined"  # its pull request was closed unmerged


DECIDED = (Stage.REPAIRING, Stage.OFFERED, Stage.DECLINED)  # a second repair would double or repeat an offer


class ErrorGroupRow(Base):
    __tablename__ = "error_groups"
    __table_args__ = (UniqueConstraint("repository", "fingerprint"), UniqueConstraint("repository", "slot"))

    id: Mapped[int] = mapped_column(primary_key=True)
    repository: Mapped[str] = mapped_column(Text)  # "owner/name" in lower case; "" if none is known
    fingerprint: Mapped[str] = mapped_column(Text)  # its event's, unless it has no repository
    # Without a repository: those of the token that its events came with, [] for AMQP, and None if unknown.
    allowed: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))

    # Intake writes these.
    event: Mapped[dict[str, Any]] = mapped_column(JSON)  # an ErrorEvent, of the newest version seen
    count: Mapped[int] = mapped_column(BigInteger)
    first_seen: Mapped[datetime] = mapped_column(Moment, index=True)
    last_seen: Mapped[datetime] = mapped_column(Moment, index=True)
    pending: Mapped[int] = mapped_column(BigInteger)  # events since the last flush
    pending_since: Mapped[datetime | None] = mapped_column(Moment, index=True)
    held_until: Mapped[datetime | None] = mapped_column(Moment)  # no flush before then
    triaged_count: Mapped[int | None] = mapped_column(BigInteger)  # `count` when it last went to triage
    earlier_versions: Mapped[list[str] | None] = mapped_column(JSON)  # that `event` has had
    # Of the events since the last flush, once they could show that a fix has failed.
    pending_versions: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))

    # The jobs write these.
    stage: Mapped[str] = mapped_column(Text, default=Stage.BUFFERED)
    reason: Mapped[str] = mapped_column(Text, default="")  # triage's
    remark: Mapped[str] = mapped_column(Text, default="")  # why it got no further than its stage
    retry_at: Mapped[datetime | None] = mapped_column(Moment, index=True)  # a flush, even without events
    same_as: Mapped[int | None] = mapped_column(index=True)
    issue_number: Mapped[int | None]
    pull_number: Mapped[int | None]
    fixed_version: Mapped[str | None] = mapped_column(Text)  # the newest seen when the fix was merged
    own_issue: Mapped[bool] = mapped_column(default=False)  # fixhunt wrote it, so it may edit it
    commented: Mapped[bool] = mapped_column(default=False)  # a comment on the issue says how it stands
    returns: Mapped[int] = mapped_column(default=0)  # how often it came back after a fix
    slot: Mapped[int | None]  # its place among the repository's open pull requests
    repair: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))  # a RepairResult
    base_sha: Mapped[str | None] = mapped_column(Text)  # the commit that the repair was tried on


class ErrorHourRow(Base):
    __tablename__ = "error_hours"

    group_id: Mapped[int] = mapped_column(ForeignKey(ErrorGroupRow.id, ondelete="CASCADE"), primary_key=True)
    hour: Mapped[datetime] = mapped_column(Moment, primary_key=True, index=True)  # its start
    count: Mapped[int] = mapped_column(BigInteger)


def add_to_hour(connection: Connection, moment: datetime, counts: Mapping[int, int]) -> None:
    """`counts` is by the groups' ids."""
    hour = moment.replace(minute=0, second=0, microsecond=0)
    insert = upsert(connection, ErrorHourRow)
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["group_id", "hour"], set_={"count": ErrorHourRow.count + insert.excluded["count"]}
        ),
        [{"group_id": group, "hour": hour, "count": count} for group, count in counts.items()],
    )
