"""An observation: what one run of a command showed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Observation:
    exit: int | None  # None when the run was stopped
    stdout: str  # normalized, like stderr
    stderr: str
    timed_out: bool = False
    seconds: float = 0.0
    # By test id; empty if the runner tells none.
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    # By test function with parameters, a digest of its distinct cases.
    cases: Mapping[str, str] = field(default_factory=dict)

    @property
    def ending(self) -> str:
        """How the run ended, in words for a report."""
        if self.timed_out:
            return "timed out"
        return "stopped at a limit" if self.exit is None else f"exit {self.exit}"

    @property
    def errors(self) -> set[str]:
        """The names of the errors that the output mentions."""
        return set(re.findall(r"\b[A-Z]\w*Error\b", self.stdout + self.stderr))

    @property
    def failures(self) -> int:
        return self.count(Outcome.FAILED)

    def count(self, outcome: Outcome) -> int:
        """How many tests ended this way."""
        return sum(each is outcome for each in self.outcomes.values())
