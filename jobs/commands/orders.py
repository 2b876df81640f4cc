"""What follows from a command, besides scans and repairs."""

from fixhunt.github.repository import RepositoryRef
from jobs.commands.status import StatusComment
from jobs.errors.orders import AskedDiagnoseOrder, FixOrder
from jobs.queue.order import Lane, Order


class RiskOrder(Order):
    kind = "risk"
    lane = Lane.CHORES  # a checkout would hold up other answers, and it need not wait for a scan
    seconds = 20 * 60

    repository: RepositoryRef
    status: StatusComment
    set_up: bool = False


class SetUpRiskOrder(RiskOrder):
    """For a linter whose configuration needs the project's packages."""

    lane = Lane.RUNS
    seconds = 60 * 60

    set_up: bool = True


class HuntOrder(Order):
    """What is left at None comes from the repository's default branch. With none, `tool` is needed."""

    kind = "hunt"
    lane = Lane.RUNS
    seconds = 30 * 60

    rule: str
    tool: str | None = None
    release: str | None = None
    unsafe: bool | None = None
    status: StatusComment | None = None


class FixDiagnoseOrder(AskedDiagnoseOrder):
    kind = "fix_diagnose"

    asked: FixOrder


class RefusalOrder(Order):
    kind = "refuse"
    lane = Lane.CHORES

    repository: RepositoryRef
    number: int
    sender: str
