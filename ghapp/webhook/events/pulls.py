"""A pull request is opened, pushed to or closed."""

from collections.abc import Iterator

from ghapp.webhook.events.payloads import PullEvent
from ghapp.webhook.events.router import Payload, on
from jobs.scans.follow import FollowSpec


@on("pull_request", "opened", "reopened", "synchronize", "closed")
def follow_pull_request(payload: Payload) -> Iterator[FollowSpec]:
    if not payload.get("installation"):
        return  # only an App can make a check run
    event = PullEvent.model_validate(payload)
    yield FollowSpec(repository=event.ref, number=event.number, action=payload["action"], before=event.before)
