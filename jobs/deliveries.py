"""Stores GitHub's deliveries, each once, together with the jobs that it asks for."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache

from sqlalchemy import BigInteger, LargeBinary, Text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Mapped, mapped_column
from sqlalchemy.sql.dml import ReturningInsert

from fixhunt.store.database import Base
from jobs.columns import Moment, now
from jobs.queue import outbox
from jobs.queue.dispatch import dispatch
from jobs.queue.spec import JobSpec
from jobs.service import Service


class DeliveryRow(Base):
    __tablename__ = "deliveries"

    id: Mapped[str] = mapped_column(Text, primary_key=True)  # GitHub's, which a redelivery repeats
    received_at: Mapped[datetime] = mapped_column(Moment, default=now, index=True)
    event: Mapped[str] = mapped_column(Text)
    body: Mapped[bytes] = mapped_column(LargeBinary)  # empty if it asked for nothing
    installation_id: Mapped[int | None] = mapped_column(BigInteger, index=True)
    repository_id: Mapped[int | None] = mapped_column(BigInteger, index=True)


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    event: str
    body: bytes
    installation_id: int | None = None
    repository_id: int | None = None


def receive_all(service: Service, arrivals: Sequence[tuple[Delivery, Sequence[JobSpec]]]) -> list[list[str]]:
    """Store them in one transaction. Returns the ids of each one's new jobs, of which a repeat has none."""
    rows: dict[str, dict[str, object]] = {}
    job_rows = []
    for delivery, specs in arrivals:
        rows.setdefault(delivery.id, asdict(delivery) | {"body": delivery.body if specs else b""})
        job_rows.append([outbox.row_of(spec, delivery_id=delivery.id) for spec in specs])
    with service.database.begin() as connection:
        # In one order, or two transactions with the same repeats could deadlock.
        new = set(connection.scalars(_insert(connection.dialect.name), [rows[id] for id in sorted(rows)]))
        for (delivery, _), its_jobs in zip(arrivals, job_rows, strict=True):
            if delivery.id not in new:
                its_jobs.clear()
            new.discard(delivery.id)
        if added := [row for its_jobs in job_rows for row in its_jobs]:
            outbox.add_rows(connection, added)
    for line in {outbox.Line(row["lane"], row["account"]) for row in added}:
        dispatch(service, line)
    return [[row["id"] for row in its_jobs] for its_jobs in job_rows]


@cache
def _insert(dialect: str) -> ReturningInsert[str]:
    """Building a statement takes longer than running it."""
    table = Base.metadata.tables[DeliveryRow.__tablename__]
    statement = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    return statement.on_conflict_do_nothing().returning(table.c.id)
