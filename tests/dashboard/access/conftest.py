"""One application and one stand-in for all of these tests, emptied after each."""

import pytest
from sqlalchemy import delete

from fixhunt.settings import load_settings
from fixhunt.store.ledger import LedgerRow
from ghapp.web import create_app
from jobs.queue.table import JobRow
from jobs.repositories import InstallationRow
from jobs.sign_ins import SessionRow, SignInLinkRow
from tests.standin import openapi
from tests.standin.github import GitHub
from tests.standin.registration import CLIENT_ID, CLIENT_SECRET
from tests.standin.registry import Registry


@pytest.fixture(scope="session")
def _pair(tmp_path_factory, dead_url):
    openapi.download()
    folder = tmp_path_factory.mktemp("access")
    with GitHub(folder / "github", openapi.violations) as github:
        variables = github.environment | {
            "FIXHUNT_HOME": str(folder / "home"),
            "REDIS_URL": dead_url.replace("http", "redis"),
            "GITHUB_CLIENT_ID": CLIENT_ID,
            "GITHUB_CLIENT_SECRET": CLIENT_SECRET,
        }
        with pytest.MonkeyPatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            app = create_app(load_settings())
        app.testing = True
        yield github, app


@pytest.fixture
def github(_pair, monkeypatch):
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", ())
    github = _pair[0]
    github.repositories, github.failures, github.requests = {}, {}, []
    github.registry, github.browsing = Registry(github), "mona"
    yield github
    assert github.violations == []


@pytest.fixture
def app(_pair, github):
    app = _pair[1]
    service = app.extensions["service"]
    yield app
    app.extensions["service"] = service
    with service.database.begin() as connection:
        for table in (SessionRow, SignInLinkRow, InstallationRow, LedgerRow, JobRow):
            connection.execute(delete(table))


@pytest.fixture
def service(app):
    return app.extensions["service"]


@pytest.fixture
def configure(app):
    """Changes the running application's settings. A dictionary changes a section."""

    def change(**values):
        service = app.extensions["service"]
        for name, value in values.items():
            if isinstance(value, dict):
                values[name] = getattr(service.settings, name).model_copy(update=value)
        settings = service.settings.model_copy(update=values)
        app.extensions["service"] = type(service)(settings, service.database, service.redis)

    return change
