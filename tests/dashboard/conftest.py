"""Browsers for the dashboard's tests: Flask test clients over one application, already signed in."""

from collections.abc import Mapping
from unittest.mock import patch

import pytest

from fixhunt.github.users import Grant
from ghapp.dashboard.access import sessions
from ghapp.dashboard.access.sessions import SESSION
from ghapp.web import create_app
from tests.standin.fixtures import github, hosted, service  # noqa: F401


def signed_in(app, secret):
    """It sends the CSRF token with every request. For a real browser, the cookie is `client.secret`."""
    client = app.test_client()
    client.set_cookie(SESSION.name, secret)
    client.environ_base["HTTP_X_CSRF_TOKEN"] = sessions.csrf_token(secret)
    client.secret = secret
    return client


def _names(repositories):
    if isinstance(repositories, Mapping):
        return dict(repositories)
    return {
        getattr(each, "id", each): getattr(each, "full_name", f"unlisted/{each}") for each in repositories
    }


@pytest.fixture
def app(service):  # noqa: F811
    with patch("jobs.service.open_service_database", return_value=service.database):  # with its statements
        app = create_app(service.settings)
    app.testing = True  # a crash fails the test with its traceback
    return app


@pytest.fixture
def anonymous(app):
    return app.test_client()


@pytest.fixture
def operator(app):
    return signed_in(app, sessions.begin(app.extensions["service"].database, "operator", None))


@pytest.fixture
def member(app):
    """`reads` and `writes`: lists of ids or of things with `id` and `full_name`, or names by id.

    A name in the table of repositories wins. Who writes also reads.
    """

    def sign_in(reads=(), writes=(), login="mona"):
        writable = _names(writes)
        grants = [Grant(key, name, key in writable) for key, name in (_names(reads) | writable).items()]
        return signed_in(app, sessions.begin(app.extensions["service"].database, login, "ghu_unused", grants))

    return sign_in
