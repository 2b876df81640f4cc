"""The table of jobs, which is private to this package. Its name and columns are those of stored databases."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from jobs.columns import Moment


class JobRow(Base):
    __tablename__ = "tasks"
    __table_args__ = (Index(None, "state", "lane", "account", "due_at"),)

    id: Mapped[str] = mapped_column(Text, primary_key=True)
    key: Mapped[str | None] = mapped_column(Text, unique=True)
    delivery_id: Mapped[str | None] = mapped_column(Text)
    kind: Mapped[str] = mapped_column(Text)
    spec: Mapped[dict[str, Any]] = mapped_column("order", JSON, key="spec")
    lane: Mapped[str] = mapped_column(Text)
    seconds: Mapped[int]
    account: Mapped[str] = mapped_column(Text)  # the repository's owner; accounts take turns
    installation_id: Mapped[int | None] = mapped_column(BigInteger, index=True)
    repository_id: Mapped[int | None] = mapped_column(BigInteger, index=True)

    state: Mapped[str] = mapped_column(Text)
    attempts: Mapped[int] = mapped_column(default=0)  # only the latest one may write to the row
    strikes: Mapped[int] = mapped_column(default=0)
    memo: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    last_error: Mapped[str | None] = mapped_column(Text)
    # Set once all that is left is to tell people why the job did not finish.
    ending: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))
    cancelled: Mapped[bool] = mapped_column(default=False)

    created_at: Mapped[datetime] = mapped_column(Moment, index=True)
    due_at: Mapped[datetime] = mapped_column(Moment)
    # Until then a queued job is trusted to be in Redis, and a running one to have a live worker.
    lease_expires_at: Mapped[datetime | None] = mapped_column("trusted_until", Moment, key="lease_expires_at")
    started_at: Mapped[datetime | None] = mapped_column(Moment)
    finished_at: Mapped[datetime | None] = mapped_column(Moment, index=True)
