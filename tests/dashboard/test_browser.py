"""Every page in Chromium, served by the real application."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from sqlalchemy import insert, select, update

from fixhunt.store.findings import FindingRow
from ghapp.dashboard.access.guard import FOR_PROGRAMS
from ghapp.dashboard.site.pages import write_site
from ghapp.setup.token import current_token, offer_setup
from jobs.columns import now
from jobs.queue.log import JobLogRow
from jobs.queue.table import JobRow
from jobs.queue.view import JobState
from tests.dashboard.auditing import faults, with_axe
from tests.dashboard.browsing import chromium, served
from tests.dashboard.seeding import seed

PAGES = [
    "/",
    "/about",
    "/findings?tool=ruff&release=0.16.0",
    "/findings/{hostile_finding}",
    "/releases",
    "/rules",
    "/rules/eslint?state=with-findings",
    "/scans",
    "/scans/new",
    "/scans/{scans[hostile]}",
    "/hunts/new",
    "/jobs",
    "/jobs/{tasks[failed]}",
    "/errors",
    "/errors/unreadable",
    "/errors/{errors[offered]}",
    "/errors/{errors[hostile]}",
    "/installations",
    "/installations/check",
    "/models",
    "/errors/404",
]
REDIRECTS_AND_FILES = {
    "/installations/new",
    "/login/github",
    "/login/callback",
    "/scans/<>/safe.patch",
    "/scans/<>/unproven.patch",
    "/static/<>",
}
WITHOUT_SESSION = {"/login", "/setup", "/setup/callback"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(tmp_path_factory.mktemp("dashboard")) as site:
        yield site


@pytest.fixture(scope="module")
def ids(site):
    seeded = seed(site.service.database)
    with site.service.database.connect() as connection:
        hostile = connection.scalar(select(FindingRow.id).filter_by(release="0.16.0"))
    return {**vars(seeded), "hostile_finding": hostile}


@pytest.fixture(scope="module")
def tab(site):
    with chromium() as browser:
        context = browser.new_context(base_url=site.url, permissions=["clipboard-read", "clipboard-write"])
        yield with_axe(context).new_page()


@pytest.fixture
def page(site, tab):
    """Signed in. A script's error, a missing file or a breach of the content policy fails the test."""
    complaints = []

    def hear(message):
        is_own_status = "status of 4" in message.text and message.location["url"] == tab.url
        if message.type in ("error", "warning") and not is_own_status:
            complaints.append(message.text)

    def crash(error):
        complaints.append(error)

    site.sign_in(tab.context)
    tab.on("console", hear)
    tab.on("pageerror", crash)
    yield tab
    tab.remove_listener("console", hear)
    tab.remove_listener("pageerror", crash)
    assert complaints == []


def test_no_page_is_left_out(site, ids):
    routes = site.app.url_map.bind("")
    visited = {routes.match(urlsplit(path.format(**ids)).path)[0] for path in PAGES}
    others = {
        re.sub("<.*?>", "<>", rule.rule)
        for rule in site.app.url_map.iter_rules()
        if "GET" in rule.methods
        and not {rule.endpoint, rule.endpoint.split(".")[0]} & (visited | FOR_PROGRAMS)
    }
    assert others == REDIRECTS_AND_FILES | WITHOUT_SESSION


@pytest.mark.parametrize("path", PAGES)
def test_a_page_is_accessible_fits_a_phone_and_shows_hostile_text_as_text(page, ids, path):
    assert page.goto(path.format(**ids)).status == (404 if "404" in path else 200)
    assert faults(page) == []
    # The policy would stop a script from running, so look for the elements themselves too.
    assert page.evaluate(
        "[window.ran, document.querySelector('main :is(script, img, [href^=javascript])')]"
    ) == [None, None]
    text = page.text_content("main")
    assert not {"\x1b", "\u202e"} & set(text)
    if "hostile" in path or "failed" in path:
        assert "<script>window.ran=1</script><img src=x onerror=window.ran=1>\\u202e" in text


