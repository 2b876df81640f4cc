"""Fixtures for every test that talks to the stand-in."""

import functools

import pytest
from sqlalchemy import event

from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.settings import load_settings
from fixhunt.store import FILE_NAME
from jobs.logs.secrets import hide_secrets_of
from jobs.service import Service, connect_redis, open_service_database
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


@functools.cache
def _database():
    """One engine for all tests, since a new one compiles every statement anew. Its file is the home's."""
    database = open_service_database(load_settings())
    database.dispose()

    @event.listens_for(database, "do_connect")
    def open_the_homes_file(_dialect, _record, arguments, _options):
        arguments[0] = database.url.database

    return database


@pytest.fixture
def service(github, migrated, empty_redis, fixhunt_home):
    settings, database = load_settings(), _database()
    database.url = database.url.set(database=str(fixhunt_home / FILE_NAME))
    hide_secrets_of(settings)
    with connect_redis(settings) as redis:
        yield Service(settings, database, redis)
    database.dispose()
