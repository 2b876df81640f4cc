"""The records that a spec selects from a linter's output, sorted by file."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from fixhunt.linters.positions import Position

# How the difference made by a one-rule fix is shared: by nearness, or as one fix for the whole file.
Diff = Literal["near", "whole"]


@dataclass(frozen=True, slots=True)
class EditRecord:
    start: Position
    end: Position | None = None
    length: int = 0  # in bytes, instead of `end`
    text: str | None = None
    file: str | None = None


@dataclass(frozen=True, slots=True)
class FixRecord:
    edits: tuple[EditRecord, ...]
    safe: bool = True


@dataclass(frozen=True, slots=True)
class LintRecord:
    file: str
    start: Position
    end: Position | None = None
    rule: str | None = None
    message: str = ""
    syntax_error: bool | None = False
    crash: bool | None = False
    fixes: tuple[FixRecord, ...] = ()
    diff: Diff | None = None
    diff_is_unsafe: bool | None = False  # so a --fix without unsafe fixes need not be tried
    directory: str | None = None  # what its paths are relative to
    cell: int | None = None  # the notebook's cell, from 1, in which its positions count
    spans_files: bool = False


def by_file(records: Iterable[LintRecord], locate: Callable[[str, str], str]) -> dict[str, list[LintRecord]]:
    """Group records by file. One seen from several units counts once, and loses a fix of other files."""
    sightings: dict[tuple[str, Position, Position | None, str | None, str], list[LintRecord]] = {}
    tangled: set[tuple[str, str | None]] = set()
    for record in records:
        file = locate(record.file, record.directory or "")
        names = {edit.file for fix in record.fixes for edit in fix.edits}
        touched = {file, *(locate(name, record.directory or "") for name in names if name)}
        if len(touched) > 1:
            tangled |= {(other, record.rule) for other in touched}
            record = replace(record, spans_files=True)
        sightings.setdefault((file, record.start, record.end, record.rule, record.message), []).append(record)
    files: dict[str, list[LintRecord]] = {}
    for (file, *_), seen in sightings.items():
        first = next((record for record in seen if record.fixes), seen[0])
        if any(record.spans_files for record in seen) or (first.diff and (file, first.rule) in tangled):
            first = replace(first, fixes=(), diff=None, spans_files=True)
        files.setdefault(file, []).append(first)
    return files
