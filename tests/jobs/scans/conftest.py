"""A repository on the stand-in, and an engine that answers with a prepared result."""

import pytest

from fixhunt.github.checkout import check_out_pull
from fixhunt.github.parts import Parts, fetch_parts
from tests.jobs.scans.desk import Desk


@pytest.fixture
def desk(github, hosted, service, monkeypatch):
    desk = Desk(github, hosted, service)
    monkeypatch.setattr("jobs.scans.running.scan", desk.engine)
    monkeypatch.setattr("jobs.scans.running.adopt", desk.engine)
    monkeypatch.setattr("jobs.scans.running.sandbox_problem", lambda _: None)
    # Fetching is slow, and tests/e2e does it for real.
    monkeypatch.setattr("jobs.scans.running.check_out_pull", lambda *_: None)
    monkeypatch.setattr("jobs.scans.running.fetch_parts", lambda *_, **__: Parts())
    return desk


@pytest.fixture
def fetching_desk(desk, monkeypatch):
    """With real checkouts, for what compares a commit with its base."""
    monkeypatch.setattr("jobs.scans.running.check_out_pull", check_out_pull)
    monkeypatch.setattr("jobs.scans.running.fetch_parts", fetch_parts)
    return desk
