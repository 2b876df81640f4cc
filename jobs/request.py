"""What a comment asks the App to do."""

from pydantic import BaseModel, ConfigDict

from fixhunt.github.repository import RepositoryRef


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class ScanCommand(_Frozen):
    rules: tuple[str, ...] | None = None
    unsafe: bool = False
    everywhere: bool = False


class UsageCommand(_Frozen):
    """Asks for help, or needs it."""

    complaint: str


class Request(_Frozen):
    """Nothing has checked yet that the sender may ask for this."""

    repository: RepositoryRef
    number: int  # of the pull request or issue
    sender: str
    command: ScanCommand | UsageCommand
