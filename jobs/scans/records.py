"""What is known of each scan of a repository: reading and storing it, its patch's link, and cancelling it."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Engine, delete, func, select, update

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.heads import Head
from fixhunt.store.scans import ScanRow, load_scan, save_scan
from jobs.queue import outbox
from jobs.queue.attempt import SupersededError
from jobs.queue.dispatch import dispatch_all
from jobs.queue.view import IS_UNDER_WAY, JobView
from jobs.scans.outcome import ScanOutcome
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanTarget
from jobs.service import Service

UNDER_WAY = Row.job_id.in_(select(JobView.id).where(IS_UNDER_WAY, JobView.kind == "scan"))


@dataclass(frozen=True, slots=True)
class StoredScan:
    job_id: str
    target: ScanTarget
    created_at: datetime
    announcer_id: str | None
    check_run_id: int | None
    scan_id: int | None
    patch_token: str | None
    private: bool

    @classmethod
    def of(cls, row: Any) -> "StoredScan":
        named = {field.name: getattr(row, field.name) for field in fields(cls) if field.name != "target"}
        return cls(target=ScanTarget.of(row), **named)

    def result(self, engine: Engine) -> ScanResult | None:
        return load_scan(engine, self.scan_id) if self.scan_id else None


def find(engine: Engine, *conditions: ColumnElement[bool], limit: int | None = None) -> list[StoredScan]:
    """Newest first. Only the App's own: no command or button may take up a scan from the dashboard."""
    query = select(Row).where(Row.url.is_(None), *conditions).order_by(Row.created_at.desc()).limit(limit)
    with engine.connect() as connection:
        return [StoredScan.of(row) for row in connection.execute(query)]


def newest(engine: Engine, *conditions: ColumnElement[bool]) -> StoredScan | None:
    return next(iter(find(engine, *conditions, limit=1)), None)


def of_pull(repository_id: int | None, pull_number: int | None) -> ColumnElement[bool]:
    """The scans of one pull request, or of the default branch, for every command."""
    return (Row.repository_id == repository_id) & (Row.pull_number == pull_number) & Row.branch.is_(None)


def of_command(name: str) -> ColumnElement[bool]:
    return func.coalesce(Row.command["name"].as_string(), "scan") == name


def of_branch(repository_id: int | None, pull_number: int | None) -> ColumnElement[bool]:
    """Those of `of_pull` that tried the linter's fixes. No others have a patch for `/fixhunt apply`."""
    return of_pull(repository_id, pull_number) & of_command("scan")


def change(engine: Engine, job_id: str, **values: object) -> None:
    with engine.begin() as connection:
        connection.execute(update(Row).filter_by(job_id=job_id).values(values))


def store(engine: Engine, job_id: str, result: ScanResult, url: str) -> None:
    """Leaves the job with one stored scan, wherever an earlier attempt was cut off."""
    source = f"{url}#{job_id}"
    scan_id = save_scan(engine, result, source=source)
    with engine.begin() as connection:
        connection.execute(update(Row).filter_by(job_id=job_id, scan_id=None).values(scan_id=scan_id))
        # Lists show and filter by the stored conclusion, which must be the command's.
        outcome = ScanOutcome.of(result, connection.scalar(select(Row.command).filter_by(job_id=job_id)))
        connection.execute(update(ScanRow).filter_by(id=scan_id).values(conclusion=outcome.conclusion.value))
        kept = connection.scalar(select(Row.scan_id).filter_by(job_id=job_id))
        connection.execute(delete(ScanRow).where(ScanRow.source == source, ScanRow.id != (kept or 0)))
    if kept != scan_id:
        raise SupersededError


def cancel_outdated(service: Service, head: Head, *conditions: ColumnElement[bool]) -> int:
    """Of the scans that match, those that `head` outdates."""
    if not head.is_open:
        return cancel(service, "The pull request was closed.", *conditions)
    why = f"A newer push, {head.sha[:7]}, replaced this commit."
    return cancel(service, why, Row.head_sha != head.sha, *conditions)


def cancel(service: Service, why: str, *conditions: ColumnElement[bool]) -> int:
    """The scans that match. One that has its result is left to publish it."""
    unfinished = select(Row.job_id).where(Row.scan_id.is_(None), *conditions)
    with service.database.begin() as connection:
        count = outbox.cancel(connection, Problem(why), JobView.id.in_(unfinished))
    if count:
        dispatch_all(service)
    return count
