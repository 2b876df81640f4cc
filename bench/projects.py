"""The list of real projects, with their known answers where a list has them."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from fixhunt.errors import FixhuntError

DEFAULT_LIST = Path(__file__).with_name("projects.json")


class Place(BaseModel, frozen=True):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Breaking(BaseModel, frozen=True):
    rule: str
    sites: frozenset[Place]


class Project(BaseModel, frozen=True):
    ecosystem: str
    name: str
    version: str
    sha256: str = ""
    url: str = ""  # of a git repository, whose commit `version` is
    subfolder: str = ""  # where the project lies in the archive, below its top folder
    deps: tuple[str, ...] = ()
    run: str
    tool: str = ""
    tool_version: str = ""
    rules: tuple[str, ...] | None = None
    # The answers hold for a scan with --isolated and --unsafe.
    rules_with_fixes: dict[str, int] | None = None
    clean_rules: tuple[str, ...] | None = None
    breaking: tuple[Breaking, ...] | None = None


def load_projects(file: Path) -> list[Project]:
    try:
        return TypeAdapter(list[Project]).validate_json(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise FixhuntError(f"{file} is not a list of projects.", detail=str(error)) from error
