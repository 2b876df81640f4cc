"""A command on its way to being run, to which each runner adds what makes it report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

JUNIT_PIPE = "junit.xml"


@dataclass(frozen=True, slots=True)
class Invocation:
    command: str
    env: Mapping[str, str]
    hooks: Path  # both as the command sees them
    exchange: Path

    def setting(self, **variables: str) -> "Invocation":
        return replace(self, env={**self.env, **variables})

    def appending(self, name: str, value: str, separator: str = " ") -> "Invocation":
        return self.setting(**{name: separator.join(filter(None, [self.env.get(name), value]))})
