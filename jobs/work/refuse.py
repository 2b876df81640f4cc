"""Tells someone without write access, once in a thread, why nothing happens."""

from fixhunt.report.markdown.rendering import render
from jobs.commands.orders import RefusalOrder
from jobs.commands.status import StatusComment
from jobs.commands.telling import say
from jobs.queue.attempt import Attempt


def run(attempt: Attempt, order: RefusalOrder) -> None:
    status = StatusComment(number=order.number, is_pull=False, key=f"refusal:{order.sender.lower()}")
    say(attempt, order.repository, status, render("refusal", login=order.sender))
