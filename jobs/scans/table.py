"""The table that ties a scan to its repository, its job and its check run."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.store.database import Base
from fixhunt.store.scans import ScanRow
from jobs.columns import Moment, now


class RepositoryScanRow(Base):
    """Made together with its job. What only GitHub has is null for a repository that is elsewhere."""

    __tablename__ = "repository_scans"
    __table_args__ = (Index(None, "repository_id", "head_sha"),)

    # It is also the check run's external_id.
    job_id: Mapped[str] = mapped_column("task_id", Text, key="job_id", primary_key=True)
    scan_id: Mapped[int | None] = mapped_column(ForeignKey(ScanRow.id, ondelete="CASCADE"), index=True)
    installation_id: Mapped[int | None] = mapped_column(BigInteger, index=True)
    repository_id: Mapped[int | None] = mapped_column(BigInteger)
    full_name: Mapped[str] = mapped_column(Text)
    private: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime] = mapped_column(Moment, default=now, index=True)

    # Set for a scan that was started on the dashboard, of which GitHub hears nothing.
    url: Mapped[str | None] = mapped_column(Text)
    branch: Mapped[str | None] = mapped_column(Text)  # of such a scan, or of a merge group

    head_sha: Mapped[str] = mapped_column(Text, default="")
    pull_number: Mapped[int | None]  # null for the default branch and for a merge group
    issue_number: Mapped[int | None]  # where a scan of the default branch was asked for
    command: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)  # and a merge group's base branch
    automatic: Mapped[bool] = mapped_column(default=False)
    announcer_id: Mapped[str | None] = mapped_column(Text)  # the job that is still making the check run
    check_run_id: Mapped[int | None] = mapped_column(BigInteger)
    patch_token: Mapped[str | None] = mapped_column(Text, unique=True)  # in the safe patch's link
