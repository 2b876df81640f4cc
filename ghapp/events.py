"""Turns a webhook's payload into the request that it makes, if any."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field

from fixhunt.github.repository import RepositoryRef
from ghapp.slash import find_command
from jobs.request import Request, ScanCommand, UsageCommand

Payload = Mapping[str, Any]


class _User(BaseModel):
    login: str
    type: str = "User"


class _Comment(BaseModel):
    body: str
    user: _User | None  # None once the account is deleted


class _Issue(BaseModel):
    number: int
    pull_request: Payload | None = None


class _Repository(BaseModel):
    id: int
    full_name: Annotated[str, Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")]


class _Installation(BaseModel):
    id: int


class _CommentEvent(BaseModel):
    comment: _Comment
    issue: _Issue
    repository: _Repository
    installation: _Installation | None = None


def _comment_created(payload: Payload) -> Request | None:
    event = _CommentEvent.model_validate(payload)
    author = event.comment.user
    if not event.installation or not author or author.type == "Bot" or author.login.endswith("[bot]"):
        return None
    if (command := find_command(event.comment.body)) is None:
        return None
    if isinstance(command, ScanCommand) and event.issue.pull_request is None:
        command = UsageCommand(complaint="This is an issue, and a scan needs a pull request.")
    repository = RepositoryRef(event.installation.id, event.repository.id, event.repository.full_name)
    return Request(repository=repository, number=event.issue.number, sender=author.login, command=command)


_HANDLERS: Mapping[tuple[str, str], Callable[[Payload], Request | None]] = {
    ("issue_comment", "created"): _comment_created,
}


def request_in(event: str, payload: Payload) -> Request | None:
    """Raises pydantic's ValidationError if the payload lacks what its event promises."""
    handler = _HANDLERS.get((event, str(payload.get("action"))))
    return handler(payload) if handler else None
