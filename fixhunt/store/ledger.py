"""The cache of answers from models and trackers, and the ledger of what each job spent."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, fields
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from sqlalchemy import JSON, DateTime, Engine, String, Text, delete, select
from sqlalchemy.exc import IntegrityError, SQLAlchemyError
from sqlalchemy.orm import Mapped, Session, mapped_column

from fixhunt.domain.spend import Role, Spend, Usage
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store.database import Base, database_error, open_database

Value = TypeVar("Value")


class AnswerRow(Base):
    __tablename__ = "answers"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)  # the question may hold a user's code
    answer: Mapped[str] = mapped_column(JSON)  # not text, which in PostgreSQL refuses NUL
    expires_at: Mapped[datetime] = mapped_column(DateTime(timezone=True), index=True)


class LedgerRow(Base):
    __tablename__ = "ledger"

    id: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(
        DateTime(timezone=True), default=lambda: datetime.now(UTC), index=True
    )
    job: Mapped[str] = mapped_column(Text, index=True)
    role: Mapped[str | None] = mapped_column(Text)  # None, like the model, in a row of sandbox runs
    model: Mapped[str | None] = mapped_column(Text)
    calls: Mapped[int]
    cached: Mapped[int]
    input_tokens: Mapped[int]
    output_tokens: Mapped[int]
    dollars: Mapped[float]
    unpriced: Mapped[int]
    sandbox_runs: Mapped[int] = mapped_column(default=0)


class _ForgivingDatabase:
    """A database that fails costs a note, and is then left alone: neither table is worth a job's result."""

    def __init__(self, connect: Callable[[], Engine]) -> None:
        self.notes: tuple[str, ...] = ()
        self.engine: Engine | None = None  # opened by the first use
        self._connect = connect
        self._lock = threading.Lock()

    def transact(self, work: Callable[[Session], Value]) -> Value | None:
        with self._lock:
            if self.notes:
                return None
            try:
                self.engine = self.engine or self._connect()
                return _commit(self.engine, work)
            except FixhuntError:
                # Its cause names the operator's paths, and a report can be public.
                self.notes = ("The database failed, so the cache and the ledger were not kept.",)
                return None


class StoredCache:
    """Answers that need not be paid or waited for again."""

    def __init__(self, database: _ForgivingDatabase) -> None:
        self._database = database

    def get(self, question: str) -> str | None:
        fresh = AnswerRow.expires_at > datetime.now(UTC)
        query = select(AnswerRow.answer).where(AnswerRow.digest == _digest(question), fresh)
        return self._database.transact(lambda session: session.scalar(query))

    def put(self, question: str, answer: str, lifetime: timedelta) -> None:
        def renew(session: Session) -> None:
            now = datetime.now(UTC)
            session.execute(delete(AnswerRow).where(AnswerRow.expires_at <= now))
            session.merge(AnswerRow(digest=_digest(question), answer=answer, expires_at=now + lifetime))

        self._database.transact(renew)


class JobLedger:
    """Records what one job spends. Its `cache` shares the connection."""

    def __init__(self, connect: Callable[[], Engine], job: str) -> None:
        self.job = job.encode(errors="backslashreplace").decode()
        self._database = _ForgivingDatabase(connect)
        self.cache = StoredCache(self._database)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._database.notes

    def enter(self, role: Role, model: str, usage: Usage) -> None:
        row = LedgerRow(job=self.job, role=role.value, model=model, **asdict(usage))
        self._database.transact(lambda session: session.add(row))

    def enter_runs(self, runs: int) -> None:
        if runs:
            row = LedgerRow(job=self.job, sandbox_runs=runs, **asdict(Usage()))
            self._database.transact(lambda session: session.add(row))

    def close(self) -> None:
        """Close the database, for a caller whose `connect` opens one of its own."""
        if self._database.engine:
            self._database.engine.dispose()


def command_ledger(settings: Settings, description: str) -> closing[JobLedger]:
    """A ledger for one run of a command, such as "hunt ruff SIM300", with a connection of its own."""
    return closing(JobLedger(lambda: open_database(settings), f"{description} #{secrets.token_hex(4)}"))


def spend_of(engine: Engine, job: str) -> Spend:
    by_role: dict[Role, Usage] = {}
    with Session(engine) as session:
        rows = session.scalars(select(LedgerRow).filter_by(job=job)).all()
    for row in rows:
        if row.role:
            usage = Usage(*(getattr(row, column.name) for column in fields(Usage)))
            by_role[Role(row.role)] = by_role.get(Role(row.role), Usage()) + usage
    return Spend(by_role, sum(row.sandbox_runs for row in rows))


def _commit(engine: Engine, work: Callable[[Session], Value]) -> Value | None:
    try:
        with Session(engine) as session, session.begin():
            return work(session)
    except IntegrityError:
        return None  # another process has just cached the same answer
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error


def _digest(question: str) -> str:
    return hashlib.sha256(question.encode()).hexdigest()
