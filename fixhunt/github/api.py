"""Sends requests to GitHub's REST API: gidgethub's sans-I/O parts over httpx."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import gidgethub
import httpx
from gidgethub import sansio

from fixhunt.errors import FixhuntError

RETRY_PAUSES = (0.5, 2.0)
TIMEOUT_SECONDS = 20

Json = Mapping[str, object]


class GitHubError(FixhuntError):
    def __init__(self, cause: str, status: int | None = None) -> None:
        self.status = status
        remedy = (
            "Try again in a few minutes."
            if self.transient
            else "Check the App's credentials and permissions."
        )
        super().__init__(cause, remedy)

    @property
    def transient(self) -> bool:
        return self.status is None or self.status == 429 or self.status >= 500


class Api:
    """`headers` is asked anew for each request, since credentials expire."""

    def __init__(self, http: httpx.Client, base_url: str, headers: Callable[[], Mapping[str, str]]) -> None:
        self._http = http
        self._base_url = base_url
        self._headers = headers

    def get(self, path: str) -> Any:
        return self._repeat("GET", path)[0]

    def get_all(self, path: str) -> Iterator[Any]:
        """The items of every page of a list."""
        page: str | None = f"{path}?per_page=100"
        while page:
            if "://" in page and not page.startswith(f"{self._base_url}/"):
                raise GitHubError(f"GitHub's next page of {path} lies outside GITHUB_API_URL.", 400)
            items, page = self._repeat("GET", page)
            yield from items

    def post(self, path: str, body: Json, *, repeatable: bool = False) -> Any:
        """Sent once unless `repeatable`: GitHub may have acted on a request that seemed to fail."""
        return (self._repeat if repeatable else self._send)("POST", path, body)[0]

    def patch(self, path: str, body: Json) -> Any:
        return self._repeat("PATCH", path, body)[0]

    def _repeat(self, method: str, path: str, body: Json | None = None) -> tuple[Any, str | None]:
        for pause in RETRY_PAUSES:
            try:
                return self._send(method, path, body)
            except GitHubError as error:
                if not error.transient:
                    raise
                time.sleep(pause)
        return self._send(method, path, body)

    def _send(self, method: str, path: str, body: Json | None) -> tuple[Any, str | None]:
        url = sansio.format_url(path, None, base_url=self._base_url)
        what = f"{method} {httpx.URL(url).path}"
        try:
            response = self._http.request(
                # A renamed repository redirects. httpx drops the credentials if that leaves the host.
                method,
                url,
                json=body,
                headers=self._headers(),
                timeout=TIMEOUT_SECONDS,
                follow_redirects=True,
            )
            data, _, next_page = sansio.decipher_response(
                response.status_code, response.headers, response.content
            )
        except httpx.HTTPError as error:
            raise GitHubError(f"GitHub did not answer {what}: {error}.") from error
        except gidgethub.RateLimitExceeded as error:
            raise GitHubError(f"GitHub's rate limit refused {what}.", 429) from error
        except gidgethub.HTTPException as error:
            status = 429 if "retry-after" in response.headers else response.status_code
            raise GitHubError(
                f"GitHub answered {what} with {response.status_code}: {error}.", status
            ) from error
        except ValueError as error:
            raise GitHubError(f"GitHub's answer to {what} is unreadable: {error}.") from error
        return data, next_page
