"""`fixhunt move-database`, on the SQLite database that the first release wrote."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

import psycopg
import pytest
import sqlalchemy as sa

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from jobs.moving import move_to_postgresql
from jobs.service import open_service_database
from tests.released.test_released import RELEASES, query, restore
from tests.servers.postgres import postgres
from tests.standin.service import FIXHUNT

NUMBERS = count()


@pytest.fixture(scope="module")
def server():
    with postgres() as url:
        yield url


@pytest.fixture
def settings(server, tmp_path):
    """For a new database, whose owner is no superuser and whose clock is not on UTC."""
    name = f"moved{next(NUMBERS)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN")
        connection.execute(f"CREATE DATABASE {name} OWNER {name}")
        connection.execute(f"ALTER DATABASE {name} SET timezone = 'Asia/Tokyo'")
    url = server.replace("fixhunt@/postgres", f"{name}@/{name}")
    return Settings(home=tmp_path / "año nuevo?", database_url=url)


@pytest.fixture
def file(settings):
    restore(RELEASES[0], None, settings.home)
    return settings.home / "fixhunt.db"


def target_of(settings):
    return sa.create_engine(settings.database_url.get_secret_value(), poolclass=sa.NullPool)


def change(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


def rows_of(database, names):
    def plain(value):
        if isinstance(value, datetime):
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        return value

    tables = [sa.Table(name, sa.MetaData(), autoload_with=database) for name in names]
    with database.connect() as connection:
        return {
            table.name: sorted(
                json.dumps({key: plain(value) for key, value in row.items()}, default=str, sort_keys=True)
                for row in connection.execute(table.select()).mappings()
            )
            for table in tables
        }


def test_every_value_arrives_and_the_file_stays_as_it_was(file, settings):
    stored = file.read_bytes()
    variables = {"FIXHUNT_HOME": str(settings.home), "DATABASE_URL": settings.database_url.get_secret_value()}

    said = subprocess.check_output([FIXHUNT, "move-database"], env=os.environ | variables, text=True)

    assert file.read_bytes() == stored
    source, target = open_service_database(Settings(home=settings.home)), target_of(settings)
    names = [name for name in sa.inspect(source).get_table_names() if not name.startswith("finding_words")]
    expected = rows_of(source, names)
    assert all(expected[name] for name in ("tasks", "findings", "error_groups", "counts_by_rule"))
    assert rows_of(target, names) == expected
    assert f"Copied {sum(map(len, expected.values())) - 2:,} rows" in said  # but for the two of versions
    unset = "SELECT count(*) FROM error_groups WHERE allowed IS NULL"
    assert query(target, unset) == query(source, unset) != [(0,)]


def test_new_rows_get_new_ids_and_are_counted(file, settings):
    change(file, "UPDATE sqlite_sequence SET seq = 9000 WHERE name = 'findings'")
    move_to_postgresql(file, settings)
    target = target_of(settings)
    counted = "SELECT sum(findings) FROM counts_by_cause"
    [(before,)] = query(target, counted)

    with target.begin() as connection:
        ids = {}
        for name in ("findings", "scans"):
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            row = connection.execute(table.select().limit(1)).one()._asdict()
            row = {key: value for key, value in row.items() if key not in ("id", "digest")}
            ids[name] = connection.scalar(table.insert().values(row).returning(table.c.id))

    assert ids["findings"] == 9001
    assert query(target, "SELECT max(id) FROM scans") == [(ids["scans"],)]
    assert query(target, counted) == [(before + 1,)]


def test_a_second_move_is_refused_and_a_nul_is_spelled_out(file, settings):
    change(file, "UPDATE scans SET source = 'a' || char(0) || 'b'")
    move_to_postgresql(file, settings)

    with pytest.raises(FixhuntError, match=r"already has data, in .*scans"):
        move_to_postgresql(file, settings)
    assert set(query(target_of(settings), "SELECT source FROM scans")) == {("a\\x00b",)}


def test_a_row_that_does_not_fit_moves_nothing(file, settings):
    change(file, "UPDATE task_logs SET task_id = 'gone' WHERE id = (SELECT max(id) FROM task_logs)")

    with pytest.raises(FixhuntError, match="Cannot copy the table task_logs"):
        move_to_postgresql(file, settings)
    assert query(target_of(settings), "SELECT id FROM tasks") == []


def test_a_file_that_is_in_use_or_no_database_is_refused(file, settings, tmp_path):
    running = open_service_database(Settings(home=settings.home))
    with pytest.raises(FixhuntError, match="is in use"):
        move_to_postgresql(file, settings)
    running.dispose()

    (tmp_path / "text").write_text("not a database, " * 20)
    change(tmp_path / "other", "CREATE TABLE pets (name)")
    for name, message in [
        ("text", "Cannot read"),
        ("other", "not a database of"),
        ("gone", "no database at"),
    ]:
        with pytest.raises(FixhuntError, match=message):
            move_to_postgresql(tmp_path / name, settings)
    with pytest.raises(FixhuntError, match="DATABASE_URL is not set"):
        move_to_postgresql(file, Settings())
    with pytest.raises(FixhuntError, match="no PostgreSQL database"):
        move_to_postgresql(file, Settings(database_url=f"sqlite:///{tmp_path}/new.db"))
