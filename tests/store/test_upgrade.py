"""A database from before findings had summaries."""

import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest
import sqlalchemy as sa

from fixhunt.domain.finding import Reproducer
from fixhunt.settings import load_settings
from fixhunt.store.database import MIGRATIONS, migrate, open_database
from fixhunt.store.findings import FINDING as ADAPTER
from fixhunt.store.known import bank_findings
from fixhunt.store.scans import load_scan
from tests.report.samples import FINDING
from tests.servers.postgres import postgres


@pytest.mark.parametrize("server", [nullcontext, postgres], ids=["sqlite", "postgresql"])
def test_the_bank_and_the_scans_keep_their_findings(server, tmp_path, fixhunt_home, monkeypatch):
    shutil.copytree(MIGRATIONS, tmp_path / "old", ignore=shutil.ignore_patterns("000[3-9]*", "00[1-9]*"))
    hunted = replace(FINDING, reproducer=Reproducer("a.py", "print(1)", "print(2)", "Python"))
    with server() as url:
        monkeypatch.setenv("DATABASE_URL", url or "")
        old = sa.create_engine(url or f"sqlite:///{fixhunt_home}/fixhunt.db")
        migrate(old, tmp_path / "old", "alembic_version")
        with old.begin() as connection:
            connection.exec_driver_sql("INSERT INTO scans VALUES (1, '2030-01-02', '', '', '', '', '{}')")
            findings = sa.Table("findings", sa.MetaData(), autoload_with=connection)
            for scan_id, finding in [(1, FINDING), (None, hunted), (None, hunted)]:
                row = {"scan_id": scan_id, "tool": "own", "release": "1", "rule": "A", "kind": ""}
                connection.execute(findings.insert(), row | {"evidence": ADAPTER.dump_python(finding)})
        old.dispose()

        assert bank_findings(load_settings(), "own") == {"1": [hunted]}
        new = open_database(load_settings())
        assert load_scan(new, 1).findings == (FINDING,)
        with new.connect() as connection:
            assert connection.scalar(sa.text("SELECT sum(findings) FROM counts_by_cause")) == 2
        new.dispose()
