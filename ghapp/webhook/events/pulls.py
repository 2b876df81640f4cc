"""A pull request is opened, pushed to, given another base or closed, or a merge queue takes it up."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from ghapp.webhook.events.payloads import PullEvent, RepositoryEvent
from ghapp.webhook.events.router import Payload, on
from jobs.scans.follow import FollowSpec
from jobs.scans.merge_queue import MergeGroupSpec
from jobs.scans.target import MergeGroup


class _PullEvent(PullEvent):
    changes: Payload | None = None


class _Group(BaseModel):
    head_sha: str = Field(pattern=r"^[0-9a-f]{40}$")
    head_ref: str = Field(min_length=1)
    base_ref: str = Field(min_length=1)


class _GroupEvent(RepositoryEvent):
    merge_group: _Group


@on("pull_request", "opened", "reopened", "synchronize", "edited", "closed")
def follow_pull_request(payload: Payload) -> Iterator[FollowSpec]:
    if not payload.get("installation"):
        return  # only an App can make a check run
    event, action = _PullEvent.model_validate(payload), payload["action"]
    if action != "edited" or "base" in (event.changes or {}):
        yield FollowSpec(repository=event.ref, number=event.number, action=action, before=event.before)


@on("merge_group", "checks_requested", "destroyed")
def follow_merge_group(payload: Payload) -> Iterator[MergeGroupSpec]:
    if not payload.get("installation"):
        return
    event = _GroupEvent.model_validate(payload)
    group = event.merge_group
    branch, base_branch = (ref.removeprefix("refs/heads/") for ref in (group.head_ref, group.base_ref))
    yield MergeGroupSpec(
        repository=event.ref,
        head_sha=group.head_sha,
        group=MergeGroup(branch=branch, base_branch=base_branch),
        is_destroyed=payload["action"] == "destroyed",
    )
