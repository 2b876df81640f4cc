"""Stores what a job logs, as it comes, for the dashboard."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from sqlalchemy import BigInteger, Engine, ForeignKey, Integer, Text, delete, insert, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Mapped, mapped_column

from fixhunt.domain.text import encodable
from fixhunt.store.database import Base
from jobs.background import meanwhile
from jobs.columns import Moment
from jobs.logs.output import OUR_LOGGERS
from jobs.logs.secrets import without_secrets
from jobs.queue.table import JobRow


class JobLogRow(Base):
    __tablename__ = "task_logs"

    # It gives the lines' order. SQLite numbers rows only for the type INTEGER.
    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    job_id: Mapped[str] = mapped_column(
        "task_id", ForeignKey(JobRow.id, ondelete="CASCADE"), key="job_id", index=True
    )
    at: Mapped[datetime] = mapped_column(Moment)
    level: Mapped[str] = mapped_column(Text)  # info, warning, error or critical
    text: Mapped[str] = mapped_column(Text)


MAX_LINES = 1000  # the newest of a job, over all of its attempts
MAX_CHARACTERS = 2000
WRITE_SECONDS = 0.5


class JobLog(logging.Handler):
    """A line is not written by whoever logs it, who may hold SQLite's one write lock."""

    def __init__(self, database: Engine, job_id: str) -> None:
        super().__init__(logging.INFO)
        self._database, self._job_id = database, job_id
        self._lines: deque[dict[str, object]] = deque(maxlen=MAX_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        # A traceback names the operator's paths, so it is only in the operator's log.
        try:
            text = without_secrets(record.getMessage())
        except (TypeError, ValueError):
            self.handleError(record)
            return
        text = text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
        self._lines.append(
            {
                "job_id": self._job_id,
                "at": datetime.fromtimestamp(record.created, UTC),
                "level": record.levelname.lower(),
                "text": encodable(text),
            }
        )

    def write(self) -> None:
        """Lines are dropped if the database is down or the job is gone: no job fails for its log."""
        its = JobLogRow.job_id == self._job_id
        too_old = select(JobLogRow.id).where(its).order_by(JobLogRow.id.desc()).offset(MAX_LINES)
        with suppress(SQLAlchemyError):
            if lines := [self._lines.popleft() for _ in range(len(self._lines))]:
                with self._database.begin() as connection:
                    connection.execute(insert(JobLogRow), lines)
                    connection.execute(delete(JobLogRow).where(JobLogRow.id.in_(too_old)))


@contextmanager
def stored_log(database: Engine, job_id: str) -> Iterator[None]:
    handler = JobLog(database, job_id)
    loggers = [logging.getLogger(name) for name in OUR_LOGGERS]

    for logger in loggers:
        logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
        logger.addHandler(handler)
    try:
        with meanwhile(handler.write, every=WRITE_SECONDS):
            yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
        handler.write()
