"""A maintainer's command vouches for the fork's code that stood there when it was written."""

from sqlalchemy import select
from sqlalchemy.orm import aliased

from fixhunt.github.heads import Head
from fixhunt.github.repository import RepositoryRef
from jobs.commands.status import StatusComment
from jobs.queue import tasks
from jobs.queue.attempt import Attempt
from jobs.queue.table import TaskRow
from jobs.scans.orders import FollowOrder


def is_vouched_for(attempt: Attempt, head: Head, status: StatusComment) -> bool:
    """GitHub's delivery of a comment names no commit, so this looks for signs of a later push."""
    ref = RepositoryRef(**attempt.task.order["repository"])
    if not head.is_fork_of(ref):
        return True
    if head.pushed_at and status.asked_at and head.pushed_at.timestamp() > status.asked_at.timestamp():
        return False
    # A fork that was deleted after its push tells no time.
    command = aliased(TaskRow)
    later = tasks.find(
        attempt.service.database,
        TaskRow.kind == FollowOrder.kind,
        TaskRow.repository_id == ref.id,
        TaskRow.created_at > select(command.created_at).filter_by(id=attempt.task.id).scalar_subquery(),
    )
    events = [FollowOrder.model_validate(task.order) for task in later]
    pushes = [each for each in events if (each.number, each.action) == (status.number, "synchronize")]
    return not pushes or pushes[0].before == head.sha  # GitHub's API may still show the older head
