"""Tells what keeps the App from scanning, and what to do about it."""

from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.auth import app_jwt
from fixhunt.settings import GitHubSettings


def credentials_problem(github: GitHubSettings) -> Problem | None:
    given = {
        "GITHUB_APP_ID": github.app_id,
        "GITHUB_PRIVATE_KEY": github.private_key,
        "GITHUB_WEBHOOK_SECRET": github.webhook_secret,
    }
    if missing := [name for name, value in given.items() if not value]:
        return Problem(
            f"The App has no credentials yet, so it cannot scan. Not set: {', '.join(missing)}.",
            "Next: register a GitHub App with the permissions in app.yml and this server's /webhook as its "
            "webhook URL, set those variables, and start again. docs/app.md has the steps; "
            "script/demo shows a scan without any of this.",
        )
    try:
        app_jwt(github)
    except FixhuntError as error:
        return Problem(error.cause, error.remedy)
    return None
