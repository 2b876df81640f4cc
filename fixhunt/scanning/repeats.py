"""Telling a difference from an accident, by running again with the changes and without."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.scanning.comparing import Comparer
from fixhunt.trial.reference import GENERAL_DIFFERENCES, HANG, Differences, Reference

# A difference that misses a run must show in most of this many with the changes, and in none without.
_LONG_LOOK = 11


@dataclass(frozen=True, slots=True)
class DifferingRun:
    """What one run showed."""

    changes: Changes
    differences: Differences
    only: Differences | None = None  # the tests that it was held to


@dataclass(frozen=True, slots=True)
class Repeated:
    """The differences that came back in further runs."""

    differences: Differences = frozenset()
    intermittent: bool = False  # they show in most runs with the changes, not in all
    chance: Differences = frozenset()  # these did not come back


def repeat(
    comparer: Comparer,
    differing: DifferingRun,
    *,
    checks: int,
    series: int,
    heard: Callable[[Observation, bool], None] = lambda _run, _with_changes: None,
) -> Repeated:
    """One more run with the changes, then `checks` runs without and with them in turn.

    A difference that also shows without the changes is dropped. Another `series` number gives fresh runs.
    """
    reference, only = comparer.reference, differing.only
    hits, misses = Counter(differing.differences), Counter[str]()
    live, chance = set(differing.differences), set[str]()
    for step in range(2 * _LONG_LOOK):
        steady = frozenset(difference for difference in live if not misses[difference])
        if not live or (steady and step > checks):
            return Repeated(steady, chance=frozenset(chance))
        number = 100 * series + 2 + step // 2
        if step % 2:
            plain = comparer.control(only, number)
            heard(plain, False)
            live -= reference.differences(plain, only)
            # An id may have turned out to be unsteady.
            live &= GENERAL_DIFFERENCES | reference.expected.keys()
        else:
            comparer.trials.start(differing.changes, only, number)
            if step < checks:
                comparer.trials.start({}, only, number)  # side by side with it
            patched = comparer.run(differing.changes, only, number)
            heard(patched, True)
            seen = reference.differences(patched, only)
            hits.update(seen)
            misses.update(_disproved(live - seen, seen, patched, reference))
            chance |= {difference for difference in live if misses[difference] >= hits[difference] + 2}
        live -= chance | reference.flaky
    mostly = {difference for difference in live if hits[difference] >= misses[difference]}
    return Repeated(frozenset(mostly), intermittent=True, chance=frozenset(chance | (live - mostly)))


def _disproved(absent: set[str], seen: Differences, run: Observation, reference: Reference) -> set[str]:
    """A run that was stopped, or that met another failure, says nothing of what it may not have got to."""
    outcomes = reference.outcomes_of(run)
    other_failure = any(outcomes.get(test) is Outcome.FAILED for test in seen)
    if HANG in seen or other_failure:
        return {difference for difference in absent if difference in outcomes or difference == HANG}
    return absent
