"""Follows a pull request: cancels the scans that are outdated, and checks its head if the repository asks."""

from dataclasses import replace

from sqlalchemy import ColumnElement

from fixhunt.github.heads import Head, read_head
from fixhunt.github.repository import Repository, RepositoryRef, open_repository
from jobs.columns import now
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.scans import records, unasked
from jobs.scans.records import UNDER_WAY, cancel_outdated
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import CheckCommand, ScanCommand, Target, VerifyCommand
from jobs.scans.unasked import NOT_CANCELLED, Wishes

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
                    target = Target(memo.head_sha, command, self.number, automatic=True)
                    start_scan(attempt, repository, target, key=key)


def _decide(attempt: Attempt, repository: Repository, spec: FollowSpec) -> None:
    """Events overtake each other, so only what GitHub says now counts."""
    service, here = attempt.service, records.of_pull(spec.repository.id, spec.number)
    if spec.action == "closed" and not records.newest(service.database, here, UNDER_WAY):
        return
    asked_at, head = now(), read_head(repository, spec.number)
    wishes = Wishes() if spec.action == "closed" else unasked.read_wishes(repository, head.author)
    if wishes == Wishes() and spec.action not in {"closed", "edited"}:
        return
    if head.sha == spec.before and attempt.job.attempts <= LAG_TRIES:
        raise NotYetError(LAG_SECONDS)  # the API can lag behind its own event
    # A scan that was stored since may be of a head that is newer still.
    older = here, Row.created_at <= asked_at
    cancel_outdated(service, head, *older)
    if spec.action == "closed" or not head.is_open:
        return
    repeated = _outdate_base(attempt, head, *older) if spec.action == "edited" else set()

    def key_for(command: CheckCommand, is_wanted: bool) -> str:
        target = Target(head.sha, command, spec.number)
        if command.name in repeated:
            return f"{attempt.job.id} {command.name}"
        if not is_wanted:
            return ""
        if head.is_fork_of(spec.repository):
            unasked.report_waiting(attempt, repository, target)
            return ""
        return unasked.new_key(attempt, target, UNDER_WAY if spec.action == "reopened" else NOT_CANCELLED)

    if not wishes.verify_is_required and head.is_fork_of(spec.repository):
        wishes = replace(wishes, verify=False)  # no branch rule waits for it
    if wishes.verify_is_required and not wishes.verify:
        unasked.report_unverified(attempt, repository, Target(head.sha, VerifyCommand(), spec.number))
    key, verify_key = key_for(ScanCommand(), wishes.scan), key_for(VerifyCommand(), wishes.verify)
    attempt.remember(FollowMemo(head_sha=head.sha, key=key, verify_key=verify_key))


def _outdate_base(attempt: Attempt, head: Head, *older: ColumnElement[bool]) -> set[str]:
    """The commands that have checked this head, and must again: against another base, its changes differ.

    On a fork, someone has approved this very commit.
    """
    records.cancel(attempt.service, "The pull request was given another base branch.", *older)
    checked = records.find(attempt.service.database, *older, Row.head_sha == head.sha)
    return {record.target.command.name for record in checked}
