"""What hunting needs of a language: making examples run, bending them, shrinking them, running many."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Protocol

from fixhunt.sandbox.command import Completed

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
        self, argv: Sequence[str], *, timeout: float, env: Mapping[str, str] = ..., output_limit: int = ...
    ) -> Completed: ...

    def read_back(self, path: str, /) -> bytes | None: ...


class ProgramHost(Protocol):
    """Where a hunt lets a dialect build and run programs, with the commands of the linter's spec."""

    def folder(self, files: Mapping[str, bytes]) -> AbstractContextManager[ProgramFolder]: ...

    def interpreter(self, script: str) -> list[str]: ...

    def compiler(self, file: str, output: str) -> list[str]: ...


class Dialect(Protocol):
    """Generates and runs one language's programs."""

    @property
    def extension(self) -> str: ...

    @property
    def fences(self) -> tuple[str, ...]:
        """The languages that name this one after the ``` of a rule's documentation."""

    @property
    def batch(self) -> int:
        """How many mutants of one rule to try at a time, which should take about a second."""

    @property
    def introspection(self) -> re.Pattern[str]:
        """Marks a program that looks at its own code."""

    @property
    def unspecified(self) -> re.Pattern[str] | None:
        """Marks a program whose output the language leaves open."""

    def runnable(self, example: str, rng: Random) -> list[str]:
        """A few programs that run the example on plain values and print what it does, plainest first."""

    def mutants(self, program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
        """Up to `count` variants, each with one hazard at or around the place where `fixed` differs."""

    def reductions(self, program: str) -> list[str]:
        """Smaller programs, boldest first. They need not be valid."""

    def run_all(self, host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
        """In as few sandboxes as it takes. Thread-safe."""
