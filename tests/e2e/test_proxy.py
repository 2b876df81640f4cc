"""The real service behind a real nginx that ends TLS, set up as docs/install.md says."""

import re
import ssl
from contextlib import closing

import httpx
import pytest

from tests.dashboard.browsing import chromium
from tests.servers.nginx import Nginx, documented_server
from tests.standin.github import GitHub
from tests.standin.registration import CLIENT_ID, CLIENT_SECRET
from tests.standin.service import RunningApp

TOKEN = "a-token-for-the-metrics"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxied")
    with GitHub(folder / "github") as github, closing(Nginx(folder / "nginx")) as nginx:
        variables = github.environment | {
            "GITHUB_CLIENT_ID": CLIENT_ID,
            "GITHUB_CLIENT_SECRET": CLIENT_SECRET,
            "FIXHUNT_PUBLIC_URL": nginx.url,
            "FIXHUNT_METRICS_TOKEN": TOKEN,
        }
        with RunningApp(folder / "app", variables) as app:
            yield github, app, nginx


def client_of(nginx):
    verify = ssl.create_default_context(cafile=nginx.certificate)
    return httpx.Client(base_url=nginx.url, verify=verify, trust_env=False, timeout=30)


def test_a_member_signs_in_and_out_with_a_cookie_that_is_bound_to_https(site):
    github, app, nginx = site
    github.registry.add_names("example/shop")[0].permissions["maintainer"] = "write"
    with nginx.before(app.url, documented_server()), chromium() as browser:
        context = browser.new_context(ignore_https_errors=True)
        page = context.new_page()
        page.goto(f"{nginx.url}/jobs?state=failed")
        page.get_by_role("link", name="Sign in with GitHub").click()
        page.wait_for_url(f"{nginx.url}/jobs?state=failed")
        assert "maintainer" in page.locator(".account").inner_text()
        [cookie] = context.cookies()
        shown = [cookie[name] for name in ("name", "secure", "httpOnly", "sameSite", "path")]
        assert shown == ["__Host-fixhunt_session", True, True, "Lax", "/"]

        with client_of(nginx) as client:

            def status(name):
                return client.get("/jobs", headers={"Cookie": f"{name}={cookie['value']}"}).status_code

            # A neighbouring subdomain could plant the one without the prefix.
            assert (status(cookie["name"]), status("fixhunt_session")) == (200, 302)
            page.get_by_role("button", name="Sign out").click()
            page.get_by_role("heading", name="Sign in", exact=True).wait_for()
            assert (context.cookies(), status(cookie["name"])) == ([], 302)


def test_the_operators_link_and_a_delivery_pass_through(site):
    github, app, nginx = site
    link = re.search(r"/login\?token=[\w-]+", app.log)[0]
    body, headers = github.delivery({"zen": "x" * 2_000_000}, "ping")  # past nginx's own limit
    with nginx.before(app.url, documented_server()), client_of(nginx) as client:
        assert re.match(r"__Host-fixhunt_session=.*; Secure", client.get(link).headers["Set-Cookie"])
        assert "operator" in client.get("/").text
        assert client.post("/webhook", content=body, headers=headers).status_code == 202


@pytest.mark.parametrize("names_the_client", [True, False])
def test_no_request_through_the_proxy_counts_as_local(site, names_the_client):
    _, app, nginx = site
    without, count = re.subn(r".*X-Forwarded-For.*\n", "", documented_server())  # as the docs once had it
    assert count == 1

    def seen(client, headers):
        health, metrics = (client.get(path, headers=headers) for path in ("/healthz", "/metrics"))
        return health.status_code, "lanes" in health.json(), metrics.status_code

    server = documented_server() if names_the_client else without
    with nginx.before(app.url, server), client_of(nginx) as client:
        for headers in [{}, {"Host": "localhost", "X-Forwarded-For": "", "X-Forwarded-Proto": ""}]:
            assert seen(client, headers) == (200, False, 403)
        assert seen(client, {"Authorization": f"Bearer {TOKEN}"}) == (200, True, 200)
    assert seen(app.http, {}) == (200, True, 200)
