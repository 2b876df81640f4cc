"""Takes up a command: checks who asks, reacts, and hands it on."""

import logging
from datetime import datetime
from typing import assert_never

from fixhunt.domain.result import Problem
from fixhunt.github.api import GitHubError
from fixhunt.github.comments import react
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.report.markdown.rendering import renderer
from jobs.commands import access
from jobs.commands.access import AnswerMemo
from jobs.commands.request import ApplyCommand, Command, FixCommand, HuntCommand, RiskCommand, UsageCommand
from jobs.errors.fix import FixSpec
from jobs.hunts.hunt import HuntSpec
from jobs.hunts.risk import RiskSpec
from jobs.queue.attempt import Attempt
from jobs.queue.spec import JobSpec, Lane
from jobs.scans.apply import ApplySpec
from jobs.scans.fork_approval import start_commanded_scan
from jobs.scans.target import AdoptCommand, ScanCommand, VerifyCommand
from jobs.status_comment import StatusComment, ending, queued, say, tell

render = renderer("jobs.commands")

log = logging.getLogger(__name__)


class AnswerSpec(JobSpec):
    """Nothing has checked yet that the sender may ask for this."""

    kind = "answer"
    label = "Read a command"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int  # of the pull request or issue
    is_pull: bool = False
    sender: str
    # The payload calls the sender an owner, member or collaborator. It grants nothing.
    is_insider: bool = False
    command: Command
    comment_id: int | None = None  # a label has none
    asked_at: datetime | None = None  # by GitHub's clock

    def perform(self, attempt: Attempt) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            if attempt.recall(AnswerMemo).allowed is None:
                access.check_access(attempt, repository, self)
            if not attempt.recall(AnswerMemo).allowed:
                log.info("%s has no write access to %s", self.sender, repository.full_name)
                access.set_outsiders_aside(attempt, self)
                access.refuse(attempt, self)
                return
            reacted = _react(repository, self)
            _hand_on(attempt, repository, self)
            if not reacted:
                _react(repository, self)

    def give_up(self, attempt: Attempt, problem: Problem) -> None:
        """If access was never checked, only an insider hears, lest strangers make us post at will."""
        allowed = attempt.recall(AnswerMemo).allowed
        if allowed or (allowed is None and self.is_insider):
            say(attempt, self.repository, _status(attempt, self), ending(attempt, self.command.name, problem))


def _hand_on(attempt: Attempt, repository: Repository, spec: AnswerSpec) -> None:
    status, ref = _status(attempt, spec), spec.repository

    def queue(words: str, next_spec: JobSpec) -> None:
        # Once only, lest a retry write over the result.
        if not attempt.recall(AnswerMemo).told:
            tell(repository, status, queued(words))
            attempt.remember(AnswerMemo(told=True))
        attempt.then(next_spec)

    match command := spec.command:
        case ScanCommand() | VerifyCommand() | AdoptCommand():
            start_commanded_scan(attempt, repository, status, command)
        case ApplyCommand(here=here):
            attempt.then(ApplySpec(repository=ref, status=status, here=here))
        case RiskCommand():
            queue("risk", RiskSpec(repository=ref, status=status))
        case HuntCommand(rule=rule, unsafe=unsafe):
            queue(f"hunt {rule}", HuntSpec(repository=ref, status=status, rule=rule, unsafe=unsafe or None))
        case FixCommand():
            attempt.then(FixSpec(repository=ref, number=spec.number))  # a repair keeps a comment of its own
        case UsageCommand():
            tell(repository, status, render("usage", complaint=command.complaint))
        case _:
            assert_never(command)


def _status(attempt: Attempt, spec: AnswerSpec) -> StatusComment:
    return StatusComment(number=spec.number, is_pull=spec.is_pull, key=attempt.job.id, asked_at=spec.asked_at)


def _react(repository: Repository, spec: AnswerSpec) -> bool:
    """False if another try could help. No command waits or fails for want of its reaction."""
    mistaken = isinstance(spec.command, UsageCommand) and spec.command.complaint
    try:
        if spec.comment_id:
            react(repository, spec.comment_id, "confused" if mistaken else "eyes")
    except GitHubError as error:
        log.warning("Could not react to comment %s. %s", spec.comment_id, error.cause)
        return not error.transient
    return True
