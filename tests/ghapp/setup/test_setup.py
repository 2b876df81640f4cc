import html
import json
import re
import stat
from urllib.parse import urlsplit

import httpx
import pytest

from fixhunt.errors import FixhuntError
from fixhunt.github.manifest import read_manifest
from fixhunt.settings import REGISTRATION_FILE, load_settings
from ghapp.setup.choices import Addresses, read_choices
from ghapp.setup.token import offer_setup
from ghapp.web import create_app
from tests.standin.registration import CLIENT_ID, CLIENT_SECRET

PUBLIC = "https://fixhunt.example.com"


@pytest.fixture
def bare(github, migrated, monkeypatch, dead_url):
    """No credentials and no addresses. The page needs no queue."""
    for name in github.environment:
        monkeypatch.delenv(name)
    monkeypatch.setenv("REDIS_URL", dead_url.replace("http", "redis"))


@pytest.fixture
def page(bare, capsys):
    settings = load_settings()
    with offer_setup(settings, "http://127.0.0.1:8731"):
        client = create_app(settings).test_client()
        client.token = re.search(r"/setup\?token=(\w+)", capsys.readouterr().err)[1]
        yield client


def register(page, github, headers=None, **fields):
    """Fill in the form and confirm on GitHub. Returns where GitHub sends the browser."""
    form = {"token": page.token, "public_url": PUBLIC, "server_url": github.url, **fields}
    answer = page.post("/setup", data=form, headers=headers)
    assert f"form-action 'self' {github.url} " in answer.headers["Content-Security-Policy"]
    text = answer.text
    assert "outside collaborators" in text
    action, manifest = (html.unescape(re.search(f'{name}="(.*?)"', text)[1]) for name in ["action", "value"])
    return httpx.post(action, data={"manifest": manifest}, trust_env=False).headers["location"]


def come_back(page, url):
    return page.get("/setup/callback", query_string=urlsplit(url).query)


@pytest.mark.parametrize("owner", [None, "acme"])
def test_it_registers_the_app_uses_it_at_once_and_switches_off(page, github, fixhunt_home, owner):
    ping = dict(zip(["data", "headers"], github.delivery({}, "ping"), strict=True))
    assert page.post("/webhook", **ping).status_code == 401

    back = register(page, github, organization=owner or "")
    done = come_back(page, back)

    assert back.startswith(f"{PUBLIC}/setup/callback?")
    assert page.token not in back
    assert f'href="{github.url}/github-apps/{github.slug}/installations/new"' in done.text
    assert not any(secret in done.text for secret in ["PRIVATE KEY", github.webhook_secret, CLIENT_SECRET])
    manifest = github.registry.registered
    assert manifest["owner"] == owner
    assert manifest["default_permissions"] == read_manifest().default_permissions
    assert manifest["hook_attributes"]["url"] == f"{PUBLIC}/webhook"
    assert manifest["callback_urls"] == [f"{PUBLIC}/login/callback"]
    assert stat.S_IMODE((fixhunt_home / REGISTRATION_FILE).stat().st_mode) == 0o600
    settings = load_settings()
    assert (settings.public_url, settings.github.api_url) == (PUBLIC, github.environment["GITHUB_API_URL"])
    assert (settings.github.client_id, settings.github.client_secret.get_secret_value()) == (
        CLIENT_ID,
        CLIENT_SECRET,
    )
    assert page.post("/webhook", **ping).status_code == 202
    assert page.get(f"/setup?token={page.token}").status_code == 404
    assert "outside collaborators" in done.text

    reloaded, restarted = come_back(page, back), come_back(create_app(settings).test_client(), back)
    assert (reloaded.status_code, reloaded.text, restarted.text) == (200, done.text, done.text)
    assert come_back(page, back.replace("state=", "state=é")).status_code == 404
    assert sum("conversions" in line for line in github.requests) == 1


def test_only_the_token_opens_the_page_however_local_the_client_looks(page):
    for given in ["", "0" * 32, "é"]:
        answers = (
            page.get("/setup", query_string={"token": given}),
            page.post("/setup", data={"token": given}),
        )
        assert [answer.status_code for answer in answers] == [403, 403]
        assert not any(page.token in answer.text for answer in [*answers, page.get("/")])
    form = page.get("/setup", query_string={"token": f" {page.token.upper()}\n"})
    assert form.status_code == 200
    assert not re.search(r"<script|<style|style=", form.text)


def test_a_callback_needs_its_state_and_survives_an_outage(page, github):
    back = register(page, github, headers={"Origin": "http://127.0.0.1:8731"})
    assert back.startswith("http://127.0.0.1:8731/setup/callback?")
    for changed in [back.partition("&state")[0], back.replace("state=", "state=e"), back + "é"]:
        assert come_back(page, changed).status_code == 403
    assert not any("conversions" in line for line in github.requests)
    assert "does not know this code" in come_back(page, back.replace("code=", "code=0")).text
    github.failures["conversions"] = [502]
    assert "Reload this page" in come_back(page, back).text
    assert come_back(page, back).status_code == 200


