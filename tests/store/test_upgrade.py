"""A database from before findings had summaries."""

import re
import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest
import sqlalchemy as sa

from fixhunt.domain.finding import Reproducer
from fixhunt.domain.result import Tool
from fixhunt.settings import Settings, load_settings
from fixhunt.store import summaries
from fixhunt.store.bank import bank_findings
from fixhunt.store.bank_rows import digest
from fixhunt.store.database import MIGRATIONS, migrate, open_database
from fixhunt.store.findings import FINDING as ADAPTER
from fixhunt.store.findings import FindingRow, columns
from fixhunt.store.scans import load_scan
from tests.conftest import CHECKOUT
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

        assert bank_findings(load_settings(), "own", with_private=True) == {"1": [hunted]}
        new = open_database(load_settings())
        assert load_scan(new, 1).findings == (FINDING,)
        with new.connect() as connection:
            assert connection.scalar(sa.text("SELECT sum(findings) FROM counts_by_cause")) == 2
            row = connection.execute(sa.select(FindingRow.__table__).filter_by(scan_id=None)).one()._asdict()
        new.dispose()
    derived = columns(Tool("own", "1"), hunted) | {"digest": digest("own", hunted)}
    assert all(row[name] == derived[name] for name in derived.keys() - {"evidence"})


TRIGGERS = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'trigger' OR name = 'finding_words'",
    "postgresql": "SELECT pg_get_triggerdef(oid) || pg_get_functiondef(tgfoid) FROM pg_trigger"
    " WHERE NOT tgisinternal UNION SELECT indexdef FROM pg_indexes WHERE indexname = 'finding_words'",
}


@pytest.mark.parametrize("server", [nullcontext, postgres], ids=["sqlite", "postgresql"])
def test_the_migrations_make_the_triggers_that_the_code_declares(server, tmp_path):
    def triggers(connection):
        return sorted(connection.exec_driver_sql(TRIGGERS[connection.dialect.name]).scalars())

    with server() as url:
        with sa.create_engine(url or "sqlite://", poolclass=sa.NullPool).connect() as connection:
            summaries.Base.metadata.create_all(connection)
            declared = triggers(connection)  # and never committed
        migrated = open_database(Settings(home=tmp_path, database_url=url))
        with migrated.connect() as connection:
            assert triggers(connection) == declared != []
        migrated.dispose()


def test_no_migration_imports_code_that_can_change():
    revisions = [*MIGRATIONS.glob("versions/*.py"), *(CHECKOUT / "jobs/migrations/versions").glob("*.py")]
    live = re.compile(r"(?m)^\s*(?:from|import) (?:fixhunt|jobs|ghapp)\b")
    assert [file.name for file in revisions if live.search(file.read_text())] == []
