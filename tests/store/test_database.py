import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from fixhunt.errors import FixhuntError
from fixhunt.settings import load_settings
from fixhunt.store.database import Base, migrate, open_database
from fixhunt.store.scans import FindingRow, ScanRow

OPEN = """
import sys
from fixhunt.settings import load_settings
from fixhunt.store.database import open_database
print("ready", flush=True)
sys.stdin.read()
open_database(load_settings())
print("alembic" in sys.modules)
"""


def add_revision(folder, number, body):
    (folder / "versions").mkdir(parents=True, exist_ok=True)
    previous = f"{number - 1:04}" if number > 1 else None
    (folder / "versions" / f"{number:04}_step.py").write_text(
        f"from alembic import op\nrevision = '{number:04}'\ndown_revision = {previous!r}\n"
        f"def upgrade():\n    {body}\n"
    )


def test_sqlite_is_in_wal_mode_in_a_private_home(tmp_path, monkeypatch):
    home = tmp_path / "a b?é%20"
    monkeypatch.setenv("FIXHUNT_HOME", str(home))
    with open_database(load_settings()).connect() as connection:
        assert connection.scalar(text("PRAGMA journal_mode")) == "wal"
    assert (home / "fixhunt.db").is_file()
    assert home.stat().st_mode & 0o077 == 0


def test_the_migrations_build_the_tables_that_the_code_declares():
    def ours(item, name, kind, *_):
        return kind != "table" or name in {ScanRow.__tablename__, FindingRow.__tablename__}

    with open_database(load_settings()).connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": ours})
        assert compare_metadata(context, Base.metadata) == []


def test_several_processes_may_start_at_once_and_a_later_one_skips_alembic():
    command = [sys.executable, "-c", OPEN]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    starters = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for starter in starters:
        starter.stdout.readline()
    for starter in starters:
        starter.stdin.close()
    assert [starter.wait(60) for starter in starters] == [0, 0, 0]
    assert subprocess.check_output(command, input="", text=True).split() == ["ready", "False"]


def test_a_second_history_is_kept_apart_and_moves_on(tmp_path):
    engine, folder = open_database(load_settings()), tmp_path / "100% ours"
    add_revision(folder, 1, "op.execute('CREATE TABLE first (id INTEGER)')")
    migrate(engine, folder, "other_version")
    add_revision(folder, 2, "op.execute('CREATE TABLE second (id INTEGER)')")
    migrate(engine, folder, "other_version")
    assert {"first", "second", "scans"} <= set(inspect(engine).get_table_names())


def test_a_migration_that_fails_halfway_leaves_nothing(tmp_path):
    engine = open_database(load_settings())
    add_revision(tmp_path, 1, "op.execute('CREATE TABLE half (id INTEGER)'); op.execute('NONSENSE')")
    with pytest.raises(FixhuntError, match="syntax error"):
        migrate(engine, tmp_path, "other_version")
    assert "half" not in inspect(engine).get_table_names()


def test_a_database_from_a_newer_release_is_refused():
    with open_database(load_settings()).begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FixhuntError, match="9999"):
        open_database(load_settings())


def test_a_file_that_is_no_database_is_named(fixhunt_home):
    (fixhunt_home / "fixhunt.db").write_text("not a database" * 20)
    with pytest.raises(FixhuntError, match=r"fixhunt\.db: file is not a database"):
        open_database(load_settings())


@pytest.mark.parametrize("url", ["hunter2", "nosuch://me:hunter2@localhost/x", "postgres://me:hunter2@a:b/x"])
def test_a_bad_url_is_refused_without_its_password(monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(FixhuntError, match="DATABASE_URL") as raised:
        open_database(load_settings())
    assert "hunter2" not in str(raised.value)
