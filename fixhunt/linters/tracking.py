"""Recognizing the unfixed file's sites after other fixes have moved them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate

from fixhunt.domain.fix import Edit
from fixhunt.linters.diagnostics import Diagnostic

_TOKEN = re.compile(rb"\w+|\S")


@dataclass(frozen=True, eq=False, slots=True)
class Tracked:
    rule: str
    message: str
    start: int
    end: int
    text: bytes
    wanted: bool
    edits: tuple[Edit, ...]  # those that it had in the unfixed file


def shift(tracked: Iterable[Tracked], source: bytes, edits: Iterable[Edit]) -> list[Tracked]:
    """Where each site lies once the edits are applied to the source."""
    ordered = sorted(edits)
    starts = [edit.start for edit in ordered]
    growth = list(accumulate((len(e.text) - (e.end - e.start) for e in ordered), initial=0))
    anchors = cache(lambda index: _anchors(source[starts[index] : ordered[index].end], ordered[index].text))

    def move(offset: int, *, is_end: bool) -> int:
        # An end belongs to the byte before it.
        index = bisect_right(starts, offset - is_end) - 1
        if index < 0 or offset - is_end >= ordered[index].end:
            return offset + growth[index + 1]
        within = offset - starts[index]
        if is_end:
            moved = next((new for old, new in anchors(index)[1] if old >= within), len(ordered[index].text))
        else:
            moved = next((new for old, new in reversed(anchors(index)[0]) if old <= within), 0)
        return starts[index] + growth[index] + moved

    return [
        replace(site, start=move(site.start, is_end=False), end=move(site.end, is_end=site.end > site.start))
        for site in tracked
    ]


def _anchors(old: bytes, new: bytes) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The starts and the ends of the tokens that a rewrite kept, as (old, new) offsets."""
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    blocks = SequenceMatcher(None, [t[0] for t in before], [t[0] for t in after]).get_matching_blocks()
    kept = [(before[a + i], after[b + i]) for a, b, size in blocks for i in range(size)]
    return [(a.start(), b.start()) for a, b in kept], [(a.end(), b.end()) for a, b in kept]


def recognize(
    tracked: Sequence[Tracked], diagnostics: Sequence[Diagnostic], source: bytes
) -> dict[Diagnostic, Tracked]:
    """Pair diagnostics with the sites that they are, from the surest sign to the weakest."""
    pairs: dict[Diagnostic, Tracked] = {}
    unpaired = dict.fromkeys(tracked)
    signs: list[Callable[[Tracked | Diagnostic], Hashable]] = [
        lambda it: (it.start, it.end),
        # A sort moves code out of the range that it had.
        lambda it: (it.message, it.text if isinstance(it, Tracked) else source[it.start : it.end]),
        lambda it: it.start,
        lambda it: it.end,
    ]
    for sign in signs:
        waiting: dict[Hashable, list[Tracked]] = {}
        for site in reversed(unpaired):
            waiting.setdefault((site.rule, sign(site)), []).append(site)
        for diagnostic in diagnostics:
            if diagnostic not in pairs and (sites := waiting.get((diagnostic.rule, sign(diagnostic)))):
                pairs[diagnostic] = sites.pop()
                del unpaired[pairs[diagnostic]]
    for diagnostic in diagnostics:
        if diagnostic not in pairs and diagnostic.edits:
            overlapping = (s for s in unpaired if s.start <= diagnostic.end and diagnostic.start <= s.end)
            if found := next((site for site in overlapping if site.rule == diagnostic.rule), None):
                pairs[diagnostic] = found
                del unpaired[found]
    return pairs
