"""A linter's remarks, from the records that its spec selects to byte offsets and fixes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fixhunt.domain.finding import Kind, Site
from fixhunt.domain.fix import Edit, Fix
from fixhunt.domain.result import Omission
from fixhunt.linters.calls import Unit
from fixhunt.linters.positions import Positions
from fixhunt.linters.records import Diff, EditRecord, FixRecord, LintRecord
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
    overlapping: bool = False  # it has a fix, whose edits can't be applied


@dataclass(frozen=True, slots=True)
class Rewritten:
    """A file after the linter's own --fix."""

    text: bytes
    trouble: Kind | None = None
    message: str = ""


@dataclass(slots=True)
class Report:
    diagnostics: dict[str, list[Diagnostic]] = field(default_factory=dict)
    errors: dict[str, list[str]] = field(default_factory=dict)  # why a file doesn't parse or can't be read
    left_out: list[tuple[Omission, str, str]] = field(default_factory=list)  # a fix's reason, file and rule
    notes: list[str] = field(default_factory=list)
    # By file, what --fix makes of it with the same selection, where that had to be run to learn the fixes.
    rewritten: dict[str, Rewritten] = field(default_factory=dict)


def read_diagnostics(
    records: Sequence[LintRecord], source: bytes, unit: Unit, selection: Selection
) -> list[Diagnostic]:
    positions = Positions(source, unit)
    diagnostics = []
    for record in records:
        rule = record.rule
        if record.syntax_error or not rule or not selection.includes(rule):
            continue
        fix = _allowed_fix(record, selection)
        start = positions.offset(record.start)
        end = start if record.end is None else positions.offset(record.end)
        diff = record.diff if fix.edits or not record.fixes else None
        edits = () if diff else _edits(fix, source, positions)
        overlapping = any(first.end > second.start for first, second in pairwise(edits))
        usable = () if overlapping else edits
        safe = fix.safe and not (diff and record.diff_is_unsafe)
        diagnostics.append(Diagnostic(rule, record.message, start, end, usable, safe, diff, overlapping))
    return sorted(diagnostics, key=lambda diagnostic: (diagnostic.start, diagnostic.end, diagnostic.rule))


def omission(record: LintRecord, selection: Selection, *, in_tried_file: bool) -> Omission | None:
    """Why this remark's fix is left out. None if it is tried, or has none that the selection asks for."""
    has_fix = record.spans_files or record.diff or _allowed_fix(record, selection).edits
    if not has_fix or record.syntax_error:
        return None
    if not record.rule:
        return Omission.NO_RULE if selection.rules is None else None
    if not selection.includes(record.rule):
        return None
    if record.spans_files:
        return Omission.SEVERAL_FILES
    return None if in_tried_file else Omission.OTHER_FILE_TYPE


def _allowed_fix(record: LintRecord, selection: Selection) -> FixRecord:
    return next((fix for fix in record.fixes if fix.safe or selection.unsafe), FixRecord(()))


def _edits(fix: FixRecord, source: bytes, positions: Positions) -> tuple[Edit, ...]:
    edits: list[Edit] = []
    placed = [_placed(edit, positions) for edit in fix.edits]
    for start, end, content in sorted(placed, key=lambda edit: edit[:2]):
        text = content.encode("utf-8", "surrogatepass")
        if edits and edits[-1].start == edits[-1].end == start:
            text = edits.pop().text + text  # two edits at one place keep the linter's order
        edits.append(Edit(start, end, text))
    changes_something = any(source[edit.start : edit.end] != edit.text for edit in edits)
    return tuple(edits) if changes_something else ()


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
