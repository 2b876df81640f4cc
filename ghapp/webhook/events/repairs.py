"""The label that asks for a repair, and the end of a repair's pull request."""

from collections.abc import Iterator

from pydantic import AliasPath, Field

from fixhunt.github.pulls import BRANCH_PREFIX
from ghapp.webhook.events.payloads import IssuePayload, PullEvent, RepositoryEvent, UserPayload
from ghapp.webhook.events.router import Payload, on
from jobs.commands.answer import AnswerSpec
from jobs.commands.request import FixCommand
from jobs.errors.offers import SettleSpec

FIX_LABEL = "fixhunt"


class _LabelEvent(RepositoryEvent):
    issue: IssuePayload
    sender: UserPayload
    label: str = Field(default="", validation_alias=AliasPath("label", "name"))


@on("issues", "labeled")
def repair_labelled_issue(payload: Payload) -> Iterator[AnswerSpec]:
    event = _LabelEvent.model_validate(payload)
    if event.label.lower() == FIX_LABEL and not event.sender.is_bot:
        yield AnswerSpec(
            repository=event.ref,
            number=event.issue.number,
            sender=event.sender.login,
            is_insider=True,  # labelling takes triage access
            command=FixCommand(),
        )


@on("pull_request", "closed")
def settle_offer(payload: Payload) -> Iterator[SettleSpec]:
    event = PullEvent.model_validate(payload)
    if event.branch.startswith(BRANCH_PREFIX):
        yield SettleSpec(repository=event.ref, number=event.number)
