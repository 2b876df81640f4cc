"""Compares the App, as GitHub has it, with app.yml, for `fixhunt doctor`."""

from collections.abc import Iterator, Mapping
from typing import Any

import httpx

from fixhunt.cli.diagnosis import Check, Health
from fixhunt.errors import FixhuntError
from fixhunt.github.api import VERSION_HEADER, GitHubError, GitHubObject, failure_in_words
from fixhunt.github.auth import AppCredentials
from fixhunt.github.installations import Installation
from fixhunt.github.manifest import FOR_MERGE_QUEUES, AppManifest, beyond, read_manifest
from fixhunt.settings import GitHubSettings, Settings

TIMEOUT_SECONDS = 4
PAGE = 100
MAX_PAGES = 10
MAX_NAMED = 10  # of the installations with a fault


class _Owner(GitHubObject):
    login: str = ""
    type: str = "User"


class _App(GitHubObject):
    slug: str
    owner: _Owner | None = None
    html_url: str = ""
    permissions: Mapping[str, str] = {}
    events: tuple[str, ...] = ()

    def settings_page(self, github: GitHubSettings) -> str:
        owner = self.owner or _Owner()
        within = f"/organizations/{owner.login}" if owner.type == "Organization" else ""
        return f"{github.server_url}{within}/settings/apps/{self.slug}"


def examine_app(settings: Settings) -> list[Check]:
    github, checks = settings.github, []
    try:
        headers = AppCredentials(github).headers()
    except FixhuntError as error:
        return [Check("key", Health.BROKEN, error.cause, error.remedy)]
    # Not `Api`, whose tries and pauses would keep someone who is offline waiting for a minute.
    with httpx.Client(headers=headers | VERSION_HEADER, timeout=TIMEOUT_SECONDS) as http:
        try:
            for check in _compare(http, github, read_manifest()):
                checks.append(check)
        except GitHubError as error:
            checks.append(_unanswered(error, github))
    return checks


def _compare(http: httpx.Client, github: GitHubSettings, wanted: AppManifest) -> Iterator[Check]:
    app = _App.of(_get(http, f"{github.api_url}/app"))
    yield Check("key", Health.OK, f"GitHub accepts it, for {app.slug}")
    page = f"{app.settings_page(github)}/permissions"
    if lacking := beyond(wanted.default_permissions, app.permissions):
        yield _lack("permissions", "Not granted:", lacking, f"Add them at {page}")
    elif spare := beyond(app.permissions, wanted.default_permissions):
        yield Check("permissions", Health.OK, f"More than it needs: {', '.join(spare)}.", f"See {page}")
    else:
        yield Check("permissions", Health.OK, "as in app.yml")
    # GitHub sends these to every App that may write checks.
    implied = {"check_run", "check_suite"} if app.permissions.get("checks") == "write" else set()
    if unheard := sorted(set(wanted.default_events) - set(app.events) - implied):
        yield _lack("events", "Not subscribed:", unheard, f"Add them at {page}")
    else:
        yield Check("events", Health.OK, "as in app.yml")
    yield from _installations(_listed(http, github), app, github, wanted)


def _lack(name: str, opening: str, lacking: list[str], remedy: str) -> Check:
    detail = f"{opening} {', '.join(lacking)}."
    if FOR_MERGE_QUEUES.issuperset(lacking):
        return Check(name, Health.MISSING, f"{detail} All works, but a merge queue gets no check.", remedy)
    return Check(name, Health.BROKEN, detail, remedy)


def _installations(
    listed: list[Installation], app: _App, github: GitHubSettings, wanted: AppManifest
) -> Iterator[Check]:
    if not listed:
        page = app.html_url or f"{github.server_url}/apps/{app.slug}"
        yield Check("installations", Health.MISSING, "None yet.", f"Install it at {page}/installations/new")
        return
    cut = " or more" if len(listed) == PAGE * MAX_PAGES else ""
    yield Check("installations", Health.OK, f"{len(listed):,}{cut}")
    ungranted = beyond(wanted.default_permissions, app.permissions)  # nobody could have accepted these
    faults = []
    for each in listed:
        lacking = [
            name for name in beyond(wanted.default_permissions, each.permissions) if name not in ungranted
        ]
        where = f"at {each.html_url}" if each.html_url else "in the account's settings"
        if each.suspended_at:
            detail = f"It is suspended on {each.login}."
            faults.append(Check("installation", Health.MISSING, detail, f"Unsuspend it {where}"))
        elif lacking:
            opening = f"{each.login} has not accepted"
            faults.append(_lack("installation", opening, lacking, f"An owner accepts that {where}"))
    faults.sort(key=lambda fault: fault.state is not Health.BROKEN)
    yield from faults[:MAX_NAMED]
    if rest := faults[MAX_NAMED:]:
        yield Check("installation", rest[0].state, f"{len(rest):,} more are suspended or lack permissions.")


def _listed(http: httpx.Client, github: GitHubSettings) -> list[Installation]:
    listed: list[Installation] = []
    for page in range(1, MAX_PAGES + 1):
        items = _get(http, f"{github.api_url}/app/installations?per_page={PAGE}&page={page}")
        listed += map(Installation.of, items)
        if len(items) < PAGE:
            break
    return listed


def _get(http: httpx.Client, url: str) -> Any:
    try:
        response = http.get(url)
        if response.is_success:
            return response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise GitHubError(f"No usable answer from {url}: {failure_in_words(error)}.") from error
    raise GitHubError(f"{url} answered {response.status_code}.", response.status_code)


def _unanswered(error: GitHubError, github: GitHubSettings) -> Check:
    if error.status in {401, 404} and error.cause.startswith(f"{github.api_url}/app "):
        return Check(
            "key",
            Health.BROKEN,
            f"GitHub does not accept it for App {github.app_id}: {error.cause}",
            "Check GITHUB_APP_ID, GITHUB_API_URL and this machine's clock, or generate a new key.",
        )
    remedy = "Check the network and GITHUB_API_URL, and try again."
    return Check("GitHub", Health.MISSING, f"{error.cause} The App was not checked in full.", remedy)
