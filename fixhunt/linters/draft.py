"""One file on its way to a fixpoint: apply what fits, lint again, apply again."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Edit, splice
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
            if diagnostic in pairs:
                continue
            sites = waiting.get((diagnostic.rule, sign(diagnostic)))
            if sites:
                pairs[diagnostic] = sites.pop()
                del unpaired[pairs[diagnostic]]
    for diagnostic in diagnostics:
        if diagnostic not in pairs and diagnostic.edits:
            overlapping = (s for s in unpaired if s.start <= diagnostic.end and diagnostic.start <= s.end)
            if found := next((site for site in overlapping if site.rule == diagnostic.rule), None):
                pairs[diagnostic] = found
                del unpaired[found]
    return pairs


Edits = tuple[Edit, ...]

MAX_GROWTH = 20  # times the file's size, beyond which its fixes are taken to feed on each other
_MAX_LOOP_LINES = 3


class Draft:
    """One file while it is fixed. The caller lints each `propose()` and answers with `accept` or `reject`."""

    def __init__(
        self,
        source: bytes,
        diagnostics: Sequence[Diagnostic],
        wanted: Collection[Edits],
        follows_up: Callable[[str], bool],
        max_passes: int,
        head_start: Edits = (),
    ) -> None:
        """`follows_up` tells whether a rule's fixes that only appear later are applied too.

        `head_start` is what the linter's own --fix did with just these fixes, and is proposed first.
        """
        self.text = source
        self.fault: tuple[Kind, str] | None = None
        self.loop: tuple[str, ...] = ()  # the rules whose fixes never end
        self.loop_lines: tuple[int, ...] = ()  # where in `text` they were still at work
        self.has_follow_ups = False
        self.unapplied: set[Edits] = set()  # wanted fixes that were not made, and are still reported
        self._follows_up = follows_up
        self._head_start = head_start
        self._passes_left = max_passes
        self._max_size = MAX_GROWTH * (len(source) + 4096)
        self._rules_by_pass: list[set[str]] = []
        self._seen = {source: 0}  # after how many passes each text came about
        self._queue = [d for d in diagnostics if d.edits in wanted]
        self._batch: list[Edits] = []
        self._batch_limit: int | None = None
        self._chosen = Counter(d.rule for d in self._queue)
        self._others = Counter(d.rule for d in diagnostics) - self._chosen
        self._remaining: Counter[str] = Counter()
        self._tracked = {
            Tracked(
                d.rule, d.message, d.start, d.end, source[d.start : d.end], d.edits in wanted, d.edits
            ): d.edits
            for d in diagnostics
            if d.edits
        }

    @property
    def done(self) -> bool:
        return self.fault is not None or not self._queue

    @property
    def left_behind(self) -> Counter[str]:
        return (self._remaining - self._others) & self._chosen

    def propose(self) -> bytes:
        self._batch = [self._head_start] if self._head_start else _fitting(self._queue)[: self._batch_limit]
        return splice(self.text, self._edits)

    def reject(self, proposal: bytes, error: str, kind: Kind = Kind.BREAKS_SYNTAX) -> None:
        """Take back a proposal that does not parse, or does not compile."""
        if self._head_start:
            self._head_start = ()  # fix by fix, the blame falls on the right one
        elif len(self._batch) == 1:
            verb = "parse" if kind is Kind.BREAKS_SYNTAX else "compile"
            self.text, self.fault = proposal, (kind, f"The fixed file does not {verb}: {error}")
        else:
            # Fixes that are sound alone can clash, as when each removes one of a block's two statements.
            self._batch_limit = len(self._batch) // 2

    def accept(self, proposal: bytes, diagnostics: Sequence[Diagnostic]) -> None:
        applied = set(self._batch)
        self._rules_by_pass.append({d.rule for d in self._queue if d.edits in applied})
        pending = [site for site, edits in self._tracked.items() if edits not in applied]
        tracked = shift(pending, self.text, self._edits)
        known = recognize(tracked, diagnostics, proposal)
        self._tracked = dict.fromkeys(tracked, ()) | {site: found.edits for found, site in known.items()}
        # A follow-up may carry the very edit of a site that was left out.
        left_out = {found.edits for found, site in known.items() if not site.wanted}
        self._queue = [
            d
            for d in diagnostics
            if d.edits and d.edits not in left_out and (d in known or self._follows_up(d.rule))
        ]
        self.unapplied = {site.edits for site in known.values() if site.wanted}
        self.has_follow_ups |= bool(self._queue or self._head_start)
        self._head_start = ()
        self._remaining = Counter(d.rule for d in diagnostics)
        if self._batch_limit is None:
            self._passes_left -= 1
        else:
            self._batch_limit = None if 2 * self._batch_limit >= len(self._queue) else 2 * self._batch_limit
        if self._queue and (
            proposal in self._seen or self._passes_left <= 0 or len(proposal) > self._max_size
        ):
            self._give_up(proposal)
        self._seen[proposal] = len(self._rules_by_pass)
        self.text = proposal

    def _give_up(self, proposal: bytes) -> None:
        """Blame the rules that took turns since this text was last seen, or else in the later passes."""
        first = self._seen.get(proposal, len(self._rules_by_pass) // 2)
        self.loop = tuple(sorted(set().union(*self._rules_by_pass[first:]) or {d.rule for d in self._queue}))
        starts = [d.start for d in self._queue if d.rule in self.loop][:_MAX_LOOP_LINES]
        self.loop_lines = tuple(proposal.count(b"\n", 0, start) + 1 for start in starts)
        *others, last = self.loop
        who = f"{', '.join(others)} and {last} keep" if others else f"{last} keeps"
        self.fault = Kind.NOT_FIXPOINT, f"Fixing never ends: {who} offering another fix."

    @property
    def _edits(self) -> set[Edit]:
        return {edit for edits in self._batch for edit in edits}


def _fitting(queue: Iterable[Diagnostic]) -> list[Edits]:
    """The fixes that neither overlap nor touch an earlier one. Equal edits, such as an import, are shared."""
    batch: dict[Edits, None] = {}
    taken: list[Edit] = []

    def clashes(edit: Edit) -> bool:
        index = bisect_left(taken, edit)
        if taken[index : index + 1] == [edit]:
            return False
        return any(o.start <= edit.end and edit.start <= o.end for o in taken[max(index - 1, 0) : index + 1])

    # Linters that report no edits run their rules in the order of their names, and the first one wins.
    for found in sorted(queue, key=lambda d: (d.rule if d.diff == "near" else "", d.edits[0].start)):
        claimed = _claim(found)
        if found.edits not in batch and not any(map(clashes, claimed)):
            batch[found.edits] = None
            for edit in claimed:
                insort(taken, edit)
    return list(batch)


def _claim(found: Diagnostic) -> Edits:
    """Edits that were read from a difference are the least that changed, though all the code was rewritten.

    Two of them in one expression may not touch, yet together give code that neither rule would write.
    """
    if found.diff != "near":
        return found.edits
    start, end = min(found.start, found.edits[0].start), max(found.end, found.edits[-1].end)
    return (Edit(start, end, repr(found.edits).encode()),)
