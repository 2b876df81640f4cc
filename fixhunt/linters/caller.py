"""Running one of a spec's commands, and reading what it prints."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter

from fixhunt.errors import FixhuntError
from fixhunt.linters.calls import VARIABLES, LinterCall, Query
from fixhunt.linters.extras import Extras
from fixhunt.linters.place import Place
from fixhunt.linters.release import Release
from fixhunt.linters.rules import Selection
from fixhunt.linters.selectors import select
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.template import Variables, expand, fill
from fixhunt.sandbox.command import Completed, Mount

TIMEOUT_SECONDS = 1800
OUTPUT_LIMIT = 512 * 1024 * 1024

_T = TypeVar("_T")
_FEWER = "Choose fewer rules with --rules."
_SIGNALS = range(129, 128 + 65)


class LinterCrashError(FixhuntError):
    """An internal error or death by a signal, as opposed to a bad configuration."""


class LinterTimeoutError(FixhuntError):
    pass


@dataclass(frozen=True, slots=True)
class Caller:
    spec: ToolSpec
    release: Release
    extras: Extras | None = None

    def __str__(self) -> str:
        return f"{self.spec.id} {self.release.version}"

    def variables(self, selection: Selection) -> Variables:
        rules = selection.rules or ()
        names = [rule.alias if rule.alias and len(rules) > 1 else rule.id for rule in rules]
        if selection.everything and self.spec.all_rules:
            # Its own word keeps what a list would override, such as the choice between two opposite rules.
            names = [self.spec.all_rules, *(rule.id for rule in rules if not rule.stable)]
        runtime = selection.runtime
        return {
            "rules": names,
            "preview": any(not rule.stable for rule in rules),
            "isolated": selection.isolated,
            "unsafe": selection.unsafe,
            "runtime": self.spec.runtime_name(runtime, self.release.version) if runtime else "",
        }

    def call(
        self, place: Place, call: LinterCall, variables: Variables, timeout: float = TIMEOUT_SECONDS
    ) -> Completed:
        done = self.run(place, call, variables, timeout)
        self.check(call, done)
        return done

    def run(
        self,
        place: Place,
        call: LinterCall,
        variables: Variables,
        timeout: float = TIMEOUT_SECONDS,
        output_limit: int = OUTPUT_LIMIT,
    ) -> Completed:
        """Run a command of the spec. Unlike `call`, it returns whatever the outcome."""
        launcher, extras = self.release.launcher, self.extras and self.extras.folder
        variables = {
            **dict.fromkeys(VARIABLES, ()),
            **variables,
            "program": str(self.release.program if launcher else place.cwd / self.release.program),
            "version": self.release.version,
            "helpers": str(self.spec.helpers or ""),
            "extras": str(extras or ""),
            "plugins": self.extras.plugins if self.extras else (),
        }
        return place.run(
            [*launcher, *expand(call.command, variables)],
            timeout=timeout,
            env={name: fill(value, variables) for name, value in self.spec.env.items()},
            mounts=[
                Mount(folder, folder)
                for folder in (self.release.cached, self.release.home, self.spec.helpers, extras)
                if folder
            ],
            output_limit=output_limit,
        )

    def check(self, call: LinterCall, done: Completed) -> None:
        """Raise unless the call worked."""
        stderr = done.stderr.decode(errors="replace")
        detail = (stderr or done.stdout[-4000:].decode(errors="replace"))[-4000:]
        if (call.crash and call.crash.search(stderr)) or done.exit in _SIGNALS:
            raise LinterCrashError(f"{self} crashed.", "Try another release with --tool-version.", detail)
        if done.timed_out:
            raise LinterTimeoutError(f"{self} timed out.", _FEWER, detail)
        if done.limit_hit:
            raise FixhuntError(f"{self} {done.limit_hit}.", _FEWER, stderr[-4000:])
        if done.exit not in call.ok:
            remedy = (
                "Mend what it reports. If it misses a package, install the project's dependencies."
                " A scan with --isolated ignores the repository's configuration."
            )
            raise FixhuntError(f"{self} failed with exit status {done.exit}.", remedy, detail)

    def read(self, query: Query, done: Completed, shape: TypeAdapter[_T]) -> _T:
        try:
            data = _parsed(query, done.stdout)
            return shape.validate_python(select(query.select, data) if query.select else data)
        except MemoryError:
            raise FixhuntError(f"The output of {self} does not fit into memory.", _FEWER) from None
        except (ValueError, yaml.YAMLError) as error:
            detail = f"{str(error)[:1000]}\n{done.stderr.decode(errors='replace')[-2000:]}"
            raise FixhuntError(
                f"The output of {self} does not fit its spec.",
                "Try another release with --tool-version.",
                detail,
            ) from error

    def ask(self, place: Place, query: Query, variables: Variables, shape: TypeAdapter[_T]) -> _T:
        return self.read(query, self.call(place, query, variables), shape)


def _parsed(query: Query, output: bytes) -> Any:
    text = output.decode(errors="replace")
    if query.pattern:
        return [match.groupdict() for match in query.pattern.finditer(text)]
    if query.format == "yaml":
        # Every scalar stays text, so that code such as `no` or `0x1` is not read as a value.
        return list(yaml.load_all(text, yaml.CBaseLoader))
    return json.loads(text)
