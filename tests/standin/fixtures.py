"""Fixtures for every test that talks to the stand-in."""

import pytest

from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.settings import load_settings
from jobs.service import Service
from tests.standin import openapi
from tests.standin.github import GitHub


@pytest.fixture
def github(tmp_path, monkeypatch):
    """The stand-in, with this process as its App. A request that GitHub would refuse fails the test."""
    openapi.download()
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", (0, 0))
    with GitHub(tmp_path / "github", openapi.violations) as github:
        for name, value in github.environment.items():
            monkeypatch.setenv(name, value)
        yield github
    assert github.violations == []


@pytest.fixture
def hosted(github):
    return github.create_repository({"README.md": "A project.\n"})


@pytest.fixture
def repository(github, hosted):
    """The App's view of `hosted`."""
    ref = RepositoryRef(github.installation_id, hosted.id, hosted.full_name)
    with open_repository(load_settings().github, ref) as repository:
        yield repository


@pytest.fixture
def service(github, migrated, empty_redis):
    service = Service.open(load_settings())
    with service.redis:
        yield service
    service.database.dispose()
