"""Takes up a command: checks who asks, reacts, and hands it on."""

import logging
from typing import assert_never

from fixhunt.domain.result import Problem
from fixhunt.github.api import GitHubError
from fixhunt.github.comments import react
from fixhunt.github.repository import Repository, open_repository
from fixhunt.report.markdown.rendering import render
from jobs.commands import strangers
from jobs.commands.orders import HuntOrder, RiskOrder
from jobs.commands.request import (
    ApplyCommand,
    CommandRequest,
    FixCommand,
    HuntCommand,
    RiskCommand,
    ScanCommand,
    UsageCommand,
)
from jobs.commands.status import StatusComment, tell
from jobs.commands.telling import ending, queued, say
from jobs.errors.orders import FixOrder
from jobs.queue.attempt import Attempt
from jobs.queue.order import Order
from jobs.scans.orders import ApplyOrder
from jobs.scans.start import start_commanded_scan

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: CommandRequest) -> None:
    with open_repository(attempt.service.settings.github, order.repository) as repository:
        if "allowed" not in attempt.memo:
            strangers.check_access(attempt, repository, order)
        if not attempt.memo.get("allowed"):
            log.info("%s has no write access to %s", order.sender, repository.full_name)
            strangers.set_outsiders_aside(attempt, order)
            strangers.refuse(attempt, order)
            return
        reacted = _react(repository, order)
        _hand_on(attempt, repository, order)
        if not reacted:
            _react(repository, order)


def give_up(attempt: Attempt, order: CommandRequest, problem: Problem) -> None:
    """If access could not be checked, only an insider hears of it, lest strangers make us post at will."""
    if attempt.memo.get("allowed", order.is_insider):
        say(attempt, order.repository, _status(attempt, order), ending(attempt, order.command.name, problem))


def _hand_on(attempt: Attempt, repository: Repository, order: CommandRequest) -> None:
    status, ref = _status(attempt, order), order.repository

    def queue(words: str, next_order: Order) -> None:
        # Once only, lest a retry write over the result.
        if "told" not in attempt.memo:
            tell(repository, status, queued(words))
            attempt.remember(told=True)
        attempt.then(next_order)

    match command := order.command:
        case ScanCommand():
            start_commanded_scan(attempt, repository, status, command)
        case ApplyCommand():
            attempt.then(ApplyOrder(repository=ref, status=status))
        case RiskCommand():
            queue("risk", RiskOrder(repository=ref, status=status))
        case HuntCommand(rule=rule, unsafe=unsafe):
            queue(f"hunt {rule}", HuntOrder(repository=ref, status=status, rule=rule, unsafe=unsafe or None))
        case FixCommand():
            attempt.then(FixOrder(repository=ref, number=order.number))  # a repair keeps a comment of its own
        case UsageCommand():
            tell(repository, status, render("usage", complaint=command.complaint))
        case _:
            assert_never(command)


def _status(attempt: Attempt, order: CommandRequest) -> StatusComment:
    return StatusComment(
        number=order.number, is_pull=order.is_pull, key=attempt.task.id, asked_at=order.asked_at
    )


def _react(repository: Repository, order: CommandRequest) -> bool:
    """False if another try could help. No command waits or fails for want of its reaction."""
    mistaken = isinstance(order.command, UsageCommand) and order.command.complaint
    try:
        if order.comment_id:
            react(repository, order.comment_id, "confused" if mistaken else "eyes")
    except GitHubError as error:
        log.warning("Could not react to comment %s. %s", order.comment_id, error.cause)
        return not error.transient
    return True
