"""A service with a real Redis, and no GitHub."""

import pytest

from fixhunt.settings import load_settings
from jobs.service import Service
from tests.servers.fixtures import rabbitmq_url, topic  # noqa: F401


@pytest.fixture
def service(empty_redis, migrated, monkeypatch):
    monkeypatch.setenv("FIXHUNT_GITHUB_ORG", "Acme")
    service = Service.open(load_settings())
    with service.redis:
        yield service
    service.database.dispose()
