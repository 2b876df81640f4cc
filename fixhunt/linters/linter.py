"""One release of one linter, run in the sandbox."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import TypeAdapter

from fixhunt.domain.result import Tool
from fixhunt.errors import FixhuntError
from fixhunt.linters.arguments import Variables, expand, fill
from fixhunt.linters.diagnostics import Diagnostic, Record, read_diagnostics
from fixhunt.linters.release import Release
from fixhunt.linters.rules import Rule, Selection
from fixhunt.linters.selectors import select
from fixhunt.linters.spec import Call, Query, ToolSpec
from fixhunt.sandbox.command import Completed, Mount

TIMEOUT_SECONDS = 1800
OUTPUT_LIMIT = 512 * 1024 * 1024
FILES_PER_CALL = 2000  # keeps the command line within what the kernel takes

_T = TypeVar("_T")
_RULES = TypeAdapter(list[Rule])
_RECORDS = TypeAdapter(list[Record])


class Place(Protocol):
    """A disposable copy of the project."""

    @property
    def cwd(self) -> Path:
        """The scanned folder, as a program inside sees it."""

    def read(self, path: str) -> bytes | None:
        """The file as it was handed to the copy, whatever has run there since."""

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        env: Mapping[str, str] = ...,
        mounts: Sequence[Mount] = ...,
        output_limit: int = ...,
    ) -> Completed: ...


@dataclass(slots=True)
class Report:
    diagnostics: dict[str, list[Diagnostic]] = field(default_factory=dict)
    errors: dict[str, list[str]] = field(default_factory=dict)  # why a file doesn't parse or can't be read


@dataclass(frozen=True, slots=True)
class Linter:
    spec: ToolSpec
    release: Release

    def __str__(self) -> str:
        return f"{self.spec.id} {self.release.version}"

    @property
    def tool(self) -> Tool:
        return Tool(self.spec.id, self.release.version, self.release.origin)

    def catalog(self, place: Place) -> list[Rule]:
        return self._read(self.spec.catalog, self._call(place, self.spec.catalog, {}), _RULES)

    def lint(self, place: Place, selection: Selection, files: Sequence[str] = ()) -> Report:
        """Lint these files, or the whole folder, keeping only the fixes that the selection asks for."""
        report = Report()
        for first in range(0, len(files) or 1, FILES_PER_CALL):
            batch = [f"./{file}" for file in files[first : first + FILES_PER_CALL]] or ["."]
            done = self._call(place, self.spec.lint, {**self._variables(selection), "files": batch})
            by_file: dict[str, list[Record]] = {}
            for record in self._read(self.spec.lint, done, _RECORDS):
                by_file.setdefault(record.file, []).append(record)
            for name, records in by_file.items():
                file = _relative(name, place)
                if file.endswith(tuple(self.spec.extensions)) and (source := place.read(file)) is not None:
                    report.diagnostics[file] = read_diagnostics(
                        records, source, self.spec.lint.unit, selection
                    )
                    if errors := [record.message for record in records if record.syntax_error]:
                        report.errors[file] = errors
            if pattern := self.spec.lint.unreadable:
                for match in pattern.finditer(done.stderr.decode(errors="replace")):
                    report.errors.setdefault(_relative(match["file"], place), []).append(match["reason"])
        return report

    def _variables(self, selection: Selection) -> Variables:
        rules = selection.rules or ()
        names = [rule.id for rule in rules]
        if selection.everything and self.spec.all_rules:
            # Its own word keeps what a list would override, such as the choice between two opposite rules.
            names = [self.spec.all_rules, *(rule.id for rule in rules if not rule.stable)]
        return {
            "rules": names,
            "preview": any(not rule.stable for rule in rules),
            "isolated": selection.isolated,
            "unsafe": selection.unsafe,
        }

    def _call(self, place: Place, call: Call, variables: Variables) -> Completed:
        variables = {**variables, "program": str(place.cwd / self.release.program)}
        cached = self.release.cached
        done = place.run(
            expand(call.command, variables),
            timeout=TIMEOUT_SECONDS,
            env={name: fill(value, variables) for name, value in self.spec.env.items()},
            mounts=[Mount(cached, cached)] if cached else [],
            output_limit=OUTPUT_LIMIT,
        )
        stderr = done.stderr.decode(errors="replace")
        if call.crash and call.crash.search(stderr):
            raise FixhuntError(f"{self} crashed.", "Try another release with --tool-version.", stderr[-4000:])
        if done.exit not in call.ok:
            how = f"failed with exit status {done.exit}" if done.exit else done.limit_hit or "timed out"
            remedy = "Mend what it reports, or pass --isolated to ignore the repository's configuration."
            raise FixhuntError(
                f"{self} {how}.", remedy, (stderr or done.stdout.decode(errors="replace"))[-4000:]
            )
        return done

    def _read(self, query: Query, done: Completed, shape: TypeAdapter[_T]) -> _T:
        try:
            return shape.validate_python(select(query.select, json.loads(done.stdout)))
        except ValueError as error:
            detail = f"{str(error)[:1000]}\n{done.stderr.decode(errors='replace')[-2000:]}"
            raise FixhuntError(
                f"The output of {self} does not fit its spec.",
                "Try another release with --tool-version.",
                detail,
            ) from error


def _relative(name: str, place: Place) -> str:
    return os.path.relpath(place.cwd / name, place.cwd)