def test_a_refused_form_explains_and_keeps_what_was_typed_as_text(page):
    answer = page.post("/setup", data={"token": page.token, "public_url": "localhost:8731", "name": '"><b>'})
    assert answer.status_code == 400
    assert "<code>cloudflared tunnel" in answer.text
    assert 'value="&#34;&gt;&lt;b&gt;"' in answer.text


@pytest.mark.usefixtures("bare")
def test_addresses_are_read_as_people_type_them():
    def site(public_url, server_url=""):
        return read_choices(load_settings(), {"public_url": public_url, "server_url": server_url}).site

    for typed in [" Fixhunt.Example.com/ ", f"{PUBLIC}/webhook", "HTTPS://fixhunt.example.com:443"]:
        assert site(typed, "github.com/acme") == Addresses(
            PUBLIC, "https://github.com", "https://api.github.com"
        )
    assert site("http://10.1.2.3", "git.corp/api/v3/").api_url == "https://git.corp/api/v3"
    assert site(PUBLIC, "acme.ghe.com").api_url == "https://api.acme.ghe.com"
    for local in [
        "http://127.0.0.1:8731",
        "http://[::1]",
        "http://0.0.0.0",
        "app.LOCALHOST",
        "10.1.2.3",
        "laptop",
    ]:
        with pytest.raises(FixhuntError, match="GitHub cannot reach"):
            site(local)
    for bad in [
        "",
        "ftp://a.example",
        "https://u:p@a.example",
        "a b.example",
        "https://a.example:x",
        "http://[",
    ]:
        with pytest.raises(FixhuntError, match="not a web address"):
            site(bad)
    for below in [f"{PUBLIC}/fixhunt", "example.com/tools/fixhunt/", f"{PUBLIC}/fixhunt/webhook"]:
        with pytest.raises(FixhuntError, match="has a path"):
            site(below)
    with pytest.raises(FixhuntError, match="has a path") as refusal:
        read_choices(load_settings().model_copy(update={"public_url": f"{PUBLIC}/fixhunt"}), {})
    assert "FIXHUNT_PUBLIC_URL" in refusal.value.remedy
    for typed in ["acme", "@acme ", "https://github.com/orgs/acme/"]:
        assert (
            read_choices(load_settings(), {"public_url": PUBLIC, "organization": typed}).organization
            == "acme"
        )
    with pytest.raises(FixhuntError, match="login"):
        read_choices(load_settings(), {"public_url": PUBLIC, "organization": "acme/../x"})


@pytest.mark.usefixtures("bare")
@pytest.mark.parametrize(("variable", "offered"), [("GITHUB_TOKEN", True), ("GITHUB_APP_ID", False)])
def test_the_page_is_offered_unless_a_credential_would_override_its_own(
    monkeypatch, capsys, variable, offered
):
    monkeypatch.setenv(variable, "by-hand")
    with offer_setup(settings := load_settings(), ""):
        assert create_app(settings).test_client().get("/setup").status_code == (403 if offered else 404)
    assert ("token=" in capsys.readouterr().err) == offered


@pytest.mark.parametrize(("failures", "status"), [([], 202), ([403], 401)])
def test_a_webhook_secret_that_is_set_is_handed_to_github(
    bare, request, github, monkeypatch, fixhunt_home, failures, status
):
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "by-hand")
    github.failures["hook/config"] = failures
    page = request.getfixturevalue("page")
    come_back(page, back := register(page, github))
    done = come_back(page, back)  # the warning outlasts a reload
    body, headers = github.delivery({}, "ping")
    assert page.post("/webhook", data=body, headers=headers).status_code == status
    assert ("did not take" in done.text) == (status == 401)
    assert "by-hand" not in done.text + (fixhunt_home / REGISTRATION_FILE).read_text()


def test_variables_and_the_file_override_what_is_stored(fixhunt_home, tmp_path, monkeypatch):
    stored = {
        "public_url": PUBLIC,
        "github": {"app_id": "1", "client_id": "stored", "webhook_secret": "stored"},
    }
    (fixhunt_home / REGISTRATION_FILE).write_text(json.dumps(stored))
    (tmp_path / "fixhunt.toml").write_text('public_url = "https://new.example"\n[github]\nclient_id = "file"')
    monkeypatch.setenv("FIXHUNT_CONFIG", str(tmp_path / "fixhunt.toml"))
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "variable")
    settings = load_settings()
    assert (settings.public_url, settings.github.app_id, settings.github.client_id) == (
        "https://new.example",
        "1",
        "file",
    )
    assert settings.github.webhook_secret.get_secret_value() == "variable"
    for damaged in ["{", "[]", '{"github": {}}']:
        (fixhunt_home / REGISTRATION_FILE).write_text(damaged)
        with pytest.raises(FixhuntError, match=f"Cannot read .*{REGISTRATION_FILE}"):
            load_settings()
