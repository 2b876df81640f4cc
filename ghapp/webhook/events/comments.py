"""A `/fixhunt` command in a new comment."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from ghapp.webhook.comment_commands import find_command
from ghapp.webhook.events.payloads import IssuePayload, RepositoryEvent, UserPayload
from ghapp.webhook.events.router import Payload, on
from jobs.commands.answer import AnswerSpec
from jobs.commands.request import FixCommand, UsageCommand
from jobs.scans.target import VerifyCommand

_INSIDERS = {"OWNER", "MEMBER", "COLLABORATOR"}


class _Comment(BaseModel):
    body: str | None
    id: int | None = None
    author_association: str | None = None
    created_at: datetime | None = None


class _CommentEvent(RepositoryEvent):
    comment: _Comment
    issue: IssuePayload
    # None once the account is deleted.
    author: UserPayload | None = Field(validation_alias=AliasChoices(AliasPath("comment", "user"), "sender"))


@on("issue_comment", "created")
def answer_command(payload: Payload) -> Iterator[AnswerSpec]:
    event = _CommentEvent.model_validate(payload)
    comment, author = event.comment, event.author
    if not author or author.is_bot:
        return
    command = find_command(comment.body or "")
    if command is None:
        return
    if not (event.installation or isinstance(command, FixCommand)):
        return  # a repository's own webhook serves repairs alone
    is_pull = event.issue.pull_request is not None
    if isinstance(command, FixCommand) and is_pull:
        command = UsageCommand(complaint="This is a pull request, and a fix needs an issue.")
    if isinstance(command, VerifyCommand) and not is_pull:
        command = UsageCommand(complaint="This is an issue, and `verify` needs a pull request.")
    yield AnswerSpec(
        repository=event.ref,
        number=event.issue.number,
        is_pull=is_pull,
        sender=author.login,
        is_insider=comment.author_association in _INSIDERS,
        command=command,
        comment_id=comment.id,
        asked_at=comment.created_at,
    )
