"""A repository on the stand-in, and an engine that answers with a prepared result."""

import pytest

from fixhunt.github.parts import Parts
from tests.jobs.scans.desk import Desk


@pytest.fixture
def desk(github, hosted, service, monkeypatch):
    desk = Desk(github, hosted, service)
    monkeypatch.setattr("jobs.scans.running.scan", desk.engine)
    monkeypatch.setattr("jobs.scans.running.sandbox_problem", lambda: None)
    monkeypatch.setattr(
        "jobs.scans.running.check_out_pull", lambda *_: None
    )  # slow; tests/e2e fetches for real
    monkeypatch.setattr("jobs.scans.running.fetch_parts", lambda *_, **__: Parts())
    return desk
