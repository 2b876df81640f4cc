"""Follows a pull request: cancels the scans that are outdated, and checks its head if the repository asks."""

from sqlalchemy import ColumnElement

from fixhunt.github.heads import Head, read_head
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from fixhunt.planning.config import RepositoryConfig
from jobs.columns import now
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import records, unasked
from jobs.scans.records import UNDER_WAY, cancel_outdated
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanCommand, ScanTarget, VerifyCommand
from jobs.scans.unasked import NOT_CANCELLED

LAG_SECONDS = 2
LAG_TRIES = 3


class FollowMemo(Memo):
    key: str = ""  # of the scan that it has decided on
    verify_key: str = ""  # and of the verification
    head_sha: str = ""


class FollowSpec(JobSpec):
    """A pull request was opened, pushed to, given another base or closed. GitHub is asked how it stands."""

    kind = "follow"
    label = "Follow a pull request"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int
    action: str  # "edited" only if the base changed
    before: str | None = None  # the head that a push replaced

    def perform(self, attempt: Attempt) -> None:
        with open_repository(attempt.service.settings.github, self.repository) as repository:
            if not attempt.recall(FollowMemo).head_sha:
                _decide(attempt, repository, self)
            memo = attempt.recall(FollowMemo)
            for command, key in ((ScanCommand(), memo.key), (VerifyCommand(), memo.verify_key)):
                if key:
                    target = ScanTarget(memo.head_sha, command, self.number, automatic=True)
                    start_scan(attempt, repository, target, key=key)


def _decide(attempt: Attempt, repository: Repository, spec: FollowSpec) -> None:
    """Events overtake each other, so only what GitHub says now counts."""
    service, here = attempt.service, records.of_pull(spec.repository.id, spec.number)
    if spec.action == "closed" and not records.newest(service.database, here, UNDER_WAY):
        return
    wishes = RepositoryConfig() if spec.action == "closed" else unasked.read_wishes(repository)
    has_opted_in = wishes.on_pull_request or wishes.verify_authors or wishes.require_verify
    is_checked_again = spec.action == "edited" and records.newest(service.database, here)
    if not (has_opted_in or is_checked_again or spec.action == "closed"):
        return
    asked_at, head = now(), read_head(repository, spec.number)
    if head.sha == spec.before and attempt.job.attempts <= LAG_TRIES:
        raise NotYetError(LAG_SECONDS)  # the API can lag behind its own event
    # A scan that was stored since may be of a head that is newer still.
    older = here, Row.created_at <= asked_at
    cancel_outdated(service, head, *older)
    if spec.action == "closed" or not head.is_open:
        return
    repeated = _outdate_base(attempt, head, *older) if spec.action == "edited" else set()
    keys = {name: f"{attempt.job.id} {name}" for name in repeated}
    standing = UNDER_WAY if spec.action == "reopened" else NOT_CANCELLED
    for target in _wanted(attempt, repository, spec, head, wishes):
        if target.command.name not in keys:
            keys[target.command.name] = unasked.new_key(attempt, target, standing)
    attempt.remember(
        FollowMemo(head_sha=head.sha, key=keys.get("scan", ""), verify_key=keys.get("verify", ""))
    )


def _wanted(
    attempt: Attempt, repository: Repository, spec: FollowSpec, head: Head, wishes: RepositoryConfig
) -> list[ScanTarget]:
    """What may run unasked. Each other check that a branch rule can wait for gets its report here."""
    scan = ScanTarget(head.sha, ScanCommand(), spec.number)
    verification = ScanTarget(head.sha, VerifyCommand(), spec.number)
    wanted = [scan] if wishes.on_pull_request else []
    if wishes.verifies(head.author):
        wanted.append(verification)
    elif wishes.require_verify:
        unasked.report_unverified(attempt, repository, verification)
    if not head.is_fork_of(spec.repository):
        return wanted
    for target in wanted:
        if target == scan or wishes.require_verify:
            unasked.report_waiting(attempt, repository, target)
    return []


def _outdate_base(attempt: Attempt, head: Head, *older: ColumnElement[bool]) -> set[str]:
    """The commands that have checked this head, and must again: against another base, its changes differ.

    On a fork, someone has approved this very commit.
    """
    records.cancel(attempt.service, "The pull request was given another base branch.", *older)
    checked = records.find(attempt.service.database, *older, Row.head_sha == head.sha)
    return {record.target.command.name for record in checked}
