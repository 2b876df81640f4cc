"""What it means when GitHub refuses a request, and whether to come back."""

import time
from email.utils import parsedate_to_datetime

import httpx

from fixhunt.errors import FixhuntError

UNSTATED_WAIT_SECONDS = 60.0  # what GitHub asks for when a limit names no time
LONGEST_WAIT_SECONDS = 3600.0  # no limit lasts longer


class GitHubError(FixhuntError):
    """`status` is None if no answer came, and 429 for every rate limit, which also sets `retry_after`."""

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
