"""One file on its way to a fixpoint: apply what fits, lint again, apply again."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Edit, splice
from fixhunt.linters.diagnostics import Diagnostic
from fixhunt.linters.tracking import Tracked, recognize, shift

Edits = tuple[Edit, ...]

MAX_GROWTH = 20  # times the file's size, beyond which its fixes are taken to feed on each other


class Draft:
    """Does no I/O: the caller lints each `propose()` and reports back with `accept` or `reject`."""

    def __init__(
        self,
        source: bytes,
        diagnostics: Sequence[Diagnostic],
        wanted: Collection[Edits],
        follows_up: Callable[[str], bool],
        max_passes: int,
    ) -> None:
        """`follows_up` tells whether a rule's fixes that only appear later are applied too."""
        self.text = source
        self.fault: tuple[Kind, str] | None = None
        self.passes = 0
        self._follows_up = follows_up
        self._passes_left = max_passes
        self._max_size = MAX_GROWTH * (len(source) + 4096)
        self._seen = {source}
        self._queue = list(dict.fromkeys(d.edits for d in diagnostics if d.edits in wanted))
        self._batch: list[Edits] = []
        self._batch_limit: int | None = None
        self._chosen = Counter(d.rule for d in diagnostics if d.edits in wanted)
        self._others = Counter(d.rule for d in diagnostics) - self._chosen
        self._remaining: Counter[str] = Counter()
        contested = {
            d.rule for d in diagnostics if d.edits and not (d.edits in wanted and follows_up(d.rule))
        }
        self._tracked = {
            Tracked(d.rule, d.message, d.start, d.end, source[d.start : d.end], d.edits in wanted): d.edits
            for d in diagnostics
            if d.edits and d.rule in contested
        }

    @property
    def done(self) -> bool:
        return self.fault is not None or not self._queue

    @property
    def left_behind(self) -> Counter[str]:
        return (self._remaining - self._others) & self._chosen

    def propose(self) -> bytes:
        self._batch = _fitting(self._queue)[: self._batch_limit]
        return splice(self.text, self._edits)

    def reject(self, proposal: bytes, error: str, kind: Kind = Kind.BREAKS_SYNTAX) -> None:
        """The proposal does not parse, or does not compile."""
        if len(self._batch) == 1:
            verb = "parse" if kind is Kind.BREAKS_SYNTAX else "compile"
            self.text, self.fault = proposal, (kind, f"The fixed file does not {verb}: {error}")
        else:
            # Fixes that are sound alone can clash, as when each removes one of a block's two statements.
            self._batch_limit = len(self._batch) // 2

    def accept(self, proposal: bytes, diagnostics: Sequence[Diagnostic]) -> None:
        self.passes += 1
        applied = set(self._batch)
        pending = [site for site, edits in self._tracked.items() if edits not in applied]
        tracked = shift(pending, self.text, self._edits)
        known = recognize(tracked, diagnostics, proposal)
        self._tracked = dict.fromkeys(tracked, ()) | {site: found.edits for found, site in known.items()}
        # A follow-up may carry the very edit of a site that was left out.
        left_out = {found.edits for found, site in known.items() if not site.wanted}
        open_fixes = [
            d
            for d in diagnostics
            if d.edits and d.edits not in left_out and (d in known or self._follows_up(d.rule))
        ]
        self._queue = list(dict.fromkeys(d.edits for d in open_fixes))
        self._remaining = Counter(d.rule for d in diagnostics)
        if self._batch_limit is None:
            self._passes_left -= 1
        else:
            self._batch_limit = None if 2 * self._batch_limit >= len(self._queue) else 2 * self._batch_limit
        if self._queue and (
            proposal in self._seen or self._passes_left <= 0 or len(proposal) > self._max_size
        ):
            rules = ", ".join(sorted({d.rule for d in open_fixes}))
            self.fault = Kind.NOT_FIXPOINT, f"Fixing never ends: {rules} keeps offering another fix."
        self._seen.add(proposal)
        self.text = proposal

    @property
    def _edits(self) -> set[Edit]:
        return {edit for edits in self._batch for edit in edits}


def _fitting(queue: Iterable[Edits]) -> list[Edits]:
    """The fixes that neither overlap nor touch an earlier one. Equal edits, such as an import, are shared."""
    batch: list[Edits] = []
    taken: list[Edit] = []

    def clashes(edit: Edit) -> bool:
        index = bisect_left(taken, edit)
        if taken[index : index + 1] == [edit]:
            return False
        return any(o.start <= edit.end and edit.start <= o.end for o in taken[max(index - 1, 0) : index + 1])

    for edits in sorted(queue, key=lambda edits: edits[0].start):
        if not any(map(clashes, edits)):
            batch.append(edits)
            for edit in edits:
                insort(taken, edit)
    return batch
