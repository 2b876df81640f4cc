import uuid

import pytest
from sqlalchemy import select

from ghapp.webhook.events import specs_in
from jobs import deliveries
from jobs.repositories import RepositoryRow
from tests.jobs.working import receive, work


class App:
    def __init__(self, service):
        self.service = service

    def receive(self, event):
        payload, name = event
        ids = [payload.get(part, {}).get("id") for part in ["installation", "repository"]]
        delivery = deliveries.Delivery(uuid.uuid4().hex, name, repr(payload).encode(), *ids)
        receive(self.service, delivery, specs_in(name, payload))

    def follow(self, *events):
        for event in events:
            self.receive(event)
        work(self.service)

    def rows(self, *columns):
        with self.service.database.connect() as connection:
            return sorted(
                tuple(row) if len(row) > 1 else row[0] for row in connection.execute(select(*columns))
            )

    @property
    def names(self):
        return self.rows(RepositoryRow.full_name)


@pytest.fixture
def app(service):
    return App(service)


@pytest.fixture
def registry(github):
    return github.registry


@pytest.fixture(autouse=True)
def _own_cache(request, tmp_path, monkeypatch):
    """Erasing repository 1 must not take the environment of another test's repository 1."""
    if request.path.name == "test_lists.py":
        monkeypatch.setenv("FIXHUNT_CACHE", str(tmp_path))
