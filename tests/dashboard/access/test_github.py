"""Signing in through the stand-in, and losing access there."""

import html
import re
from contextlib import ExitStack
from datetime import timedelta

import httpx
import pytest
from pydantic import SecretStr
from sqlalchemy import insert, select, update

from ghapp.dashboard.access import github_calls, sessions
from ghapp.dashboard.access.guard import RECHECK_AFTER, viewer_of
from jobs.columns import now
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.sign_ins import SessionRow
from tests.standin.registry import Installation

browser = httpx.Client(trust_env=False, verify=False)  # plain HTTP on loopback, and quick to make


@pytest.fixture
def theirs(github):
    first, second, _hidden = github.registry.add_names("example/One", "example/two", "example/hidden")
    first.permissions["mona"], second.permissions["mona"] = "write", "read"
    return first, second


def consent(client, page="/models"):
    """Returns where GitHub sends the browser back to."""
    offer = re.search(r'href="(/login/github[^"]*)"', client.get(page, follow_redirects=True).text)[1]
    return browser.get(client.get(html.unescape(offer)).location).headers["Location"]


def viewer(service, client):
    return viewer_of(service, sessions.find(service.database, client.get_cookie("fixhunt_session").value))


def wait(service, span=RECHECK_AFTER):
    with service.database.begin() as connection:
        connection.execute(update(SessionRow).values(checked_at=now() - span))


def test_a_link_survives_the_sign_in_and_no_token_is_kept_in_the_clear(github, service, anonymous, theirs):
    answer = anonymous.get(consent(anonymous, "/installations?q=a%26b%20%C3%A9&page=1"))
    assert answer.location == "/installations?q=a%26b%20%C3%A9&page=1"
    mona = viewer(service, anonymous)
    assert (mona.login, mona.is_operator) == ("mona", False)
    assert mona.repositories == {1: "example/One", 2: "example/two"}
    assert [mona.may_write(each) for each in (1, 2, 3, None)] == [True, False, False, False]
    assert [mona.sees(each) for each in (1, 2, 3, None)] == [True, True, False, False]
    with service.database.connect() as connection:
        assert "ghu_" not in repr(connection.execute(select(SessionRow)).all()) + str(answer.headers)


def test_long_lists_and_installations_that_give_nothing(github, service, anonymous):
    registry = github.registry
    for repository in (repositories := registry.add_names(*(f"example/r{n}" for n in range(205)))):
        repository.permissions["mona"] = "read"
    registry.installations |= {7: Installation("paused", suspended=True), 8: Installation("sso")}
    registry.rename(repositories[0], "paused/r", 7)
    registry.rename(repositories[1], "sso/r", 8)
    github.failures["/installations/8/"] = [403]
    anonymous.get(consent(anonymous))
    assert sorted(viewer(service, anonymous).repositories) == list(range(3, 206))


def test_the_callback_needs_this_browsers_state_and_code(app, anonymous, theirs):
    other = app.test_client()
    back = consent(anonymous)
    assert other.get(back).status_code == 403
    own_state = consent(other).partition("&")[2]
    assert other.get(back).status_code == 403
    assert "bad verification code" in other.get(f"{back.partition('&')[0]}&{own_state}").text
    assert other.get_cookie("fixhunt_session") is None
    back = consent(anonymous)
    assert [anonymous.get(back).status_code for _ in range(2)] == [303, 403]


def test_each_refusal_names_its_cause(github, anonymous, configure):
    def refusal():
        answer = anonymous.get(consent(anonymous))
        assert anonymous.get_cookie("fixhunt_session") is None
        return f"{answer.status_code} {answer.text}"

    assert re.match(r"(?s)403.*access to no repository", refusal())
    github.failures["access_token"] = [500]
    assert re.match(r"(?s)502.*did not complete the sign-in: the answer had status 500", refusal())
    configure(github={"client_secret": SecretStr("a wrong one")})
    assert re.match(r"(?s)403.*check GITHUB_CLIENT_ID", refusal())
    github.browsing = None
    assert re.match(r"(?s)403.*cancelled", refusal())
    configure(github={"client_id": None})
    assert "/login/github" not in anonymous.get("/").text
    assert anonymous.get("/login/github").status_code == 404


def test_a_sign_in_moves_to_the_public_address_once(anonymous, configure):
    configure(public_url="https://fixhunt.example")
    moved = anonymous.get("/login/github?next=/models").location
    assert moved == "https://fixhunt.example/login/github?next=%2Fmodels&moved=1"
    renamed_by_a_proxy = anonymous.get(moved.removeprefix("https://fixhunt.example"))
    assert "redirect_uri=https%3A%2F%2Ffixhunt.example%2Flogin%2Fcallback" in renamed_by_a_proxy.location


def test_lost_access_ends_at_the_next_check(github, service, anonymous, theirs):
    anonymous.get(consent(anonymous))
    theirs[0].permissions["mona"], theirs[1].permissions["mona"] = "read", "none"
    wait(service, RECHECK_AFTER - timedelta(seconds=30))
    assert len(viewer(service, anonymous).repositories) == 2
    wait(service)
    github.requests.clear()
    for _ in range(2):
        mona = viewer(service, anonymous)
        assert (list(mona.repositories), mona.writable) == ([1], frozenset())
    assert len(github.requests) == 2  # one check
    github.personal_tokens.clear()
    wait(service)
    assert [anonymous.get("/models").status_code for _ in range(2)] == [302, 302]


def test_while_github_cannot_say_nothing_is_shown_and_nobody_is_signed_out(
    github, service, anonymous, theirs, monkeypatch
):
    anonymous.get(consent(anonymous))
    wait(service)
    github.failures["/repositories"] = [502]
    refused = anonymous.get("/models")
    assert (refused.status_code, "<nav" in refused.text) == (503, True)
    monkeypatch.setattr(github_calls, "WAIT_SECONDS", 0)
    with ExitStack() as slow:
        for _ in range(github_calls.AT_ONCE):
            slow.enter_context(github_calls.turn_at_github())
        assert anonymous.get("/models").status_code == 503
    assert anonymous.get("/models").status_code == 200


def test_a_name_that_passed_to_another_repository_is_not_theirs(service, member):
    with service.database.begin() as connection:
        connection.execute(insert(InstallationRow).values(id=1, account="a"))
        rows = [
            {"id": 1, "full_name": "a/renamed"},
            {"id": 8, "full_name": "a/one"},
            {"id": 9, "full_name": "a/Two"},
        ]
        connection.execute(insert(RepositoryRow).values(installation_id=1), rows)
    mona = viewer(service, member(reads={1: "a/one", 2: "a/tWo", 3: "a/it's"}))
    assert mona.repositories == {1: "a/renamed", 3: "a/it's"}
    with service.database.connect() as connection:
        assert connection.scalars(
            select(RepositoryRow.id).where(mona.where_named(RepositoryRow.full_name))
        ).all() == [1]
