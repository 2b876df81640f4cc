"""A linter's remarks, from the records that its spec selects to byte offsets and fixes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fixhunt.domain.fix import Edit, Fix
from fixhunt.domain.site import Site
from fixhunt.linters.calls import Unit
from fixhunt.linters.positions import Positions
from fixhunt.linters.records import Diff, EditRecord, FixRecord, Record
from fixhunt.linters.rules import Selection


@dataclass(frozen=True, eq=False, slots=True)
class Diagnostic:
    rule: str
    message: str
    start: int
    end: int
    edits: tuple[Edit, ...] = ()  # empty without a fix that was asked for
    safe: bool = True
    diff: Diff | None = None  # its edits have to be learned from a one-rule fix


@dataclass(slots=True)
class Report:
    diagnostics: dict[str, list[Diagnostic]] = field(default_factory=dict)
    errors: dict[str, list[str]] = field(default_factory=dict)  # why a file doesn't parse or can't be read
    spanning: Counter[str] = field(default_factory=Counter)  # by rule: fixes that edit several files


def read_diagnostics(
    records: Sequence[Record], source: bytes, unit: Unit, selection: Selection
) -> list[Diagnostic]:
    positions = Positions(source, unit)
    diagnostics = []
    for record in records:
        rule = record.rule
        if record.syntax_error or not rule or not selection.includes(rule):
            continue
        fix = next((fix for fix in record.fixes if fix.safe or selection.unsafe), FixRecord(()))
        start = positions.offset(record.start)
        end = start if record.end is None else positions.offset(record.end)
        edits = () if record.diff else _edits(fix, source, positions)
        diagnostics.append(Diagnostic(rule, record.message, start, end, edits, fix.safe, record.diff))
    return sorted(diagnostics, key=lambda diagnostic: (diagnostic.start, diagnostic.end, diagnostic.rule))


def _edits(fix: FixRecord, source: bytes, positions: Positions) -> tuple[Edit, ...]:
    edits: list[Edit] = []
    placed = [_placed(edit, positions) for edit in fix.edits]
    for start, end, content in sorted(placed, key=lambda edit: edit[:2]):
        text = content.encode("utf-8", "surrogatepass")
        if edits and edits[-1].start == edits[-1].end == start:
            text = edits.pop().text + text  # two edits at one place keep the linter's order
        edits.append(Edit(start, end, text))
    changes_something = any(source[edit.start : edit.end] != edit.text for edit in edits)
    overlapping = any(first.end > second.start for first, second in pairwise(edits))
    return tuple(edits) if changes_something and not overlapping else ()


def _placed(edit: EditRecord, positions: Positions) -> tuple[int, int, str]:
    start = positions.offset(edit.start)
    return start, start + edit.length if edit.end is None else positions.offset(edit.end), edit.text or ""


def fixes_in(file: str, source: bytes, diagnostics: Sequence[Diagnostic]) -> list[Fix]:
    """One fix for each distinct set of edits, however many rules propose it."""
    positions = Positions(source, "code-points")
    proposers: dict[tuple[Edit, ...], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        if diagnostic.edits:
            proposers.setdefault(diagnostic.edits, []).append(diagnostic)

    def site(diagnostic: Diagnostic) -> Site:
        line, column = positions.line_and_column(diagnostic.start)
        end_line, _ = positions.line_and_column(max(diagnostic.start, diagnostic.end - 1))
        return Site(file, line, column, end_line, diagnostic.rule, diagnostic.message, diagnostic.safe)

    return [
        Fix(tuple(map(site, group)), edits, group[0].start, group[0].end)
        for edits, group in proposers.items()
    ]
