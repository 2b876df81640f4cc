"""GitHub's record of what it delivered to the App's webhook, or failed to."""

from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from pydantic import AwareDatetime

from fixhunt.github.api import Api, GitHubObject

_PATH = "/app/hook/deliveries"


class Sending(GitHubObject):
    """One try at a delivery. A redelivery has a new `id` and the same `guid`."""

    id: int
    guid: str
    delivered_at: AwareDatetime
    status_code: int | None = None  # 0 or None if nothing answered
    event: str = ""
    action: str | None = None
    installation_id: int | None = None

    @property
    def succeeded(self) -> bool:
        return 200 <= (self.status_code or 0) < 300


def sendings_since(app: Api, since: datetime) -> Iterator[Sending]:
    """Every try since then, newest first. GitHub's filter for failures would miss the unanswered ones."""
    return takewhile(lambda each: each.delivered_at >= since, map(Sending.of, app.get_all(_PATH)))


def redeliver(app: Api, sending_id: int) -> None:
    app.post(f"{_PATH}/{sending_id}/attempts", None, repeatable=True)
