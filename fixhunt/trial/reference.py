"""How the unmodified project behaves, and in which signs another run departs from that."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice

from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.trial.normalize import without_positions

# A sign is the id of a test whose outcome changed, or one of these.
HANG, EXIT, OUTPUT = "<hang>", "<exit status>", "<output>"
UNNAMED = "<tests without a steady id>"
GENERAL_SIGNS = frozenset({HANG, EXIT, OUTPUT, UNNAMED})

Signs = frozenset[str]


class Reference:
    def __init__(self, first: Observation, second: Observation) -> None:
        self.observation = first
        self.per_test = bool(first.outcomes and second.outcomes)
        self._named = first.outcomes.keys() & second.outcomes.keys()
        self.renamed = sorted(first.outcomes.keys() - self._named)
        self.flaky: set[str] = set()
        # Failing tests explain an exit status, so it is compared only at an equal number of them.
        self._exits = {_failures(second): second.exit, _failures(first): first.exit}
        self._same_output = _output(first) == _output(second)
        self.compares_output = not self.per_test
        self._doubts: Signs = frozenset()
        self.set_aside(self.signs(second), second)

    def compare_output_too(self) -> None:
        """For a command with a step besides its tests. It holds for as long as the output is steady."""
        self.compares_output |= self._same_output and not self.flaky and not _failures(self.observation)

    def doubt(self, probed: Observation) -> None:
        """The probe has no fix in it. It proves nothing, but what it shows may well be flaky."""
        self._doubts = self.signs(probed) - GENERAL_SIGNS

    def is_doubted(self, signs: Signs) -> bool:
        return bool(self.flaky or signs & self._doubts)

    def signs(self, run: Observation, only: Collection[str] | None = None) -> Signs:
        """`only` names the tests of a partial run, in which nothing else is comparable."""
        if run.exit is None:
            return frozenset({HANG})
        before = self.observation
        if not self.per_test:
            changed = {EXIT: run.exit != before.exit, OUTPUT: _output(run) != _output(before)}
            return frozenset(sign for sign in changed if changed[sign])
        signs = {test for test in only or self._named if run.outcomes.get(test) != before.outcomes[test]}
        if only is None:
            if self._unnamed(run) != self._unnamed(before):
                signs.add(UNNAMED)
            if run.exit != self._exits.get(_failures(run), run.exit):
                signs.add(EXIT)
            if self.compares_output and run.outcomes == before.outcomes and _output(run) != _output(before):
                signs.add(OUTPUT)
        return frozenset(signs - self.flaky)

    def set_aside(self, signs: Iterable[str], run: Observation) -> None:
        """These signs came and went with no change to the code. Only a test's can be done without."""
        self.flaky.update(signs)
        if self.per_test and OUTPUT in self.flaky:
            self.flaky.remove(OUTPUT)
            self.compares_output = False
        if HANG in self.flaky:
            raise FixhuntError(
                "The command sometimes hangs, whatever the fixes.", "Raise --timeout if it is only slow."
            )
        if self.flaky & {EXIT, OUTPUT}:
            raise FixhuntError(
                "The command is not deterministic: two runs of the same code differ.",
                "Fix its seed or order, or keep the differing lines out of its output.",
                differing_lines(self.observation, run),
            )

    def _unnamed(self, run: Observation) -> Counter[Outcome]:
        return Counter(outcome for test, outcome in run.outcomes.items() if test not in self._named)


def differing_lines(first: Observation, second: Observation, limit: int = 40) -> str:
    lines = [[*"".join(_output(run)).splitlines(), f"exit status {run.exit}"] for run in (first, second)]
    # Diffing is quadratic at worst, so it starts where the two part and stops soon after.
    start = next((i for i, (a, b) in enumerate(zip(*lines, strict=False)) if a != b), 0)
    windows = [each[max(start - 1, 0) : start + 1000] for each in lines]
    return "\n".join(
        islice(difflib.unified_diff(windows[0], windows[1], "one run", "another", n=1, lineterm=""), limit)
    )


def _output(run: Observation) -> tuple[str, str]:
    return without_positions(run.stdout), without_positions(run.stderr)


def _failures(run: Observation) -> int:
    return sum(outcome is Outcome.FAILED for outcome in run.outcomes.values())
