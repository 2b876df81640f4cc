"""The steps that can speak for or against a fix, and the witness of a harm that the tests missed."""

from dataclasses import dataclass
from enum import StrEnum


class Evidence(StrEnum):
    """A step that compared the program before and after a fix, and saw no difference. Cheapest first."""

    SYNTAX = "syntax"  # the tree, less what cannot matter
    INTERFACE = "interface"  # what importing the module, and each of its importers, gives
    TESTS = "tests"  # the outcomes of the tests that ran the changed code
    VALUES = "values"  # what the enclosing function did while the tests ran
    CALLS = "calls"  # what it does on inputs that were made for it

    @classmethod
    def strongest_first(cls) -> tuple["Evidence", ...]:
        return cls.CALLS, cls.VALUES, cls.INTERFACE, cls.SYNTAX, cls.TESTS


class SeenBy(StrEnum):
    """The step that saw a finding."""

    LINTER = "linter"  # it needed no run
    TESTS = "tests"
    INTERFACE = "interface"
    TYPES = "types"  # the project's own type checker or build
    VALUES = "values"
    CALLS = "calls"


@dataclass(frozen=True, slots=True)
class ProposedTest:
    """A witness as a new test file for the project's own runner. It passes without the fix."""

    file: str
    text: str


@dataclass(frozen=True, slots=True)
class Witness:
    """A shell command that shows a finding in the project's folder, without fixhunt."""

    seen_by: SeenBy
    command: str
    before: str  # what it prints, and how it exits if that is not with 0
    after: str
    test: ProposedTest | None = None
