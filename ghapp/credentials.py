"""Tells what is wrong with the App's credentials or its address, and what to do about it."""

from urllib.parse import urlsplit

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.auth import app_jwt
from fixhunt.settings import GitHubSettings

_BY_PAGE = (
    "Next: register a GitHub App on the set-up page, whose link `fixhunt serve` prints in its terminal. "
    "docs/install.md has the steps; script/demo shows a scan without any of this."
)
_BY_HAND = (
    "Next: set the rest and start again; or unset the id and the key, and `fixhunt serve` offers a page that "
    "registers an App. docs/install.md has the steps."
)


def credentials_problem(github: GitHubSettings) -> Problem | None:
    given = {
        "GITHUB_APP_ID": github.app_id,
        "GITHUB_PRIVATE_KEY": github.private_key,
        "GITHUB_WEBHOOK_SECRET": github.webhook_secret,
    }
    if missing := [name for name, value in given.items() if not value]:
        repairs = " It can repair errors with GITHUB_TOKEN." if github.token else ""
        return Problem(
            "The App has no credentials yet, so it cannot scan pull requests. "
            f"Not set: {', '.join(missing)}.{repairs}",
            _BY_PAGE if not (github.app_id or github.private_key) else _BY_HAND,
        )
    try:
        app_jwt(github)
    except FixhuntError as error:
        return Problem(error.cause, error.remedy)
    return None


def path_problem(public_url: str) -> Problem | None:
    """Pages, redirects and cookies all start at the host's root, so the service can't stand below it."""
    if not (path := urlsplit(public_url).path.rstrip("/")):
        return None
    return Problem(
        f"The public URL has a path, {path}, under which the dashboard and its sign-in cannot work.",
        "Give fixhunt a host name or a port of its own, such as https://fixhunt.example.com.",
    )
