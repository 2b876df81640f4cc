"""The releases of watched linters: each is swept once, and compared with the one before it."""

from datetime import datetime

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from jobs.columns import Moment, now


class WatchedReleaseRow(Base):
    __tablename__ = "watched_releases"

    tool: Mapped[str] = mapped_column(Text, primary_key=True)
    release: Mapped[str] = mapped_column(Text, primary_key=True)
    job_id: Mapped[str] = mapped_column(Text)  # of its sweep, which retention may have deleted
    seen_at: Mapped[datetime] = mapped_column(Moment, default=now)
    swept_at: Mapped[datetime | None] = mapped_column(Moment)
    previous: Mapped[str | None] = mapped_column(Text)  # the release that it was compared with
    new_ids: Mapped[list[int]] = mapped_column(JSON, default=list)  # its findings that `previous` lacks
    fixed_ids: Mapped[list[int]] = mapped_column(JSON, default=list)  # findings of `previous` that it lacks
    findings: Mapped[int] = mapped_column(default=0)
    notes: Mapped[list[str]] = mapped_column(JSON, default=list)
