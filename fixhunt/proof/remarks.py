"""Telling which of a tool's remarks are new after changes, though lines have moved and words have changed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from fixhunt.domain.fix import Fix

_MAX_LINE_PAIRS = 4_000_000  # comparing lines takes quadratic time at worst


@dataclass(frozen=True, slots=True)
class Remark:
    file: str
    lines: range  # of the unmodified file, from 0: its line, or those that became the changed block it is in
    code: str
    message: str


def line_blocks(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[bool, range, range]]:
    """Each stretch of lines: whether it is equal, and where it lies in the old text and in the new."""
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) * len(new) > _MAX_LINE_PAIRS)
    for tag, a, b, c, d in matcher.get_opcodes():
        yield tag == "equal", range(a, b), range(c, d)


class LineMap:
    """From the lines of a changed file to those of the unmodified one. All count from 0."""

    def __init__(self, old: bytes, new: bytes) -> None:
        self._source = old
        self._lines = old_lines = old.splitlines(keepends=True)
        self._ends = list(accumulate(map(len, old_lines)))
        self._origins: list[range] = []
        self._blocks: dict[int, range] = {}
        for _, before, after in line_blocks(old_lines, new.splitlines(keepends=True)):
            if len(before) == len(after):
                self._origins += [range(line, line + 1) for line in before]
            else:
                self._origins += [before or range(before.start, before.start + 1)] * len(after)
                self._blocks |= dict.fromkeys(before, before)

    def of_new(self, line: int) -> range:
        return self._origins[line] if 0 <= line < len(self._origins) else range(line, line + 1)

    def of_old(self, line: int) -> range:
        return self._blocks.get(line, range(line, line + 1))

    def of_fix(self, fix: Fix) -> set[int]:
        """The lines that its edits touch."""
        edits = (edit.trimmed(self._source) for edit in fix.edits)
        spans = ((self.line_at(e.start), self.line_at(max(e.start, e.end - 1))) for e in edits)
        return {line for first, last in spans for line in range(first, last + 1)}

    def text(self, lines: Iterable[int]) -> str:
        return b"".join(self._lines[n] for n in lines if n < len(self._lines)).decode(errors="replace")

    def line_at(self, offset: int) -> int:
        return bisect_left(self._ends, offset + 1)


def new_remarks(before: Sequence[Remark], after: Sequence[Remark], *, any_code: bool = False) -> list[Remark]:
    """Those that stand for no earlier one. With `any_code`, one in an earlier one's place does."""
    likenesses: list[Callable[[Remark], object]] = [
        lambda remark: remark,
        lambda remark: (remark.file, remark.code, remark.message),  # moved
        lambda remark: (remark.file, remark.code, remark.lines),  # reworded
    ]
    if any_code:
        likenesses.append(lambda remark: (remark.file, remark.lines))
    for likeness in likenesses:
        before, after = _without(before, after, likeness), _without(after, before, likeness)
    return list(after)


def _without(
    remarks: Sequence[Remark], others: Sequence[Remark], key: Callable[[Remark], object]
) -> list[Remark]:
    unmatched, left = Counter(map(key, others)), []
    for remark in remarks:
        unmatched[key(remark)] -= 1
        if unmatched[key(remark)] < 0:
            left.append(remark)
    return left
