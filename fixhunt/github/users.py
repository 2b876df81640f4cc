"""Signs a person in through the App, and asks which of its repositories they may open."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

import httpx
from pydantic import AliasPath, Field

from fixhunt.errors import FixhuntError
from fixhunt.github.api import (
    TIMEOUT_SECONDS,
    Api,
    GitHubError,
    GitHubObject,
    certificates,
    connect,
    failure_in_words,
)
from fixhunt.github.auth import USER_AGENT, Account, PersonalToken
from fixhunt.github.installations import Installation, Listed
from fixhunt.settings import GitHubSettings

_AGAIN = "Sign in again."
_REMEDIES = {
    "incorrect_client_credentials": "The operator must check GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.",
    "redirect_uri_mismatch": "The operator must give the App the callback URL that docs/install.md names.",
    "unverified_user_email": "Verify your primary email address on GitHub, then sign in again.",
}


class Grant(NamedTuple):
    """A repository that both the App and the person may open."""

    repository_id: int
    full_name: str
    may_write: bool


class _Opened(Listed):
    push: bool = Field(default=False, validation_alias=AliasPath("permissions", "push"))


class _Exchange(GitHubObject):
    access_token: str = Field(default="", pattern=r"^[!-~]*$", repr=False)
    error: str = ""


def authorize_url(settings: GitHubSettings, callback_url: str, state: str, challenge: str) -> str:
    query = {
        "client_id": (settings.client_id or "").strip(),
        "redirect_uri": callback_url,
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return f"{settings.server_url}/login/oauth/authorize?{urlencode(query)}"


def exchange(settings: GitHubSettings, callback_url: str, code: str, verifier: str) -> str:
    """Trade a sign-in's code for the person's token. It is sent once, since a code works once."""
    form = {
        "client_id": (settings.client_id or "").strip(),
        "client_secret": settings.client_secret.get_secret_value().strip() if settings.client_secret else "",
        "redirect_uri": callback_url,
        "code": code,
        "code_verifier": verifier,
    }
    try:
        response = httpx.post(
            f"{settings.server_url}/login/oauth/access_token",
            data=form,
            headers={"Accept": "application/json", "User-Agent": USER_AGENT},
            timeout=TIMEOUT_SECONDS,
            verify=certificates(),
        )
        if response.status_code == httpx.codes.NOT_FOUND:  # its answer to an unknown client id
            raise FixhuntError("GitHub does not know this App.", _REMEDIES["incorrect_client_credentials"])
        answer = _Exchange.of(response.raise_for_status().json())
    except (httpx.HTTPError, ValueError) as error:
        raise GitHubError(f"GitHub did not complete the sign-in: {failure_in_words(error)}.") from None
    if not answer.access_token:  # a refusal has status 200
        cause = f"GitHub refused the sign-in: {answer.error.replace('_', ' ') or 'it gave no token'}."
        raise FixhuntError(cause, _REMEDIES.get(answer.error, _AGAIN))
    return answer.access_token


@dataclass(frozen=True, slots=True)
class User:
    api: Api

    def login(self) -> str:
        return Account.of(self.api.get("/user")).login

    def grants(self) -> list[Grant]:
        listed = self.api.get_all("/user/installations", within="installations")
        active = [each for each in map(Installation.of, listed) if not each.suspended_at]
        return [grant for each in active for grant in self._grants_in(each.id)]

    def _grants_in(self, installation_id: int) -> list[Grant]:
        listed = self.api.get_all(
            f"/user/installations/{installation_id}/repositories", within="repositories"
        )
        try:
            return [Grant(each.id, each.full_name, each.push) for each in map(_Opened.of, listed)]
        except GitHubError as error:
            # Just uninstalled, or behind its organization's single sign-on. The others still count.
            if error.status in (403, 404) and error.retry_after is None:
                return []
            raise


@contextmanager
def open_user(settings: GitHubSettings, token: str) -> Iterator[User]:
    with connect() as http:
        yield User(Api(http, settings.api_url, PersonalToken(token)))
