"""The few statements that a fix rewrites, before and after. Parsing only those keeps a scan linear."""

import ast
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fixhunt.domain.fix import Edit, Fix, splice
from fixhunt.languages.python.marks import blocks_of
from fixhunt.languages.python.syntax import Spans, parse

# The most bytes parsed for one file's fixes. Many fixes in one huge statement would each parse all of it.
_PARSE_ALLOWANCE = 4_000_000


@dataclass(frozen=True, slots=True)
class Region:
    parents: tuple[ast.stmt, ...]  # the statements around the block, outermost first
    block: Sequence[ast.stmt]
    first: int  # block[first:last] is rewritten
    last: int
    new: Sequence[ast.stmt] | None  # None if what takes their place could not be parsed


class Regions:
    """Finds the regions of one file's fixes."""

    def __init__(self, tree: ast.Module, spans: Spans) -> None:
        self._tree = tree
        self._spans = spans
        self._allowance = _PARSE_ALLOWANCE
        self._known: dict[tuple[Edit, ...], Region] = {}  # many fixes add the same import

    def of(self, fix: Fix) -> list[Region]:
        groups: list[list[Edit]] = []
        last_statement = -1
        for edit in sorted(fix.edits):
            first, last = self._touched(self._tree.body, edit.start, edit.end)
            if groups and first < last_statement:
                groups[-1].append(edit)
            else:
                groups.append([edit])
            last_statement = last
        regions = [self._region(tuple(group)) for group in groups]
        if len(groups) > 1 and any(region.new is None for region in regions):
            return [self._region(tuple(sorted(fix.edits)))]  # the edits only parse together
        return regions

    def _region(self, edits: tuple[Edit, ...]) -> Region:
        if edits not in self._known:
            candidates = list(self._candidates(edits[0].start, edits[-1].end))
            parsed = (self._parsed(candidate, edits) for candidate in candidates)
            self._known[edits] = next(filter(None, parsed), candidates[0])
        return self._known[edits]

    def _candidates(self, start: int, end: int) -> Iterator[Region]:
        """Ever wider runs of statements around these bytes."""
        for parents, block in reversed(self._blocks_around(start, end)):
            first, last = self._touched(block, start, end)
            yield Region(parents, block, first, last, None)
            yield Region(parents, block, max(first - 1, 0), min(last + 1, len(block)), None)
        yield Region((), self._tree.body, 0, len(self._tree.body), None)

    def _blocks_around(self, start: int, end: int) -> list[tuple[tuple[ast.stmt, ...], list[ast.stmt]]]:
        spans = self._spans
        found: list[tuple[tuple[ast.stmt, ...], list[ast.stmt]]] = [((), self._tree.body)]
        while True:
            parents, block = found[-1]
            first, last = self._touched(block, start, end)
            inner = [
                each
                for each in (blocks_of(block[first]) if last - first == 1 else ())
                if self._line_start(spans.start(each[0])) <= start
                and end <= self._line_end(spans.end(each[-1]))
            ]
            if not inner:
                return found
            found.append(((*parents, block[first]), inner[0]))

    def _touched(self, block: Sequence[ast.stmt], start: int, end: int) -> tuple[int, int]:
        """The statements that share a line with these bytes."""
        start, end = self._line_start(start), self._line_end(max(start, end - 1))
        first = bisect_right(block, start, key=self._spans.end)
        return first, max(first, bisect_left(block, end, key=self._spans.start))

    def _parsed(self, region: Region, edits: Sequence[Edit]) -> Region | None:
        spans = self._spans
        old = region.block[region.first : region.last]
        start = self._line_start(min([edits[0].start, *map(spans.start, old[:1])]))
        end = self._line_end(max([edits[-1].end - 1, edits[0].start, *map(spans.end, old[-1:])]))
        indent = spans.indent(spans.start(region.block[0])) if region.parents else b""
        if indent.strip() or self._allowance < 0:
            return None
        self._allowance -= end - start
        text = splice(spans.source[start:end], (Edit(e.start - start, e.end - start, e.text) for e in edits))
        if end < len(spans.source) and text and not text.endswith((b"\n", b"\r")):
            return None  # it joins the next line
        before, after = _statements(spans.source[start:end], indent), _statements(text, indent)
        if before is None or after is None or len(before) != len(old):
            return None
        return Region(region.parents, region.block, region.first, region.last, after)

    def _line_start(self, offset: int) -> int:
        return self._spans.source.rfind(b"\n", 0, offset) + 1

    def _line_end(self, offset: int) -> int:
        return self._spans.source.find(b"\n", offset) + 1 or len(self._spans.source)


def _statements(text: bytes, indent: bytes) -> list[ast.stmt] | None:
    """None unless these lines are whole statements at just this depth."""
    if not indent:
        tree = parse(text)
        return tree.body if tree else None
    tree = parse(b"if 1:\n%bpass\n%b\n%bpass\n" % (indent, text, indent))
    match tree:
        case ast.Module(body=[ast.If(body=[_, *statements, _], orelse=[])]):
            return statements
    return None
