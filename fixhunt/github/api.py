"""Sends requests to GitHub's REST API: gidgethub's sans-I/O parts over httpx. Reads its refusals too."""

import time
from collections.abc import Callable, Iterator, Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, Protocol, TypeVar
from urllib.parse import urlencode

import gidgethub
import httpx
from gidgethub import sansio
from pydantic import BaseModel, ConfigDict, ValidationError

from fixhunt.errors import FixhuntError
from fixhunt.github import rate_limits

VERSION_HEADER = {"X-GitHub-Api-Version": "2022-11-28"}  # the one that every Enterprise Server has too
UNSTATED_WAIT_SECONDS = 60.0  # what GitHub asks for when a limit names no time
LONGEST_WAIT_SECONDS = 3600.0  # no limit lasts longer


class GitHubError(FixhuntError):
    """A failed request. `status` is None without an answer, and 429 with `retry_after` for any rate limit."""

    def __init__(
        self,
        cause: str,
        status: int | None = None,
        *,
        retry_after: float | None = None,
        remedy: str = "",
        detail: str = "",
    ) -> None:
        self.status = status
        self.retry_after = retry_after
        self.repeated = False  # once true, an outer loop of tries adds none of its own
        usual = (
            "Try again in a few minutes."
            if self.transient
            else "Check the credentials and permissions of the App or the token."
        )
        super().__init__(cause, remedy or usual, detail)

    @property
    def transient(self) -> bool:
        return self.status is None or self.status == 429 or self.status >= 500


def refusal(what: str, response: httpx.Response, message: str) -> GitHubError:
    status = response.status_code
    if (seconds := _wait(response, message)) is not None:
        seconds = min(max(seconds, 0), LONGEST_WAIT_SECONDS)
        return GitHubError(f"GitHub's rate limit refused {what}.", 429, retry_after=seconds)
    return GitHubError(f"GitHub answered {what} with {status}: {message.rstrip('.')}.", status)


def failure_in_words(error: Exception) -> str:
    """Why a request failed. Never in the error's own words, which may quote a token or a signed link."""
    match error:
        case httpx.HTTPStatusError():
            return f"the answer had status {error.response.status_code}"
        case httpx.TimeoutException():
            return "no answer came in time"
        case httpx.ConnectError() | httpx.ProxyError():
            return "no connection could be made"
        case httpx.InvalidURL() | httpx.UnsupportedProtocol():
            return "the address is not valid"
        case httpx.TransportError():
            return "the connection broke"
        case _:
            return "the answer was unreadable"


def _wait(response: httpx.Response, message: str) -> float | None:
    if response.status_code not in {403, 429}:
        return None
    headers = response.headers
    spent = headers.get("x-ratelimit-remaining") == "0"
    stated, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if stated.isdecimal():
        return float(stated)
    if spent and reset.isdecimal():
        return max(float(reset) - _now_at_github(headers), 1)
    named = any(words in message.lower() for words in ["rate limit", "abuse detection"])
    return UNSTATED_WAIT_SECONDS if spent or stated or named or response.status_code == 429 else None


def _now_at_github(headers: httpx.Headers) -> float:
    try:
        return parsedate_to_datetime(headers.get("date", "")).timestamp()
    except ValueError:
        return time.time()


RETRY_PAUSES = (0.5, 2.0)
TIMEOUT_SECONDS = 20  # GitHub ends a request after 10 s, so one that timed out is no longer under way
PATIENCE_SECONDS = 10  # a longer wait for a rate limit would hold up a worker
MAX_WAITS = 2

Json = Mapping[str, object]
T = TypeVar("T")
A = TypeVar("A", bound="GitHubObject")

certificates = cache(httpx.create_ssl_context)  # slow to load


def connect() -> httpx.Client:
    """A client for GitHub. All of them share one set of certificates."""
    return httpx.Client(verify=certificates())


class GitHubObject(BaseModel):
    """The part of one of GitHub's objects that matters here."""

    model_config = ConfigDict(frozen=True, populate_by_name=True)

    @classmethod
    def of(cls: type[A], data: object) -> A:
        try:
            return cls.model_validate(data)
        except ValidationError:
            raise GitHubError(f"GitHub's answer is unreadable as {cls.__name__}.") from None


class Credentials(Protocol):
    @property
    def installation_id(self) -> int | None:
        """Whose rate limit they draw on, if it is an installation's."""

    def headers(self) -> Mapping[str, str]: ...

    def discard(self) -> bool:
        """Drop them, since GitHub refused them. True if new ones will be used from now on."""


