"""What hunting needs of a language: making examples run, bending them, shrinking them, running many."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Protocol

from fixhunt.languages.program_files import ProgramFiles
from fixhunt.sandbox.command import Completed, Mount

BUILD_SECONDS = 120.0
ENV = {"NO_COLOR": "1", "PYTHONHASHSEED": "0", "LC_ALL": "C.UTF-8"}  # of every generated program


class Ending(StrEnum):
    OK = "ok"
    ERROR = "error"
    HANG = "hang"
    UNPARSED = "unparsed"
    UNBUILT = "unbuilt"


@dataclass(frozen=True, slots=True)
class QuickRun:
    """How a program ended in a batch. That only picks candidates, which a hunt then examines one by one."""

    ending: Ending
    output: str = ""
    error: str = ""  # the name of its type


@dataclass(frozen=True, slots=True)
class Mutant:
    program: str
    hazard: str  # names the root cause if the fix then goes wrong, such as "precedence"


class ProgramFolder(Protocol):
    """A throwaway folder in the sandbox."""

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        env: Mapping[str, str] = ...,
        mounts: Sequence[Mount] = ...,
        output_limit: int = ...,
    ) -> Completed: ...

    def read_back(self, path: str, /) -> bytes | None: ...


class ProgramHost(Protocol):
    """Where a hunt lets a dialect build and run programs, with the commands of the linter's spec."""

    def folder(self, files: Mapping[str, bytes]) -> AbstractContextManager[ProgramFolder]: ...

    def interpreter(self, script: str) -> list[str]: ...

    def compiler(self, file: str, output: str) -> list[str]: ...

    def installed(self, packages: Sequence[str]) -> Path:
        """The folder that holds these packages from npm."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    """Generates and runs one language's programs. `program_files.py` says how one has several files.

    `runnable`, `mutants` and `reductions` get the text of one file. `run_all` gets whole programs.
    """

    extension: str
    other_extensions: tuple[str, ...] = ()  # an example with one of these keeps it
    stub_extensions: tuple[str, ...] = ()  # no user runs such a file, so its behavior doesn't count
    stand_ins: tuple[str, ...] = ()  # companions that play a library's part, which shrinking would falsify
    fences: tuple[str, ...]  # the languages that name this one after the ``` of a rule's documentation
    batch: int  # how many mutants of one rule to try at a time, which should take about a second
    introspection: re.Pattern[str]  # marks a program that looks at its own code
    # Of a file: how many of its constructs have a result that the language leaves open.
    count_unspecified: Callable[[str], int] = lambda source: 0
    # Of an example: a few programs that run it on plain values and print what it does, plainest first.
    runnable: Callable[[str, Random], list[str]]
    # Of a program, its fixed form and a count: up to so many variants, each with one hazard near the fix.
    mutants: Callable[[str, str, Random, int], list[Mutant]]
    # The same for hazards that add, rename or change other files. Each mutant is a whole program.
    whole_mutants: Callable[[ProgramFiles, str, Random, int], list[Mutant]] | None = None
    reductions: Callable[[str], list[str]]  # smaller programs, boldest first, which need not be valid
    run_all: Callable[[ProgramHost, Sequence[str]], list[QuickRun]]  # in few sandboxes; thread-safe
    # Of a scan's witness, the project's files and a way to read them: the witness as a program of one file.
    standalone: Callable[[str, Collection[str], Callable[[str], bytes | None]], str] | None = None


def without_each_line(program: str) -> list[str]:
    """The reductions of a program that does not parse."""
    lines = program.splitlines(keepends=True)
    return ["".join(lines[:index] + lines[index + 1 :]) for index in range(len(lines))]
