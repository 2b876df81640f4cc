"""Fetching from a host that the App has no token for."""

import os
import threading

import flask
import pytest
from werkzeug.serving import make_server

from fixhunt.errors import FixhuntError
from fixhunt.settings import GitHubSettings, Settings
from jobs.scans.fetch import fetch
from jobs.scans.url_scan import UrlScanSpec
from tests.standin.git_http import git_answer
from tests.standin.repository import Repository


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Serves one repository to anybody, as octo/open.git. It redirects `moved`, and locks `locked`."""
    app, seen = flask.Flask(__name__), []
    hosted = Repository(tmp_path_factory.mktemp("host"), "", 1, "octo/open", {"a.py": ""})
    hosted.commit({".github/fixhunt.yml": "run: make\n"})
    hosted.open_pull_request({"large": os.urandom(1_100_000)}, branch="large")
    hosted.open_pull_request({"b.py": ""}, branch="fix/b")

    @app.route("/octo/<name>.git/<path:action>", methods=["GET", "POST"])
    def serve(name, action):
        request = flask.request
        seen.append((name, request.headers.get("Authorization")))
        if name == "moved":
            return flask.redirect(request.full_path.replace("moved", "open"), 301)
        if name == "locked" and not request.authorization:
            return "", 401, {"WWW-Authenticate": 'Basic realm="git"'}
        return git_answer(hosted, "git-upload-pack", is_greeting=action == "info/refs")

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    server.url, server.seen, server.hosted = f"http://127.0.0.1:{server.port}", seen, hosted
    yield server
    server.shutdown()


@pytest.fixture
def fetched(host, tmp_path):
    def fetch_it(name, *, is_github=False, **fields):
        github = GitHubSettings(max_repository_mb=1, **({"server_url": host.url} if is_github else {}))
        order = UrlScanSpec(url=f"{host.url}/octo/{name}", name=name, **fields)
        return fetch(Settings(allowed_hosts=[host.url], github=github), order, tmp_path / "clone")

    host.seen.clear()
    return fetch_it


def test_one_commit_is_fetched_and_only_github_vouches_that_it_is_public(host, fetched, tmp_path):
    got = fetched("open", is_github=True)
    assert (got.sha, got.config, got.private) == (host.hosted.tip("main"), "run: make\n", False)
    assert (tmp_path / "clone/.git/shallow").read_text().strip() == got.sha


def test_the_branch_is_found_in_a_pages_address(fetched, tmp_path):
    got = fetched("open", tree="fix/b/folder")
    assert (got.branch, got.private, (tmp_path / "clone/b.py").exists()) == ("fix/b", True, True)


@pytest.mark.parametrize(("branch", "cause"), [("large", "too large"), ("Main", "has no branch Main")])
def test_a_branch_that_cannot_be_had_says_why(fetched, branch, cause):
    with pytest.raises(FixhuntError, match=cause):
        fetched("open.git", branch=branch)


def test_no_redirect_is_followed(host, fetched):
    with pytest.raises(FixhuntError) as refusal:
        fetched("moved.git")
    assert "redirects" in refusal.value.remedy
    assert {name for name, _ in host.seen} == {"moved"}


def test_the_operators_own_credentials_are_not_sent(host, fetched, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password made-up\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(FixhuntError) as refusal:
        fetched("locked.git")
    assert "install the App" in refusal.value.remedy
    assert set(host.seen) == {("locked", None)}
