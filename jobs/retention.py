"""Deletes what is older than the retention setting, a batch at a time."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Delete, delete, inspect, select, tuple_
from sqlalchemy.orm import aliased

from fixhunt.store.database import Base
from fixhunt.store.ledger import AnswerRow, LedgerRow
from fixhunt.store.scans import ScanRow
from fixhunt.trial.prepare import remove_idle
from jobs.columns import now
from jobs.deliveries import DeliveryRow
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, Stage
from jobs.errors.unreadable import UnreadableRow
from jobs.ledger import OF_A_JOB
from jobs.queue import outbox
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.scans.table import RepositoryScanRow
from jobs.service import Service

BATCH = 200  # few enough that no delivery waits long for SQLite's write lock
TURN_SECONDS = 2  # the clock has other duties
# GitHub can redeliver for 3 days. It also covers the daily budgets, and the keys that name an hour or a day.
SHORTEST = timedelta(days=4)

log = logging.getLogger(__name__)


def prune(service: Service) -> None:
    if not service.settings.retention_days:
        return
    kept = max(timedelta(days=service.settings.retention_days), SHORTEST)
    deadline = time.monotonic() + TURN_SECONDS
    batches, deleted = list(_batches(now() - kept)), 0
    while batches and time.monotonic() < deadline:
        for batch in list(batches):
            with service.database.begin() as connection:
                count = connection.execute(batch).rowcount
            deleted += count
            if count < BATCH:
                batches.remove(batch)
    if deleted:
        log.info("Deleted %d rows that were older than %g days", deleted, kept / timedelta(days=1))
    remove_idle(service.settings.cache, kept.total_seconds())


def _batches(limit: datetime) -> Iterator[Delete]:
    """Logs go with their jobs, and findings with their scans."""
    other_group = aliased(ErrorGroupRow)
    unfinished = select(JobView.id).where(IS_UNFINISHED)
    yield _some(DeliveryRow, DeliveryRow.received_at < limit)
    yield outbox.deletion_of_old(limit, most=BATCH)
    # A scan in a terminal has no row of a repository.
    old = RepositoryScanRow.created_at < limit, RepositoryScanRow.job_id.not_in(unfinished)
    yield _some(ScanRow, ScanRow.id == RepositoryScanRow.scan_id, *old)
    yield _some(RepositoryScanRow, RepositoryScanRow.scan_id.is_(None), *old)
    yield _some(LedgerRow, LedgerRow.created_at < limit, OF_A_JOB)
    yield _some(AnswerRow, AnswerRow.expires_at < now())
    yield _some(ErrorHourRow, ErrorHourRow.hour < limit)
    yield _some(UnreadableRow, UnreadableRow.last_seen < limit)
    # Only groups that left no trace on GitHub: the others keep an issue or a declined fix from coming twice.
    group = ErrorGroupRow
    yield _some(
        group,
        group.last_seen < limit,
        group.stage.in_([Stage.TRANSIENT, Stage.UNROUTED, Stage.UNFILED, Stage.OVERFLOW]),
        group.issue_number.is_(None),
        group.pull_number.is_(None),
        ~select(other_group.id).where(other_group.same_as == group.id).exists(),
    )


def _some(row: type[Base], *conditions: ColumnElement[bool]) -> Delete:
    key = inspect(row).primary_key
    return delete(row).where(tuple_(*key).in_(select(*key).where(*conditions).limit(BATCH).correlate(None)))
