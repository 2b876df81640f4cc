"""A command on its way to being run, to which each runner adds what makes it report."""

import re
import shlex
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

    def prepending(self, name: str, value: str, separator: str = " ") -> "Invocation":
        """Also where the command sets the variable itself, which would drop the value."""
        assignment = rf"(?<![\w$'\"{{]){name}=(?=\S)"
        command = re.sub(assignment, lambda found: found[0] + shlex.quote(value + separator), self.command)
        joined = separator.join(filter(None, [value, self.env.get(name)]))
        return replace(self, command=command).setting(**{name: joined})
