"""A repository whose errors the service repairs, with the engine's verdict given by the test."""

import pytest

from tests.jobs.repair.desk import Desk
from tests.servers.fixtures import rabbitmq_url, topic  # noqa: F401
from tests.standin.model import ModelServer


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr("fixhunt.llm.models.RETRY_PAUSES", (0, 0))
    with ModelServer({"clusters": []}) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def desk(github, hosted, model, service, monkeypatch):
    desk = Desk(github, hosted, service, monkeypatch)
    monkeypatch.setattr("fixhunt.repair.pipeline.repair", desk.engine)
    return desk
