"""What a release stored opens whole. Each folder here is named for the commit that wrote its databases.

They hold a finished scan, a running one whose worker is gone, a command that is yet to be read, a failed
hunt, an error in every stage with the jobs that are due for it, two tokens and a finding of the bank.
"""

import gzip
import hashlib
import json
import math
import re
import subprocess
from contextlib import nullcontext
from pathlib import Path

import httpx
import psycopg
import pytest
import sqlalchemy as sa

from fixhunt.settings import Settings
from fixhunt.store.findings import Audience
from jobs.service import open_service_database
from tests.released.scene import set_scene
from tests.servers.postgres import postgres
from tests.standin.fixtures import github  # noqa: F401
from tests.standin.service import FIXHUNT, RunningApp
from tests.standin.shapes import PREFIX

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/fixhunt.db.gz"))
DERIVED = re.compile(r".*_version|counts_by_.*|finding_words.*")
BANKED = "SELECT audience FROM findings WHERE found_here"
UNFINISHED = "SELECT id, kind FROM tasks WHERE state IN ('waiting', 'queued', 'running')"

CRASH = {"exception_class": "KeyError", "gem_name": "shop"}
# Further error groups, as copies of the stored one that is in repair. The first is how the release grouped
# an event without a fingerprint, by package and class; the others were stuck.
BY_CLASS = hashlib.sha256(b'["shop", "KeyError"]').hexdigest()[:32]
FURTHER = [
    (BY_CLASS, "issue-only", 5),
    ("refused", "unrouted", None),
    ("cancelled", "buffered", None),
    ("fixhunt.overflow", "buffered", None),
]
UNSTUCK = "SELECT 1 FROM error_groups WHERE fingerprint IN ('refused', 'cancelled') AND issue_number > 0"


def add_further_groups(database):
    table = sa.Table("error_groups", sa.MetaData(), autoload_with=database)
    with database.begin() as connection:
        stored = connection.execute(table.select().filter_by(stage="repairing")).one()._asdict()
        del stored["id"]
        for fingerprint, stage, issue in FURTHER:
            event = stored["event"] | {
                "fingerprint": fingerprint,
                "message": f"an error called {fingerprint}",
            }
            own = {"fingerprint": fingerprint, "stage": stage, "issue_number": issue, "event": event}
            unused = {"slot": None, "repair": sa.null(), "pending_since": None}
            connection.execute(
                table.insert().values(stored | own | unused | {"count": 3, "triaged_count": 3})
            )


def restore(release, url, home):
    """Gives the database's address for SQLAlchemy."""
    if url:
        with psycopg.connect(url) as connection:
            connection.execute(gzip.decompress((release / "postgresql.sql.gz").read_bytes()))
        return url
    home.mkdir(parents=True)
    (home / "fixhunt.db").write_bytes(gzip.decompress((release / "fixhunt.db.gz").read_bytes()))
    return f"sqlite:///{home}/fixhunt.db"


def query(database, statement):
    with database.connect() as connection:
        return connection.exec_driver_sql(statement).all()


def contents(database):
    """By table, each row's values, whatever their columns are called."""
    tables = [name for name in sa.inspect(database).get_table_names() if not DERIVED.fullmatch(name)]
    return {
        name: [set(map(repr, row)) for row in query(database, f"SELECT * FROM {name}")] for name in tables
    }


def replay(writes, github, hosted):  # noqa: F811
    """Gives the stand-in the check runs and comments that the release had made."""
    github.tokens["earlier"], github.expiries["earlier"] = {hosted.id}, math.inf
    with httpx.Client(headers={"Authorization": "token earlier"}, trust_env=False) as http:
        for method, path, body in writes:
            http.request(method, github.url + PREFIX + path, json=body).raise_for_status()


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
@pytest.mark.parametrize(("kind", "server"), [("sqlite", nullcontext), ("postgresql", postgres)])
def test_nothing_is_lost_and_the_unfinished_jobs_finish(release, kind, server, github, tmp_path, monkeypatch):  # noqa: F811
    stored = json.loads((release / f"{kind}.json").read_text())
    hosted = set_scene(github, monkeypatch)
    hosted.open_issue("KeyError: an error that is repairing")
    hosted.open_issue("KeyError: an error that goes by its class")
    replay(stored["writes"], github, hosted)
    with server() as url:
        variables = {"DATABASE_URL": url or "", "FIXHUNT_RETENTION_DAYS": "0"}
        app = RunningApp(tmp_path / "app", github.environment | variables)
        database = sa.create_engine(restore(release, url, app.home), poolclass=sa.NullPool)
        before, unfinished = contents(database), dict(query(database, UNFINISHED))
        assert sorted(unfinished.values()) == ["answer", "diagnose", "repair", "scan", "triage"]
        assert len(query(database, "SELECT DISTINCT stage FROM error_groups")) == 11

        add_further_groups(database)

        open_service_database(Settings(home=app.home, database_url=url)).dispose()

        # The one value that changes: what was found here becomes the operator's alone.
        assert query(database, BANKED) == [(Audience.OPERATOR,)]
        before["findings"] = [row - {repr(Audience.BANK.value)} for row in before["findings"]]
        after = contents(database)
        for table, rows in before.items():
            assert len(after[table]) == len(rows) + (len(FURTHER) if table == "error_groups" else 0), table
            assert all(any(row <= kept for kept in after[table]) for row in rows), table
        pages = [
            f"/{page}/{number}"
            for page, table in [
                ("jobs", "tasks"),
                ("scans", "scans"),
                ("errors", "error_groups"),
                ("findings", "findings"),
            ]
            for (number,) in query(database, f"SELECT id FROM {table}")
        ]
        with app:
            app.wait_for(lambda: unfinished.keys().isdisjoint(dict(query(database, UNFINISHED))))
            app.wait_for(lambda: [run.conclusion for run in hosted.check_runs] == ["failure"] * 3)
            link = subprocess.check_output([FIXHUNT, "login"], env=app.environment, text=True)
            app.http.get(link[link.index("/login") :].strip())
            answers = {page: app.http.get(page, follow_redirects=True) for page in pages}
            event = {"exception_class": "KeyError", "message": "new", "error_fingerprint": "new"}
            crashes = [
                CRASH | {"backtrace": [f'File "/srv/shop/billing/totals.py", line 50, in {function}']}
                for function in ("average_price", "average_price", "tax")
            ]
            posted = app.http.post(
                "/errors", json=[event, *crashes], headers={"Authorization": f"Bearer {stored['token']}"}
            )
            app.wait_for(lambda: len(query(database, UNSTUCK)) == 2)
        crashed = query(
            database,
            "SELECT count, issue_number FROM error_groups WHERE length(fingerprint) = 32 ORDER BY id",
        )
        states = dict(query(database, "SELECT id, state FROM tasks"))
        stages = dict(query(database, "SELECT fingerprint, stage FROM error_groups"))

    assert {states[job] for job in unfinished} == {"done"}
    assert not {stages[f"fp-{stage}"] for stage in ("diagnosing", "repairing")} & {"diagnosing", "repairing"}
    assert [
        page for page, answer in answers.items() if answer.status_code != 200 or answer.url.path == "/login"
    ] == []
    assert posted.status_code == 202
    assert list(map(tuple, crashed)) == [(5, 5), (1, None)]
    assert stages["fixhunt.overflow"] == "overflow"
