"""What a comment asks the App to do."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from fixhunt.github.repository import RepositoryRef
from jobs.queue.order import Lane, Order


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ScanCommand(_Frozen):
    name: Literal["scan"] = "scan"
    rules: tuple[str, ...] | None = None
    unsafe: bool = False
    everywhere: bool = False


class ApplyCommand(_Frozen):
    name: Literal["apply"] = "apply"


class RiskCommand(_Frozen):
    name: Literal["risk"] = "risk"


class HuntCommand(_Frozen):
    name: Literal["hunt"] = "hunt"
    rule: str
    unsafe: bool = False


class FixCommand(_Frozen):
    name: Literal["fix"] = "fix"


class UsageCommand(_Frozen):
    """Asks for help, or needs it."""

    name: Literal["help"] = "help"
    complaint: str = ""


Command = Annotated[
    ScanCommand | ApplyCommand | RiskCommand | HuntCommand | FixCommand | UsageCommand,
    Field(discriminator="name"),
]


class CommandRequest(Order):
    """Nothing has checked yet that the sender may ask for this."""

    kind = "answer"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    number: int  # of the pull request or issue
    is_pull: bool = False
    sender: str
    # The payload calls the sender an owner, member or collaborator. It grants nothing.
    is_insider: bool = False
    command: Command
    comment_id: int | None = None  # a label has none
    asked_at: datetime | None = None  # by GitHub's clock