def test_the_checks_see_a_faulty_page(page):
    page.goto("/about")
    page.evaluate("""() => {
        document.querySelector("main").innerHTML = "<button></button><p>Hard to read in the dark</p>";
        Object.assign(document.querySelector("main p").style, {color: "black", width: "600px"});
    }""")
    assert [fault.split(":")[0] for fault in faults(page)] == [
        "button-name",
        "color-contrast",
        "scrolls sideways",
    ]


def test_signing_out_leads_to_the_sign_in_and_set_up_reaches_github(page, site, dead_url):
    page.goto("/about")
    page.get_by_role("button", name="Sign out").click()
    page.goto("/errors")
    expect(page.locator("h1")).to_have_text("Sign in")
    assert faults(page) == []

    with offer_setup(site.service.settings, site.url):
        page.goto("/setup")
        page.get_by_label("One-time token").fill(current_token(site.service.settings))
        page.keyboard.press("Enter")
        page.get_by_label("Public URL").fill("https://fixhunt.example.com")
        page.get_by_label("GitHub's address").fill(dead_url)
        assert faults(page) == []
        page.get_by_role("button", name="Continue").click()
        expect(page.locator("h1")).to_have_text("Register the App")
        assert faults(page) == []
        github = '<link rel="icon" href="data:,">GitHub'  # or the browser asks for an icon afterwards
        with page.route(f"{dead_url}/**", lambda route: route.fulfill(body=github, content_type="text/html")):
            page.get_by_role("button", name="Register on GitHub").click()
            expect(page.locator("body")).to_have_text("GitHub")


def test_the_keyboard_alone_copies_a_bug_report(page, ids):
    page.goto(f"/findings/{ids['hostile_finding']}")
    focused = page.locator(":focus")
    page.keyboard.press("Tab")
    expect(focused).to_have_text("Skip to the content")
    assert focused.bounding_box()["width"] > 100
    page.keyboard.press("Enter")
    for _ in range(4):  # past the three breadcrumbs
        page.keyboard.press("Tab")
    expect(focused).to_have_text("Copy a bug report")
    expect(focused).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(focused).to_have_text("Copied")
    copied = page.evaluate("(window.board = navigator.clipboard).readText()")
    assert "RUF005" in copied
    assert copied == page.text_content("#report")

    page.evaluate("delete Navigator.prototype.clipboard")  # as on a page that is served over plain HTTP
    page.locator("[data-copy=program]").press("Space")
    expect(page.locator("[data-copy=program]:focus")).to_have_text("Copied")
    assert page.evaluate("board.readText()") == page.text_content("#program")


def test_a_live_job_follows_its_log_keeps_the_focus_and_stops_at_its_end(page, site, ids):
    task = ids["tasks"]["running"]
    page.goto(f"/jobs/{task}")
    page.evaluate("window.sameDocument = true")
    page.get_by_role("button", name="Cancel").focus()
    with site.service.database.begin() as connection:
        connection.execute(insert(JobLogRow).values(job_id=task, at=now(), level="info", text="Run 2."))
    expect(page.locator("#log")).to_contain_text("Run 2.", timeout=30_000)
    expect(page.locator(":focus")).to_have_text("Cancel")
    with site.service.database.begin() as connection:
        connection.execute(update(JobRow).filter_by(id=task).values(state=JobState.DONE, finished_at=now()))
    expect(page.get_by_role("status")).to_contain_text("done", timeout=30_000)
    expect(page.locator("[data-live]")).to_have_count(0)
    assert page.evaluate("window.sameDocument")


def test_a_static_site_is_styled_and_searchable_from_a_folder(page, site, ids, tmp_path):
    write_site(site.service.settings, tmp_path / "a site", private=True, errors=False)
    page.goto((tmp_path / "a site" / "index.html").as_uri() + "?tool=Ruff")
    expect(page.locator("body")).to_have_css("margin-top", "0px")
    page.get_by_label("Search").fill("ONERROR")
    expect(page.locator("#findings tbody tr")).to_have_count(2)
    assert page.locator("main :is(script, img)").count() == 0
    assert faults(page) == []
    page.locator("#findings .what a").first.click()
    expect(page.get_by_role("button", name="Copy a bug report")).to_be_visible()
