"""Making test runners report each test. Every runner is asked, and whichever the command starts does."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fixhunt.domain.observation import Outcome
from fixhunt.languages.registry import all_runners

JUNIT_PIPE = "junit.xml"


@dataclass(frozen=True, slots=True)
class Invocation:
    """A command on its way to being run, to which each runner adds what makes it report."""

    command: str
    env: Mapping[str, str]
    hooks: Mapping[str, Path]  # by language; these and `exchange` as the command sees them
    exchange: Path

    def setting(self, **variables: str) -> "Invocation":
        return replace(self, env={**self.env, **variables})

    def appending(self, name: str, value: str) -> "Invocation":
        return self.setting(**{name: " ".join(filter(None, [self.env.get(name), value]))})

    def prepending(self, name: str, value: str, separator: str = " ") -> "Invocation":
        """Also where the command sets the variable itself, which would drop the value."""
        assignment = rf"(?<![\w$'\"{{]){name}=(?=\S)"
        command = re.sub(assignment, lambda found: found[0] + shlex.quote(value + separator), self.command)
        joined = separator.join(filter(None, [value, self.env.get(name)]))
        return replace(self, command=command).setting(**{name: joined})


@dataclass(frozen=True, slots=True)
class Runners:
    """A language's test runners. Those that write JUnit XML or TAP unasked need neither function."""

    arm: Callable[[Invocation, frozenset[str] | None], Invocation] = lambda invocation, only: invocation
    read_stdout: Callable[[str], Iterable[tuple[str, Outcome]]] = lambda stdout: ()


def arm_runners(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    """Asks the runners of every language to report. `only` is a wish: one may run more tests than these."""
    for runners in all_runners():
        invocation = runners.arm(invocation, only)
    return invocation
