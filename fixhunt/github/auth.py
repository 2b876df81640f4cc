"""Signs in: as the App, with tokens that open one repository only, or with a personal token."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import quote

import httpx
import jwt
from gidgethub import sansio
from jwt.algorithms import RSAAlgorithm
from pydantic import AwareDatetime

from fixhunt.errors import FixhuntError
from fixhunt.github import rate_limits
from fixhunt.github.api import Api, GitHubError, GitHubObject, Json, connect
from fixhunt.settings import GitHubSettings

USER_AGENT = "fixhunt"
TOKEN_SECONDS = 50 * 60  # GitHub's tokens last an hour, and a scan may outlast one
EXPIRY_MARGIN_SECONDS = 60


class SuspendedError(GitHubError):
    """The account's owner, or the App's, has suspended the installation, so GitHub grants it no token."""

    def __init__(self) -> None:
        remedy = "Unsuspend it in the account's settings on GitHub, under GitHub Apps, and try again."
        super().__init__("The App is suspended on the repository's account.", 403, remedy=remedy)


class Account(GitHubObject):
    login: str
    id: int


class _App(GitHubObject):
    slug: str


class _Grant(GitHubObject):
    token: str
    expires_at: AwareDatetime


def app_jwt(settings: GitHubSettings) -> str:
    if not (settings.app_id and settings.private_key):
        raise FixhuntError("The App has no credentials.", "Set GITHUB_APP_ID and GITHUB_PRIVATE_KEY.")
    # An env file holds the key on one line.
    key = settings.private_key.get_secret_value().replace("\\n", "\n")
    now = int(time.time())
    # Dated back, for a clock that runs ahead of GitHub's, which takes at most ten minutes.
    claims = {"iat": now - 60, "exp": now + 9 * 60, "iss": settings.app_id.strip()}
    try:
        return jwt.encode(claims, _loaded(key), algorithm="RS256")
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise FixhuntError(
            "GITHUB_PRIVATE_KEY is not an RSA private key.",
            "Give the text of the App's .pem file, or its path as file:///path/to/key.pem.",
        ) from None


@lru_cache(maxsize=1)
def _loaded(key: str) -> Any:
    """Checking a key takes longer than most jobs' talk with GitHub."""
    return RSAAlgorithm(RSAAlgorithm.SHA256).prepare_key(key)


@dataclass(slots=True)
class AppCredentials:
    settings: GitHubSettings
    installation_id: None = None

    def headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT, jwt=app_jwt(self.settings))

    def discard(self) -> bool:
        return False


def app_api(http: httpx.Client, settings: GitHubSettings) -> Api:
    return Api(http, settings.api_url, AppCredentials(settings))


@contextmanager
def open_app(settings: GitHubSettings) -> Iterator[Api]:
    with connect() as http:
        yield app_api(http, settings)


@dataclass(slots=True)
class InstallationToken:
    app: Api
    installation_id: int
    scope: Json  # the one repository, as GitHub wants it named
    _value: str = field(default="", repr=False)
    _good_until: float = 0.0

    def value(self) -> str:
        if time.time() >= self._good_until:
            path = f"/app/installations/{self.installation_id}/access_tokens"
            try:
                grant = _Grant.of(self.app.post(path, self.scope, repeatable=True))
            except GitHubError as error:
                rate_limits.note(self.installation_id, error.retry_after or 0)
                if error.status == 403 and "suspended" in error.cause:
                    raise SuspendedError from error
                raise
            expiry = grant.expires_at.timestamp() - EXPIRY_MARGIN_SECONDS
            self._value, self._good_until = grant.token, min(time.time() + TOKEN_SECONDS, expiry)
        return self._value

    def headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT, oauth_token=self.value())

    def discard(self) -> bool:
        self._good_until = 0.0
        return True

    def account(self, api: Api) -> Account:
        bot = f"{_App.of(self.app.get('/app')).slug}[bot]"
        found = api.get_if_there(f"/users/{quote(bot, safe='')}")
        # The id only links a commit to the bot's profile.
        return Account(login=bot, id=0) if found is None else Account.of(found)


@dataclass(frozen=True, slots=True)
class PersonalToken:
    _value: str = field(repr=False)
    installation_id: None = None

    def __post_init__(self) -> None:
        # The error about a malformed header would quote it.
        if not (self._value.isascii() and self._value.isprintable() and self._value):
            raise FixhuntError("GITHUB_TOKEN holds characters that no token has.", "Copy the token again.")

    def value(self) -> str:
        return self._value

    def headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT, oauth_token=self._value)

    def discard(self) -> bool:
        return False

    def account(self, api: Api) -> Account:
        return Account.of(api.get("/user"))
