"""What the jobs on scans are asked to do."""

from fixhunt.github.repository import RepositoryRef
from jobs.commands.status import StatusComment
from jobs.queue.order import Lane, Order


class ScanOrder(Order):
    """What to scan is in the task's row of `repository_scans`."""

    kind = "scan"
    lane = Lane.RUNS
    seconds = 2 * 60 * 60

    repository: RepositoryRef
    status: StatusComment | None = None


class ApplyOrder(Order):
    """Someone with write access asked for the safe patch as a pull request."""

    kind = "apply"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    status: StatusComment
    scan_task_id: str | None = None  # a button is about its own scan, a comment about the latest
    push: bool = False


class PushOrder(ApplyOrder):
    """The same request again, once it is known to need a checkout, which would hold up other answers."""

    lane = Lane.CHORES
    seconds = 20 * 60

    push: bool = True


class FollowOrder(Order):
    """A pull request was opened, pushed to or closed. GitHub is asked how it stands now."""

    kind = "follow"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int
    action: str
    before: str | None = None  # the head that a push replaced


class ButtonOrder(Order):
    """Someone pressed "Re-run" or "Apply". Nothing has checked yet that they may."""

    kind = "button"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    sender: str
    app_id: str | None = None
    head_sha: str | None = None
    external_id: str | None = None  # None for a whole suite
    check_run_id: int | None = None
    pull_numbers: tuple[int, ...] = ()  # empty for forks
    apply: bool = False
    risk: bool = False  # the check run is the one on known risks
