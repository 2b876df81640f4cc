"""Cancels the scans that a push or a closed pull request has made pointless."""

from sqlalchemy import ColumnElement, select

from fixhunt.domain.result import Problem
from fixhunt.github.heads import Head
from jobs.queue import outbox
from jobs.queue.dispatch import dispatch_all
from jobs.queue.view import JobView
from jobs.scans.table import RepositoryScanRow as Row
from jobs.service import Service


def cancel_outdated(service: Service, head: Head, *conditions: ColumnElement[bool]) -> int:
    """Of the scans that match, those that `head` outdates. One that has its result is left to publish it."""
    outdated = select(Row.task_id).where(Row.scan_id.is_(None), *conditions)
    if head.is_open:
        outdated = outdated.where(Row.head_sha != head.sha)
        why = Problem(f"A newer push, {head.sha[:7]}, replaced this commit.")
    else:
        why = Problem("The pull request was closed.")
    with service.database.begin() as connection:
        count = outbox.cancel(connection, why, JobView.id.in_(outdated))
    if count:
        dispatch_all(service)
    return count