def repeat(step: Callable[[], T]) -> T:
    """Try again after a passing failure. GitHub may have acted all the same, so `step` must bear that."""
    for pause in RETRY_PAUSES:
        try:
            return step()
        except GitHubError as error:
            if not error.transient or error.retry_after is not None or error.repeated:
                raise
            time.sleep(pause)
    try:
        return step()
    except GitHubError as error:
        error.repeated = True
        raise


def find_or_create(find: Callable[[], T | None], create: Callable[[], T]) -> T:
    """Create something unless it is there. It looks before every try, since a failed one may have worked."""
    return repeat(lambda: find() or create())


class Api:
    def __init__(self, http: httpx.Client, base_url: str, credentials: Credentials) -> None:
        self._http = http
        self.base_url = base_url
        self._credentials = credentials

    def get(self, path: str, **query: str | int) -> Any:
        return self._repeat("GET", f"{path}?{urlencode(query)}" if query else path)[0]

    def get_if_there(self, path: str) -> Any | None:
        """Like `get`, with None for a 404."""
        try:
            return self.get(path)
        except GitHubError as error:
            if error.status == 404:
                return None
            raise

    def get_all(self, path: str, *, within: str | None = None, **query: str | int) -> Iterator[Any]:
        """The items of every page of a list. Some lists lie `within` a field of the answer."""
        page: str | None = f"{path}?{urlencode({**query, 'per_page': 100})}"
        while page:
            if "://" in page and not page.startswith(f"{self.base_url}/"):
                raise GitHubError(f"GitHub's next page of {path} lies outside GITHUB_API_URL.", 400)
            items, page = self._repeat("GET", page)
            yield from items[within] if within else items

    def post(self, path: str, body: Json | None, *, repeatable: bool = False) -> Any:
        """POST, once unless `repeatable`: GitHub may have acted on a request that seemed to fail."""
        return (self._repeat if repeatable else self._send)("POST", path, body)[0]

    def patch(self, path: str, body: Json, *, repeatable: bool = True) -> Any:
        return (self._repeat if repeatable else self._send)("PATCH", path, body)[0]

    def _repeat(self, method: str, path: str, body: Json | None = None) -> tuple[Any, str | None]:
        return repeat(lambda: self._send(method, path, body))

    def _send(self, method: str, path: str, body: Json | None) -> tuple[Any, str | None]:
        """Sends again only what GitHub turned away untouched: for an expired token or a short limit."""
        waits, renewed = 0, False
        while True:
            self._await_limit()
            headers = {**self._credentials.headers(), **VERSION_HEADER}
            try:
                return self._exchange(method, path, body, headers)
            except GitHubError as error:
                if error.status == 401 and not renewed and self._credentials.discard():
                    renewed = True
                    continue
                if error.retry_after is None:
                    raise
                if not path.startswith("/search/"):  # search has a small limit of its own
                    rate_limits.note(self._credentials.installation_id, error.retry_after)
                if error.retry_after > PATIENCE_SECONDS or waits == MAX_WAITS:
                    raise
                waits += 1
                time.sleep(error.retry_after)

    def _await_limit(self) -> None:
        """GitHub may ban an App that goes on calling while it is limited."""
        seconds = rate_limits.seconds_left(self._credentials.installation_id)
        if seconds > PATIENCE_SECONDS:
            raise GitHubError("GitHub's rate limit for this installation is spent.", 429, retry_after=seconds)
        if seconds:
            time.sleep(seconds)

    def _exchange(
        self, method: str, path: str, body: Json | None, headers: Mapping[str, str]
    ) -> tuple[Any, str | None]:
        url = sansio.format_url(path, None, base_url=self.base_url)
        what = f"{method} {httpx.URL(url).path}"
        try:
            # A renamed repository redirects. httpx drops the credentials if that leaves the host.
            response = self._http.request(
                method, url, json=body, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=True
            )
        except httpx.HTTPError as error:
            raise GitHubError(f"GitHub did not answer {what}: {error}.") from error
        try:
            data, _, next_page = sansio.decipher_response(
                response.status_code, response.headers, response.content
            )
        except gidgethub.HTTPException as error:
            raise refusal(what, response, str(error)) from error
        except ValueError as error:
            if response.is_error:
                raise refusal(what, response, response.reason_phrase) from error
            raise GitHubError(f"GitHub's answer to {what} is unreadable: {error}.") from error
        return data, next_page
