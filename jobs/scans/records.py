"""What is known of each scan of a repository: reading and storing it, its patch's link, and cancelling it."""

import re
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Engine, delete, select, update

from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.heads import Head
from fixhunt.settings import Settings
from fixhunt.store.scans import ScanRow, load_scan, save_scan
from jobs.queue import outbox
from jobs.queue.attempt import SupersededError
from jobs.queue.dispatch import dispatch_all
from jobs.queue.view import IS_UNDER_WAY, JobView
from jobs.scans import records
from jobs.scans.table import RepositoryScanRow as Row
from jobs.service import Service


class ScanCommand(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Literal["scan"] = "scan"
    rules: tuple[str, ...] | None = None
    unsafe: bool = False
    everywhere: bool = False


UNDER_WAY = Row.task_id.in_(select(JobView.id).where(IS_UNDER_WAY, JobView.kind == "scan"))


@dataclass(frozen=True, slots=True)
class Target:
    """What a scan looks at, and how."""

    head_sha: str
    command: ScanCommand
    pull_number: int | None = None  # None for the default branch
    issue_number: int | None = None  # where a scan of the default branch was asked for
    automatic: bool = False

    @property
    def whole_repository(self) -> bool:
        return self.command.everywhere or self.pull_number is None

    @property
    def columns(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"command": self.command.model_dump(mode="json")}


@dataclass(frozen=True, slots=True)
class StoredScan:
    task_id: str
    target: Target
    created_at: datetime
    announcer_id: str | None
    check_run_id: int | None
    scan_id: int | None
    patch_token: str | None

    @classmethod
    def of(cls, row: Any) -> "StoredScan":
        command = ScanCommand.model_validate(row.command)
        target = Target(row.head_sha, command, row.pull_number, row.issue_number, row.automatic)
        named = {field.name: getattr(row, field.name) for field in fields(cls) if field.name != "target"}
        return cls(target=target, **named)

    def result(self, engine: Engine) -> ScanResult | None:
        return load_scan(engine, self.scan_id) if self.scan_id else None


def find(engine: Engine, *conditions: ColumnElement[bool], limit: int | None = None) -> list[StoredScan]:
    """Newest first. Only the App's own: no command or button may take up a scan from the dashboard."""
    query = select(Row).where(Row.url.is_(None), *conditions).order_by(Row.created_at.desc()).limit(limit)
    with engine.connect() as connection:
        return [StoredScan.of(row) for row in connection.execute(query)]


def newest(engine: Engine, *conditions: ColumnElement[bool]) -> StoredScan | None:
    return next(iter(find(engine, *conditions, limit=1)), None)


def of_branch(repository_id: int | None, pull_number: int | None) -> ColumnElement[bool]:
    """The scans of one pull request, or of the default branch."""
    return (Row.repository_id == repository_id) & (Row.pull_number == pull_number)


def change(engine: Engine, job_id: str, **values: object) -> None:
    with engine.begin() as connection:
        connection.execute(update(Row).filter_by(task_id=job_id).values(values))


def store(engine: Engine, job_id: str, result: ScanResult, url: str) -> None:
    """Leaves the job with one stored scan, wherever an earlier attempt was cut off."""
    source = f"{url}#{job_id}"
    scan_id = save_scan(engine, result, source=source)
    with engine.begin() as connection:
        connection.execute(update(Row).filter_by(task_id=job_id, scan_id=None).values(scan_id=scan_id))
        kept = connection.scalar(select(Row.scan_id).filter_by(task_id=job_id))
        connection.execute(delete(ScanRow).where(ScanRow.source == source, ScanRow.id != (kept or 0)))
    if kept != scan_id:
        raise SupersededError


def patch_url(settings: Settings, record: StoredScan) -> str | None:
    """None until the service knows its public URL."""
    if not (settings.public_url and record.patch_token):
        return None
    return f"{settings.public_url}/patches/{record.patch_token}.patch"


def patch_bytes(engine: Engine, token: str) -> bytes | None:
    if not re.fullmatch(r"[\w-]{1,64}", token, re.ASCII):
        return None
    record = records.newest(engine, Row.patch_token == token)
    result = record.result(engine) if record else None
    return result.safe_patch.encode(errors="surrogateescape") if result and result.safe_patch else None


def cancel_outdated(service: Service, head: Head, *conditions: ColumnElement[bool]) -> int:
    """Of the scans that match, those that `head` outdates. One that has its result is left to publish it."""
    outdated = select(Row.task_id).where(Row.scan_id.is_(None), *conditions)
    if head.is_open:
        outdated = outdated.where(Row.head_sha != head.sha)
        why = Problem(f"A newer push, {head.sha[:7]}, replaced this commit.")
    else:
        why = Problem("The pull request was closed.")
    with service.database.begin() as connection:
        count = outbox.cancel(connection, why, JobView.id.in_(outdated))
    if count:
        dispatch_all(service)
    return count
