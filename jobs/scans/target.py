"""What a scan of a repository looks at, and which command it serves: `scan`, `verify` or `adopt`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from fixhunt.github import checks


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ScanCommand(_Frozen):
    """Try the linter's fixes."""

    check_name: ClassVar[str] = checks.NAME

    name: Literal["scan"] = "scan"
    rules: tuple[str, ...] | None = None
    unsafe: bool = False
    everywhere: bool = False


class VerifyCommand(_Frozen):
    """Try a pull request's own hunks."""

    check_name: ClassVar[str] = checks.VERIFY_NAME

    name: Literal["verify"] = "verify"


class AdoptCommand(_Frozen):
    """Try rules that the default branch doesn't enable."""

    check_name: ClassVar[str] = checks.ADOPT_NAME

    name: Literal["adopt"] = "adopt"
    rules: tuple[str, ...] | None = None
    unsafe: bool = False


CheckCommand = ScanCommand | VerifyCommand | AdoptCommand  # each reports in a check run of its own name

_COMMANDS: dict[str, type[CheckCommand]] = {
    "scan": ScanCommand,
    "verify": VerifyCommand,
    "adopt": AdoptCommand,
}


class MergeGroup(_Frozen):
    """The pull requests that a merge queue has put together, on a temporary branch."""

    branch: str
    base_branch: str


@dataclass(frozen=True, slots=True)
class ScanTarget:
    """A commit of a pull request, of a merge group, or else of the default branch."""

    head_sha: str
    command: CheckCommand
    pull_number: int | None = None
    issue_number: int | None = None  # where a scan of the default branch was asked for
    automatic: bool = False
    merge_group: MergeGroup | None = None

    @classmethod
    def of(cls, row: Any) -> "ScanTarget":
        """From a row of `repository_scans`."""
        fields = dict(row.command)
        base_branch = fields.pop("base_branch", None)
        group = MergeGroup(branch=row.branch, base_branch=base_branch) if base_branch else None
        command = _COMMANDS[fields.get("name", "scan")].model_validate(fields)
        return cls(row.head_sha, command, row.pull_number, row.issue_number, row.automatic, group)

    @property
    def columns(self) -> dict[str, Any]:
        group = self.merge_group
        base = {"base_branch": group.base_branch} if group else {}
        return {
            "head_sha": self.head_sha,
            "command": self.command.model_dump(mode="json") | base,
            "pull_number": self.pull_number,
            "issue_number": self.issue_number,
            "automatic": self.automatic,
            "branch": group.branch if group else None,
        }

    @property
    def is_default_branch(self) -> bool:
        return not (self.pull_number or self.merge_group)

    @property
    def whole_repository(self) -> bool:
        return self.is_default_branch or (isinstance(self.command, ScanCommand) and self.command.everywhere)

    @property
    def offers_patch(self) -> bool:
        """A verification's patch is a part of the pull request itself, and a merge group takes no commit."""
        return not (isinstance(self.command, VerifyCommand) or self.merge_group)
