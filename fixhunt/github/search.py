"""GitHub's search for issues and pull requests, within its rate limit and without ever waiting for it."""

import re
import time
from dataclasses import dataclass, field

import httpx
from gidgethub import sansio
from pydantic import BaseModel, ValidationError

from fixhunt.errors import FixhuntError
from fixhunt.github.api import VERSION_HEADER, certificates, failure_in_words
from fixhunt.github.auth import USER_AGENT
from fixhunt.settings import GitHubSettings

TIMEOUT = httpx.Timeout(8, connect=3)
TOTAL_SECONDS = 45
REQUESTS_WITHOUT_TOKEN = 10  # a minute
REQUESTS_WITH_TOKEN = 30

_PUBLIC = GitHubSettings()
_RATE_LIMIT = "GitHub's rate limit was reached"


class SearchError(Exception):
    """Why there is no answer, as a clause."""


class Milestone(BaseModel):
    title: str = ""


class PullRequest(BaseModel):
    merged_at: str | None = None


class Hit(BaseModel):
    html_url: str = ""
    title: str = ""
    state: str = ""
    state_reason: str | None = None
    body: str | None = None
    milestone: Milestone | None = None
    pull_request: PullRequest | None = None


class _Page(BaseModel):
    items: list[Hit]


@dataclass(slots=True)
class IssueSearch:
    """Searches at GITHUB_API_URL alone, within a minute's allowance. After one failure it sends nothing."""

    settings: GitHubSettings
    _sent: int = 0
    _seconds: float = 0.0
    _failure: str | None = None
    _kinds: list[str] = field(default_factory=lambda: [""])

    def find(self, repository: str, phrase: str) -> list[Hit]:
        """That repository's issues and pull requests, best first. `phrase` must hold no quotation mark."""
        hosts = "|".join(map(re.escape, [self.settings.server_url, _PUBLIC.server_url]))
        own = re.compile(rf"(?:{hosts})/{re.escape(repository)}/(?:issues|pull)/[0-9]+", re.IGNORECASE)
        try:
            hits = self._hits(f'"{phrase}" repo:{repository} in:title,body')
        except SearchError as error:
            self._failure = str(error)
            raise
        return list({hit.html_url: hit for hit in hits if own.fullmatch(hit.html_url)}.values())

    def _hits(self, query: str) -> list[Hit]:
        hits = []
        for kind in self._kinds:
            response = self._get(f"{query} {kind}".strip())
            if response.status_code == 422 and not kind and "is:issue" in response.text:
                # Some kinds of token may not search for both at once.
                self._kinds = ["is:issue", "is:pull-request"]
                return self._hits(query)
            hits += _read(response)
        return hits

    @property
    def _token(self) -> str | None:
        settings = self.settings
        enterprise_token = settings.server_url != _PUBLIC.server_url
        if not settings.token or (enterprise_token and httpx.URL(settings.api_url).host == "api.github.com"):
            return None
        try:
            return settings.token.get_secret_value().strip()
        except FixhuntError:
            raise SearchError("GITHUB_TOKEN could not be read from Vault") from None

    def _get(self, query: str) -> httpx.Response:
        if self._failure:
            raise SearchError(self._failure)
        if self._seconds > TOTAL_SECONDS:
            raise SearchError("GitHub was too slow")
        started = time.monotonic()
        try:
            if self._sent >= (REQUESTS_WITH_TOKEN if self._token else REQUESTS_WITHOUT_TOKEN):
                raise SearchError(_RATE_LIMIT)
            self._sent += 1
            response = httpx.get(
                f"{self.settings.api_url}/search/issues",
                params={"q": query, "per_page": 30},
                headers=sansio.create_headers(USER_AGENT, oauth_token=self._token) | VERSION_HEADER,
                timeout=TIMEOUT,
                verify=certificates(),
            )
        except (httpx.ConnectError, httpx.TimeoutException, httpx.ProxyError):
            raise SearchError("offline") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SearchError(failure_in_words(error)) from None
        except (ValueError, OSError, ImportError):  # their text may quote the token
            raise SearchError(
                "the settings for the proxy, the certificates or the token are faulty"
            ) from None
        self._seconds += time.monotonic() - started
        if response.headers.get("x-ratelimit-remaining") == "0":
            self._failure = _RATE_LIMIT
        return response


def _read(response: httpx.Response) -> list[Hit]:
    status = response.status_code
    if status == 429 or (status == 403 and "rate limit" in response.text.lower()):
        raise SearchError(_RATE_LIMIT)
    if status == 401:
        raise SearchError("GitHub wants a valid GITHUB_TOKEN")
    if status == 422:
        raise SearchError("the GitHub server at GITHUB_API_URL cannot search the linter's repository")
    if status != 200:
        raise SearchError(f"GitHub answered with {status}")
    try:
        return _Page.model_validate_json(response.content).items
    except ValidationError:
        raise SearchError("GitHub's answer was unreadable") from None
