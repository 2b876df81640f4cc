"""The terms in which a language names a project's own type checkers, builds and formatters.

A language only reads the project and writes commands. `fixhunt.proof` installs the programs and runs them.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read
from fixhunt.project import Project


@dataclass(frozen=True, slots=True)
class ToolPackage:
    """Where a program comes from, if the project's environment lacks it."""

    registry: Literal["pypi", "npm"]
    name: str
    program: str
    default: str = ""  # the release for a project that pins none; empty if a tool spec has the package
    hooks: tuple[str, ...] = ()  # the names of its pre-commit repositories, which pin a release
    needs_python: bool = False  # it is a script, which runs under the project's interpreter
    pinned_on_pypi: bool = False  # projects name a wrapper there, which downloads this package when it runs


@dataclass(frozen=True, slots=True, kw_only=True)
class Checker:
    """A type check or a build."""

    name: str  # for a sentence, as in "the project's own mypy"
    commands: tuple[str, ...]  # for a shell; the first that works on the unmodified project counts
    # Finds the groups `file`, `line`, `message` and `code`. Where it finds none, the exit status speaks.
    error: re.Pattern[str]
    package: ToolPackage | None = None
    extensions: tuple[str, ...] = ("",)  # of the files that it reads
    gives_up: tuple[int, ...] = ()  # the exit statuses with which it stops before it has checked everything
    blocking: re.Pattern[str] = re.compile(r"(?!)")  # marks output after which it stops so, too
    # A build may need the network or other programs, so fixes stay safe if it can't run, with a note.
    is_build: bool = False
    part_of: str = ""  # the command of an earlier checker that includes it; it runs only if that can't
    cache_variable: str = ""  # names a folder for its cache, which may trust a file's size and date
    about: str = ""  # the one file that it checks, if its errors name none
    launcher: str = ""  # what a person types before the command, to have the project's programs on PATH


@dataclass(frozen=True, slots=True, kw_only=True)
class Formatter:
    command: str  # for a shell; it rewrites the files that follow it
    package: ToolPackage
    extensions: tuple[str, ...]
    # The project has the program, but may not format with it. It counts if the files are laid out its way.
    is_presumed: bool = False


@dataclass(frozen=True, slots=True)
class OwnTools:
    # Those that may say something else after these changes.
    checkers: Callable[[Project, Changes, Read], Sequence[Checker]] = lambda project, changes, read: ()
    formatters: Callable[[Project], Sequence[Formatter]] = lambda project: ()  # in the order of their use


_TASK_FILES = (
    *(".pre-commit-config.y*ml", ".github/workflows/*.y*ml", ".gitlab-ci.yml", "[Mm]akefile", "[Jj]ustfile"),
    *("tox.ini", "tox.toml", "noxfile.py", "pyproject.toml", "package.json", "lefthook.yml"),
    *("script*/lint*", "script*/check*", "script*/format*"),
)
_COMMENT = re.compile(r"(?m)(?:^|[ \t])#.*")


def task_text(project: Project) -> str:
    """The files in which a project writes down what it runs, less their comments."""
    files = (file for glob in _TASK_FILES for file in project.glob(glob, upwards=True))
    return _COMMENT.sub("", "\n".join(map(project.text, files)))


def has_text(project: Project, pattern: str, *globs: str) -> bool:
    """Whether such a file, here or further up, has a line that starts with the pattern."""
    files = (file for glob in globs for file in project.glob(glob, upwards=True))
    return any(re.search(rf"(?m)^[ \t]*(?:{pattern})", project.text(file)) for file in files)
