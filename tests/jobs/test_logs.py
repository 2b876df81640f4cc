"""What reaches the log, and what is stored of a task's."""

import io
import json
import logging
import os
import subprocess
import sys
from urllib.parse import quote

import pytest
from sqlalchemy import delete, select

from fixhunt import vault
from fixhunt.github.auth import app_jwt
from fixhunt.github.repository import RepositoryRef
from fixhunt.settings import load_settings
from jobs.errors.offers import SettleSpec
from jobs.logs import secrets
from jobs.logs.output import formatter, process_fields
from jobs.queue import log as stored
from jobs.queue import outbox
from jobs.queue.log import JobLogRow
from jobs.queue.table import JobRow
from jobs.service import open_service_database
from tests.standin.service import wait_for

log = logging.getLogger("jobs.example")


@pytest.fixture(autouse=True)
def _no_secrets_of_other_tests(monkeypatch):
    monkeypatch.setattr(secrets, "_known", frozenset())


def written(write, *, terminal=False):
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(formatter(terminal=terminal))
    log.addHandler(handler)
    try:
        write()
    finally:
        log.removeHandler(handler)
    return handler.stream.getvalue()


def test_a_line_is_one_object_with_the_ids():
    with process_fields(job_id="j1", delivery_id="d1"):
        [line] = written(lambda: log.warning("Two\nlines at %d%%", 5)).splitlines()
    expected = {"event": "Two\nlines at 5%", "level": "warning", "job_id": "j1", "delivery_id": "d1"}
    assert json.loads(line).items() >= expected.items()
    assert "j1" not in written(lambda: log.warning("Afterwards"))


def test_a_terminal_gets_plain_text_that_cannot_steer_it():
    text = written(lambda: log.warning("Listening on http://127.0.0.1:8731 \x1b[2J"), terminal=True)
    assert text.endswith("[warning] Listening on http://127.0.0.1:8731 ?[2J\n")


@pytest.mark.parametrize("terminal", [False, True])
def test_no_secret_is_in_a_message_or_a_traceback(github, monkeypatch, terminal):
    password = "horse/battery staple"
    monkeypatch.setenv("REDIS_URL", f"redis://:{quote(password, '')}@queue.example/0")
    monkeypatch.setenv("PROVIDER_API_KEY", "plainwords")
    monkeypatch.setattr(vault, "revealed", {"out-of-the-vault"})
    secrets.hide_secrets_of(settings := load_settings())
    key_line = github.environment["GITHUB_PRIVATE_KEY"].splitlines()[3]
    configured = [
        password,
        quote(password, ""),
        "plainwords",
        "out-of-the-vault",
        github.webhook_secret,
        key_line,
    ]
    for secret in [*configured, app_jwt(settings.github), "ghs_" + "a1" * 18, "://me:unlisted@"]:

        def crash(secret=secret):
            try:
                raise ValueError(f"no answer from queue.example to {secret}")
            except ValueError:
                log.exception("Sent %s", secret)

        text = written(crash, terminal=terminal)
        assert secret not in text
        assert "ValueError: no answer from queue.example" in text


@pytest.fixture
def database():
    database = open_service_database(load_settings())
    yield database
    database.dispose()


@pytest.fixture
def task_id(database):
    with database.begin() as connection:
        return outbox.add(connection, SettleSpec(repository=RepositoryRef.named("acme/shop")))


def lines(database):
    with database.connect() as connection:
        return connection.execute(select(JobLogRow.level, JobLogRow.text).order_by(JobLogRow.id)).all()


def test_lines_are_stored_while_the_task_runs_even_from_inside_a_transaction(database, task_id):
    with stored.stored_log(database, task_id):
        with database.begin() as connection:
            outbox.add(connection, SettleSpec(repository=RepositoryRef.named("acme/shop")))
            log.warning("Got ghs_%s\0\ud800", "a1" * 18, exc_info=ValueError("/srv/private"))
        assert wait_for(lambda: lines(database)) == [("warning", "Got [secret]?")]
    log.warning("Of no task")
    assert len(lines(database)) == 1


def test_a_task_keeps_its_newest_lines_over_all_attempts(database, task_id, monkeypatch):
    monkeypatch.setattr(stored, "MAX_LINES", 3)
    for attempt in [["a", "b", "c", "d"], ["e", "f" * 5000]]:
        with stored.stored_log(database, task_id):
            for text in attempt:
                log.info(text)
    assert [text for _, text in lines(database)] == ["d", "e", "f" * 1999 + "…"]


def test_a_deleted_task_logs_without_harm(database, task_id):
    with stored.stored_log(database, task_id):
        with database.begin() as connection:
            connection.execute(delete(JobRow))
        log.info("Too late")
    assert lines(database) == []


def test_a_command_that_crashes_tells_no_secret():
    program = "import ghapp.main as m, jobs.service as s; s.migrate = lambda *_: int('plainwords'); m.main()"
    environment = os.environ | {"GITHUB_WEBHOOK_SECRET": "plainwords"}
    ended = subprocess.run(
        [sys.executable, "-c", program, "migrate"], env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, "plainwords" in ended.stdout + ended.stderr) == (2, False)
    assert json.loads(ended.stderr.splitlines()[0])["exception"].endswith("base 10: '[secret]'")
