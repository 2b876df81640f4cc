"""Python's syntax tree, in byte offsets."""

import ast
import re
import threading
import warnings
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Sequence
from itertools import accumulate

from fixhunt.domain.fix import Edit, Fix, splice

# The most bytes parsed to tell one file's fixes apart. Past it they count as changing the tree.
_PARSE_ALLOWANCE = 2_000_000
_LAYOUT = re.compile(rb"[\s(),;\\]")
_parsing = threading.Lock()

# Parsing warns of a project's odd escapes. A lasting filter, since catching warnings is not thread-safe.
warnings.filterwarnings("ignore", module="<unknown>")


def parse_or_raise(source: str | bytes) -> ast.Module:
    """`ast.parse`, for one thread at a time. Early releases of Python 3.11 fail when two overlap."""
    with _parsing:
        return ast.parse(source)


def parse(source: bytes) -> ast.Module | None:
    """None also for syntax that is newer than the Python running fixhunt."""
    try:
        return parse_or_raise(source.decode("utf-8-sig"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Spans:
    def __init__(self, source: bytes) -> None:
        self.source = source
        skipped = len(BOM_UTF8) if source.startswith(BOM_UTF8) else 0
        self._starts = list(accumulate(map(len, source[skipped:].splitlines(keepends=True)), initial=skipped))

    def line_start(self, line: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1]

    def start(self, node: ast.stmt | ast.expr) -> int:
        if decorators := getattr(node, "decorator_list", None):
            return self.source.rindex(b"@", 0, self.start(decorators[0]))
        return self._starts[node.lineno - 1] + node.col_offset

    def end(self, node: ast.stmt | ast.expr) -> int:
        return self._starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def indent(self, offset: int) -> bytes:
        return self.source[self._starts[bisect_right(self._starts, offset) - 1] : offset]


def same_syntax_tree(file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
    fixes = [fix for fix in fixes if _may_be_layout(fix, source)]
    tree = parse(source) if fixes else None
    if tree is None:
        return set()
    spans = Spans(source)
    # A statement of a module or a class parses by itself, so each fix costs only those that it touches.
    bodies = [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]
    margins = {start: spans.indent(start) for body in bodies for start in map(spans.start, body[1:])}
    bounds = sorted(
        {0, len(source), *(s - len(margin) for s, margin in margins.items() if not margin.strip())}
    )
    groups: dict[tuple[int, int, str], list[Fix]] = {}
    for fix in fixes:
        first = bounds[bisect_right(bounds, max(fix.edits[0].start - 1, 0)) - 1]
        last = bounds[min(bisect_right(bounds, fix.edits[-1].end), len(bounds) - 1)]
        groups.setdefault((first, last, fix.sites[0].rule), []).append(fix)
    dumps: dict[bytes, str | None] = {}
    allowance = _PARSE_ALLOWANCE

    def dump(text: bytes) -> str | None:
        nonlocal allowance
        if text not in dumps and allowance > 0:
            allowance -= len(text)
            dumps[text] = _dump(text)
        return dumps.get(text)

    def same(start: int, end: int, group: Sequence[Fix]) -> bool:
        edits = {Edit(e.start - start, e.end - start, e.text) for fix in group for e in fix.edits}
        opening = b"class _:\n" if start and source[start] in b" \t" else b""
        before = dump(opening + source[start:end])
        return before is not None and dump(opening + splice(source[start:end], edits)) == before

    found: set[Fix] = set()
    for (start, end, _), group in groups.items():
        found.update(group if same(start, end, group) else (f for f in group if same(start, end, [f])))
    return found


def _may_be_layout(fix: Fix, source: bytes) -> bool:
    """Spares most parses: outside strings and comments, layout changes only a few kinds of character."""
    old = b"".join(source[edit.start : edit.end] for edit in fix.edits)
    new = b"".join(edit.text for edit in fix.edits)
    line = source[source.rfind(b"\n", 0, fix.edits[0].start) + 1 : fix.edits[0].start]
    if any(mark in old + new + line for mark in b"#'\""):
        return True
    return _LAYOUT.sub(b"", old.lower()) == _LAYOUT.sub(b"", new.lower())


def _dump(text: bytes) -> str | None:
    tree = parse(text)
    # The prefix in u"…" is recorded, but means nothing.
    return ast.dump(tree).replace(", kind='u')", ")") if tree else None
