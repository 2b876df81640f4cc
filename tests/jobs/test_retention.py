"""What is pruned, and what never is."""

import os
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import insert, select, update

from fixhunt.domain.result import ScanResult
from fixhunt.domain.spend import Role, Usage
from fixhunt.github.repository import RepositoryRef
from fixhunt.settings import Settings
from fixhunt.store.ledger import JobLedger, LedgerRow
from fixhunt.store.scans import FindingRow, ScanRow, save_scan
from jobs import retention
from jobs.columns import now
from jobs.deliveries import DeliveryRow
from jobs.errors.offers import SettleSpec
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, Stage
from jobs.queue import outbox
from jobs.queue.log import JobLogRow
from jobs.queue.table import JobRow
from jobs.scans.table import RepositoryScanRow
from jobs.service import Service, open_service_database
from tests.servers.postgres import postgres

OLD, RECENT = now() - timedelta(days=91), now() - timedelta(days=89)


@pytest.fixture(params=["sqlite", "postgresql"])
def service(request, tmp_path):
    """It needs no Redis."""
    with ExitStack() as stack:
        url = stack.enter_context(postgres()) if request.param == "postgresql" else None
        settings = Settings(home=tmp_path, cache=tmp_path, database_url=url)
        database = open_service_database(settings)
        stack.callback(database.dispose)
        yield Service(settings, database, None)


def add(service, row, **values):
    with service.database.begin() as connection:
        connection.execute(insert(row), values)


def add_task(service, key, finished_at):
    with service.database.begin() as connection:
        job_id = outbox.add(connection, SettleSpec(repository=RepositoryRef.named("acme/shop")), key=key)
        state = "done" if finished_at else "waiting"
        values = {"state": state, "created_at": OLD, "finished_at": finished_at}
        connection.execute(update(JobRow).filter_by(id=job_id).values(values))
    add(service, JobLogRow, job_id=job_id, at=OLD, level="info", text=key)
    return job_id


def add_scan(service, name, job_id, moment):
    scan_id = save_scan(service.database, ScanResult(), source=name)
    add(service, FindingRow, scan_id=scan_id, rule=name, kind="", evidence={})
    if job_id:
        add(service, RepositoryScanRow, job_id=job_id, scan_id=scan_id, full_name=name, created_at=moment)


def add_group(service, number, stage, moment=OLD, **values):
    counts = {"count": 1, "pending": 0, "first_seen": OLD, "last_seen": moment}
    identity = {"id": number, "repository": "acme/shop", "fingerprint": str(number)}
    add(service, ErrorGroupRow, event={}, stage=stage, **identity, **counts, **values)
    add(service, ErrorHourRow, group_id=number, hour=moment, count=1)


def left(service, column):
    with service.database.connect() as connection:
        return set(connection.scalars(select(column)))


def with_days(service, days):
    return replace(service, settings=service.settings.model_copy(update={"retention_days": days}))


def test_only_what_is_old_and_no_longer_needed_goes(service, monkeypatch, tmp_path):
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retention, "TURN_SECONDS", 600)
    moments = dict.fromkeys("abcde", OLD) | {"recent": RECENT, "redeliverable": now() - timedelta(days=3.1)}
    for name, moment in moments.items():
        add(service, DeliveryRow, id=name, received_at=moment, event="ping", body=b"")
    unfinished = add_task(service, "unfinished", None)
    for key, moment in {"old": OLD, "recent": RECENT, f"{unfinished} scan": OLD}.items():
        add_task(service, key, moment)
    for name, job_id, moment in [
        ("old", "1", OLD),
        ("recent", "2", RECENT),
        ("unfinished", unfinished, OLD),
        ("terminal", None, OLD),
    ]:
        add_scan(service, name, job_id, moment)
    add(service, RepositoryScanRow, job_id="3", full_name="never ran", created_at=OLD)
    add(service, FindingRow, rule="bank", kind="", evidence={})
    for job in ["task 1", "scan #1"]:
        JobLedger(lambda: service.database, job).enter(Role.MID, "model", Usage())
    with service.database.begin() as connection:
        connection.execute(update(LedgerRow).values(created_at=OLD))
        connection.execute(update(ScanRow).values(created_at=OLD))
    add_group(service, 1, Stage.TRANSIENT)
    add_group(service, 2, Stage.TRANSIENT, RECENT)
    add_group(service, 3, Stage.DECLINED, pull_number=7)
    add_group(service, 4, Stage.DUPLICATE, same_as=3)
    for name, moment in {"idle": OLD, "used": now()}.items():
        (folder := tmp_path / "environments" / name).mkdir(parents=True)
        os.utime(folder, (moment.timestamp(),) * 2)

    retention.prune(with_days(service, 0))
    assert left(service, DeliveryRow.id) == set(moments)

    retention.prune(service)
    assert left(service, DeliveryRow.id) == {"recent", "redeliverable"}
    kept = {"unfinished", "recent", f"{unfinished} scan"}
    assert left(service, JobRow.key) == left(service, JobLogRow.text) == kept
    assert left(service, RepositoryScanRow.full_name) == {"recent", "unfinished"}
    assert left(service, FindingRow.rule) == {"recent", "unfinished", "terminal", "bank"}
    assert left(service, LedgerRow.job) == {"scan #1"}
    assert (left(service, ErrorGroupRow.id), left(service, ErrorHourRow.group_id)) == ({2, 3, 4}, {2})

    retention.prune(with_days(service, 1))
    assert left(service, DeliveryRow.id) == {"redeliverable"}
    assert os.listdir(tmp_path / "environments") == ["used"]
