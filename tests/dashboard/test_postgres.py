"""The dashboard on a real PostgreSQL."""

import re

import pytest

from fixhunt.github.users import Grant
from fixhunt.settings import load_settings
from fixhunt.store import shipped
from ghapp.dashboard.access import sessions
from ghapp.web import create_app
from tests.dashboard.conftest import signed_in
from tests.dashboard.seeding import SHOP, seed
from tests.dashboard.test_leaks import PASSING, SEARCHES, lists
from tests.jobs.scans.conftest import desk  # noqa: F401
from tests.servers.postgres import postgres

# A job's id and a session's token, and the clock's times in a log or a chart.
RANDOM = re.compile(r"[0-9a-f]{32,64}|\d\d:\d\d(?::\d\d)?")


@pytest.fixture
def on_postgres(service, monkeypatch, tmp_path):
    """A second application, beside the one on SQLite."""
    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "no sweeps")
    with postgres() as url:
        monkeypatch.setenv("DATABASE_URL", url)
        app = create_app(load_settings())
        app.testing = True
        yield app
        app.extensions["service"].database.dispose()


def every_page(app):
    """As the operator and as a member see it, by a name that is the same in both databases."""
    database = app.extensions["service"].database
    seeded = seed(database)
    paths = {path: path for path in [*lists(app), *SEARCHES, *(f"/findings/{each}" for each in range(1, 5))]}
    for section, ids in [("scans", seeded.scans), ("jobs", seeded.tasks), ("errors", seeded.errors)]:
        paths |= {f"{section} {name}": f"/{section}/{key}" for name, key in ids.items()}
    secrets = {
        "operator": sessions.begin(database, "operator", None),
        "member": sessions.begin(database, "mona", "ghu_unused", [Grant(SHOP.id, SHOP.full_name, True)]),
    }
    pages = {}
    for who, secret in secrets.items():
        client = signed_in(app, secret)
        for name, path in paths.items():
            answer = client.get(path)
            pages[who, name] = answer.status_code, RANDOM.sub("", PASSING.sub("", answer.text))
    return pages


def test_it_shows_what_sqlite_shows_and_runs_a_job_from_its_form(app, on_postgres, desk):  # noqa: F811
    service = on_postgres.extensions["service"]
    assert (app.extensions["service"].database.name, service.database.name) == ("sqlite", "postgresql")
    expected, pages = every_page(app), every_page(on_postgres)
    assert {status for (who, _), (status, _) in pages.items() if who == "operator"} == {200}
    assert (pages["member", "scans guilty"][0], pages["member", "scans hostile"][0]) == (200, 404)
    for name, page in pages.items():
        assert page == expected[name], name

    operator = signed_in(on_postgres, sessions.begin(service.database, "operator", None))
    desk.service = service
    seeded_hunt = re.search(r"/jobs/[0-9a-f]{32}", operator.get("/jobs?state=waiting").text)[0]
    assert operator.post(f"{seeded_hunt}/cancel").status_code == 303
    job = operator.post("/scans/new", data={"url": desk.hosted.url}).location
    desk.work()
    assert "install the App on it" in operator.get(job).text
    event, name = desk.github.registry.installation_event("new_permissions_accepted")
    desk.send(name, event)
    operator.post(f"{job}/retry")
    desk.work()
    assert "No difference" in operator.get(job).text
