"""Starts the scan that a command asks for. On a fork, a command approves only the code that it saw."""

from sqlalchemy import select

from fixhunt.github.heads import Head, default_branch_tip, read_head
from fixhunt.github.repository import Repository
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.memo import Memo
from jobs.queue.view import JobView
from jobs.scans import status_comment
from jobs.scans.follow import FollowSpec
from jobs.scans.start import start_scan
from jobs.scans.target import AdoptCommand, CheckCommand, ScanTarget
from jobs.status_comment import StatusComment


class CommandedScanMemo(Memo):
    head_sha: str = ""  # fixed at the first attempt, so that a later push is not scanned


def _is_approved(attempt: Attempt, head: Head, status: StatusComment) -> bool:
    """GitHub's delivery of a comment names no commit, so this looks for signs of a later push."""
    ref = attempt.job.repository
    if not head.is_fork_of(ref):
        return True
    if head.pushed_at and status.asked_at and head.pushed_at.timestamp() > status.asked_at.timestamp():
        return False
    # A fork that was deleted after its push tells no time.
    received_at = select(JobView.created_at).filter_by(id=attempt.job.id).correlate(None).scalar_subquery()
    later = outbox.find(
        attempt.service.database,
        JobView.kind == FollowSpec.kind,
        JobView.repository_id == ref.id,
        JobView.created_at > received_at,
    )
    events = [FollowSpec.model_validate(job.spec) for job in later]
    pushes = [each for each in events if (each.number, each.action) == (status.number, "synchronize")]
    return not pushes or pushes[0].before == head.sha  # GitHub's API may still show the older head


def start_commanded_scan(
    attempt: Attempt, repository: Repository, status: StatusComment, command: CheckCommand
) -> None:
    """For a sender whose write access is checked. Safe to repeat."""
    # Rules are adopted on the default branch, wherever that is asked for.
    is_of_pull = status.is_pull and not isinstance(command, AdoptCommand)
    if not attempt.recall(CommandedScanMemo).head_sha:
        head = read_head(repository, status.number) if is_of_pull else None
        if head and not _is_approved(attempt, head, status):
            status_comment.unapproved(repository, status, head.sha)
            return
        attempt.remember(CommandedScanMemo(head_sha=head.sha if head else default_branch_tip(repository)))
    pull, issue = (status.number, None) if is_of_pull else (None, status.number)
    target = ScanTarget(attempt.recall(CommandedScanMemo).head_sha, command, pull, issue)
    start_scan(attempt, repository, target, key=f"{attempt.job.id} scan", status=status)
