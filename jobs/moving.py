"""Copies a SQLite database into an empty PostgreSQL one, whole or not at all."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.sql import SQL, Identifier
from sqlalchemy import MetaData, Table

from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store import FILE_NAME
from fixhunt.store.database import describe, sole_writer
from jobs.service import open_service_database

Target = psycopg.Connection[Any]


def move_to_postgresql(file: Path, settings: Settings) -> dict[str, int]:
    """Copy `file` to DATABASE_URL, and return how many rows each table got. The file keeps its data."""
    if not settings.database_url:
        raise FixhuntError("DATABASE_URL is not set.", "Set it to the PostgreSQL database to move into.")
    with _current_copy(file) as source:
        database = open_service_database(settings)
        try:
            with sole_writer(database) as session:
                target = session.connection().connection.driver_connection
                if not isinstance(target, psycopg.Connection):
                    raise FixhuntError(
                        f"{describe(database)} is no PostgreSQL database.",
                        "Write DATABASE_URL as postgresql://USER:PASSWORD@HOST/NAME.",
                    )
                schema = MetaData()
                schema.reflect(session.connection())
                return _copy_all(_shared_tables(schema, source), source, target)
        finally:
            database.dispose()


@contextmanager
def _current_copy(file: Path) -> Iterator[sqlite3.Connection]:
    """A copy with today's tables, so that the file itself still opens in the release that wrote it."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, FILE_NAME)
        with _held_alone(file) as original:
            with closing(sqlite3.connect(copy)) as backup:
                original.backup(backup)
            open_service_database(Settings(home=Path(folder))).dispose()
            with closing(sqlite3.connect(copy)) as source:
                yield source


@contextmanager
def _held_alone(file: Path) -> Iterator[sqlite3.Connection]:
    """What a running service wrote after the copy would be left behind, so none may have the file open."""
    if not file.is_file():
        raise FixhuntError(f"There is no database at {file}.", f"Name the {FILE_NAME} to move.")
    try:
        with closing(sqlite3.connect(file, timeout=1)) as original:
            original.execute("PRAGMA locking_mode = EXCLUSIVE")
            original.execute("BEGIN EXCLUSIVE")
            original.commit()  # in this mode, the lock stays
            if "alembic_version" not in _table_names(original):
                raise FixhuntError(f"{file} is not a database of fixhunt.")
            yield original
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise FixhuntError(f"{file} is in use.", "Stop the service, and run this again.") from error
        raise FixhuntError(f"Cannot read {file}: {error}.") from error


def _table_names(source: sqlite3.Connection) -> set[str]:
    return {name for (name,) in source.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _shared_tables(schema: MetaData, source: sqlite3.Connection) -> list[Table]:
    """Parents first. Each database has its own index of words, and its own record of migrations."""
    names = _table_names(source) - {"alembic_version", "service_version"}
    return [table for table in schema.sorted_tables if table.name in names]


def _copy_all(tables: list[Table], source: sqlite3.Connection, target: Target) -> dict[str, int]:
    target.execute("SET LOCAL TIME ZONE 'UTC'")  # SQLite's times have no zone
    target.execute("DELETE FROM catching_up")  # its one row comes from a migration
    filled = [table.name for table in tables if _has_rows(table, target)]
    if filled:
        raise FixhuntError(
            f"The PostgreSQL database already has data, in {', '.join(filled)}.",
            "Move into a new database, before the service first starts on it.",
        )
    counts = {}
    for table in tables:
        try:
            counts[table.name] = _copy(table, source, target)
        except psycopg.Error as error:
            reason = error.diag.message_primary or type(error).__name__  # its full text would quote the row
            raise FixhuntError(
                f"Cannot copy the table {table.name}: {reason}.", "Nothing was moved."
            ) from None
    return counts


def _has_rows(table: Table, target: Target) -> bool:
    return bool(target.execute(SQL("SELECT 1 FROM {} LIMIT 1").format(Identifier(table.name))).fetchone())


def _copy(table: Table, source: sqlite3.Connection, target: Target) -> int:
    name = Identifier(table.name)
    columns = SQL(", ").join(Identifier(column.name) for column in table.columns)
    rows = source.execute(SQL("SELECT {} FROM {}").format(columns, name).as_string())
    # What the triggers would derive is copied too.
    target.execute(SQL("ALTER TABLE {} DISABLE TRIGGER USER").format(name))
    cursor = target.cursor()
    with cursor.copy(SQL("COPY {} ({}) FROM STDIN").format(name, columns)) as copy:
        for row in rows:
            copy.write_row([_without_nul(value) for value in row])
    target.execute(SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(name))
    _continue_ids(table, source, target)
    return cursor.rowcount


def _without_nul(value: object) -> object:
    """PostgreSQL's text can't hold that character, so it is spelled out."""
    return value.replace("\0", "\\x00") if isinstance(value, str) else value


def _continue_ids(table: Table, source: sqlite3.Connection, target: Target) -> None:
    """New rows get ids past the deleted ones too, so that no old link leads to another row."""
    key = table.autoincrement_column
    if key is None:
        return
    ever_used = source.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [table.name]).fetchone()
    restart = SQL("SELECT setval(pg_get_serial_sequence(%s, %s), greatest(max({}), %s) + 1, false) FROM {}")
    target.execute(
        restart.format(Identifier(key.name), Identifier(table.name)),
        [table.name, key.name, ever_used[0] if ever_used else 0],
    )
