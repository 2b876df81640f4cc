"""The service's tables."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, BigInteger, DateTime, Engine, ForeignKey, LargeBinary, Text
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.settings import Settings
from fixhunt.store.database import Base, migrate, open_database
from fixhunt.store.scans import ScanRow


class DeliveryRow(Base):
    __tablename__ = "deliveries"

    id: Mapped[str] = mapped_column(Text, primary_key=True)  # GitHub's, which a redelivery repeats
    received_at: Mapped[datetime] = mapped_column(DateTime(timezone=True), default=lambda: datetime.now(UTC))
    event: Mapped[str] = mapped_column(Text)
    body: Mapped[bytes] = mapped_column(LargeBinary)


class TaskRow(Base):
    __tablename__ = "tasks"

    id: Mapped[str] = mapped_column(Text, primary_key=True)
    delivery_id: Mapped[str] = mapped_column(ForeignKey(DeliveryRow.id, ondelete="CASCADE"), index=True)
    request: Mapped[dict[str, Any]] = mapped_column(JSON)
    state: Mapped[str] = mapped_column(Text, index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    head_sha: Mapped[str | None] = mapped_column(Text)
    check_run_id: Mapped[int | None] = mapped_column(BigInteger)
    scan_id: Mapped[int | None] = mapped_column(ForeignKey(ScanRow.id, ondelete="SET NULL"))


def open_service_database(settings: Settings) -> Engine:
    engine = open_database(settings)
    migrate(engine, Path(__file__).parent / "migrations", "service_version")
    return engine
