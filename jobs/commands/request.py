"""What a comment asks the App to do."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from jobs.scans.target import CheckCommand


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ApplyCommand(_Frozen):
    name: Literal["apply"] = "apply"
    here: bool = False  # on the pull request itself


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
    CheckCommand | ApplyCommand | RiskCommand | HuntCommand | FixCommand | UsageCommand,
    Field(discriminator="name"),
]
