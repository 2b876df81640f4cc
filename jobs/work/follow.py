"""Follows a pull request: cancels the scans that are outdated, and scans its head if the repository asks."""

import logging

from sqlalchemy import select

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.heads import read_head
from fixhunt.github.pulls import BRANCH_PREFIX
from fixhunt.github.repository import Repository, open_repository
from fixhunt.planning.config import wants_pull_requests
from jobs.columns import now
from jobs.commands.request import ScanCommand
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.table import TaskRow
from jobs.repository_config import read_config
from jobs.scans import records
from jobs.scans.orders import FollowOrder
from jobs.scans.records import UNDER_WAY, Target
from jobs.scans.start import start_scan
from jobs.scans.superseding import cancel_outdated
from jobs.scans.table import RepositoryScanRow as Row

LAG_SECONDS = 2
LAG_TRIES = 3

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: FollowOrder) -> None:
    with open_repository(attempt.service.settings.github, order.repository) as repository:
        if "key" not in attempt.memo:
            _decide(attempt, repository, order)
        if key := attempt.memo.get("key"):
            target = Target(attempt.memo["head_sha"], ScanCommand(), order.number, automatic=True)
            start_scan(attempt, repository, target, key=key)


def _decide(attempt: Attempt, repository: Repository, order: FollowOrder) -> None:
    """Events overtake each other, so only what GitHub says now counts."""
    service, here = attempt.service, records.of_branch(order.repository.id, order.number)
    if order.action == "closed" and not records.newest(service.database, here, UNDER_WAY):
        return
    if order.action != "closed" and not _has_opted_in(repository):
        return
    asked_at, head = now(), read_head(repository, order.number)
    if head.sha == order.before and attempt.task.attempts <= LAG_TRIES:
        raise NotYetError(LAG_SECONDS)  # the API can lag behind its own event
    # A scan that was stored since may be of a head that is newer still.
    cancel_outdated(service, head, here, Row.created_at <= asked_at)
    if order.action == "closed" or not head.is_open or head.branch.startswith(BRANCH_PREFIX):
        return
    if head.is_fork_of(order.repository):
        log.info("#%d is from a fork, whose code runs only after a maintainer's command", order.number)
        return
    same = here, Row.head_sha == head.sha, Row.automatic.is_(True)
    earlier = records.find(service.database, *same)
    cancelled = select(TaskRow.id).where(TaskRow.id == Row.task_id, TaskRow.cancelled).exists()
    if not records.newest(service.database, *same, UNDER_WAY if order.action == "reopened" else ~cancelled):
        # Two events that get this far at once agree on the key.
        last = earlier[0].task_id if earlier else "none"
        key = f"scan {order.repository.id}#{order.number} {head.sha} after {last}"
        attempt.remember(head_sha=head.sha, key=key)


def _has_opted_in(repository: Repository) -> bool:
    try:
        return wants_pull_requests(read_config(repository).text)
    except GitHubError:
        raise
    except FixhuntError as error:
        log.warning("%s", error.cause)
        return False
