"""What to hunt, and the helpers that its caller may give a hunt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from fixhunt.domain.hunt import RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.hunting.workbench import ToolChoice
from fixhunt.linters.rules import Rule, RuleDocs

ONE_RULE_EFFORT = 4  # one rule can have the time that a sweep gives to several


@dataclass(frozen=True, slots=True)
class HuntOptions:
    choice: ToolChoice = field(default_factory=ToolChoice)
    rules: tuple[str, ...] | None = None  # None: every rule with a fix of the kind asked for
    limit: int | None = None
    unsafe: bool = False
    n: int = 8
    rounds: int = 1
    generations: int | None = 2  # of mutants in a round; None: as many as the linter's spec gives a sweep
    effort: int = 1  # multiplies the mutants of a generation
    seed: int = 0
    examples: tuple[Path, ...] = ()
    against: str | None = None
    jobs: int | None = None


@dataclass(frozen=True, slots=True)
class Tried:
    """What became of a program that a model wrote."""

    program: str
    result: str  # such as "the fix did not apply"


class ProgramWriter(Protocol):
    def __call__(
        self,
        tool: Tool,
        language: str,
        rule: Rule,
        docs: RuleDocs | None,
        count: int,
        earlier: Sequence[Tried],
    ) -> list[str]:
        """Up to `count` programs. Thread-safe, and gives none rather than failing."""

    def stop(self) -> None:
        """Give up on the answers that are awaited."""


class Journal:
    """Hears of a hunt's progress, and may remember an interrupted one. Calls come from one thread."""

    def begin(self, tool: Tool, rules: Sequence[str]) -> Sequence[RuleHunt]:
        """Give back the rules that are done already."""
        return ()

    def finished(self, hunted: RuleHunt) -> None:
        pass
