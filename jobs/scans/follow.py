"""Follows a pull request: cancels the scans that are outdated, and scans its head if the repository asks."""

import logging

from sqlalchemy import select

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.heads import read_head
from fixhunt.github.pulls import BRANCH_PREFIX
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.planning.config import wants_pull_requests
from jobs.columns import now
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import JobView
from jobs.repository_config import read_config
from jobs.scans import records
from jobs.scans.records import UNDER_WAY, ScanCommand, Target, cancel_outdated
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row

LAG_SECONDS = 2
LAG_TRIES = 3

log = logging.getLogger(__name__)


class FollowMemo(Memo):
    key: str = ""  # of the scan that it has decided on
    head_sha: str = ""


class FollowSpec(JobSpec):
    """A pull request was opened, pushed to or closed. GitHub is asked how it stands now."""

    kind = "follow"
    label = "Follow a pull request"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int
    action: str
    before: str | None = None  # the head that a push replaced

    def perform(self, attempt: Attempt) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            if not attempt.recall(FollowMemo).key:
                _decide(attempt, repository, self)
            if key := attempt.recall(FollowMemo).key:
                target = Target(
                    attempt.recall(FollowMemo).head_sha, ScanCommand(), self.number, automatic=True
                )
                start_scan(attempt, repository, target, key=key)


def _decide(attempt: Attempt, repository: Repository, spec: FollowSpec) -> None:
    """Events overtake each other, so only what GitHub says now counts."""
    service, here = attempt.service, records.of_branch(spec.repository.id, spec.number)
    if spec.action == "closed" and not records.newest(service.database, here, UNDER_WAY):
        return
    if spec.action != "closed" and not _has_opted_in(repository):
        return
    asked_at, head = now(), read_head(repository, spec.number)
    if head.sha == spec.before and attempt.job.attempts <= LAG_TRIES:
        raise NotYetError(LAG_SECONDS)  # the API can lag behind its own event
    # A scan that was stored since may be of a head that is newer still.
    cancel_outdated(service, head, here, Row.created_at <= asked_at)
    if spec.action == "closed" or not head.is_open or head.branch.startswith(BRANCH_PREFIX):
        return
    if head.is_fork_of(spec.repository):
        log.info("#%d is from a fork, whose code runs only after a maintainer's command", spec.number)
        return
    same = here, Row.head_sha == head.sha, Row.automatic.is_(True)
    earlier = records.find(service.database, *same)
    cancelled = select(JobView.id).where(JobView.id == Row.task_id, JobView.cancelled).exists()
    if not records.newest(service.database, *same, UNDER_WAY if spec.action == "reopened" else ~cancelled):
        # Two events that get this far at once agree on the key.
        last = earlier[0].task_id if earlier else "none"
        key = f"scan {spec.repository.id}#{spec.number} {head.sha} after {last}"
        attempt.remember(FollowMemo(head_sha=head.sha, key=key))


def _has_opted_in(repository: Repository) -> bool:
    try:
        return wants_pull_requests(read_config(repository).text)
    except GitHubError:
        raise
    except FixhuntError as error:
        log.warning("%s", error.cause)
        return False
