"""Telling a difference from an accident, by running again with the changes and without."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.scanning.comparing import Comparer
from fixhunt.trial.reference import GENERAL_SIGNS, HANG, Reference, Signs

# A sign that misses a run must show in most of this many with the changes, and in none of as many without.
_LONG_LOOK = 11


@dataclass(frozen=True, slots=True)
class Difference:
    """What one run showed."""

    changes: Changes
    signs: Signs
    only: Signs | None = None  # the tests that it was held to


@dataclass(frozen=True, slots=True)
class Repeated:
    signs: Signs = frozenset()
    intermittent: bool = False  # they show in most runs with the changes, not in all
    chance: Signs = frozenset()  # these did not come back


def repeat(
    comparer: Comparer,
    difference: Difference,
    *,
    checks: int,
    series: int,
    heard: Callable[[Observation, bool], None] = lambda _run, _with_changes: None,
) -> Repeated:
    """One more run with the changes, then `checks` runs without and with them in turn.

    A sign that also shows without the changes is dropped. Another `series` number gives fresh runs.
    """
    reference, only = comparer.reference, difference.only
    hits, misses = Counter(difference.signs), Counter[str]()
    live, chance = set(difference.signs), set[str]()
    for step in range(2 * _LONG_LOOK):
        steady = frozenset(sign for sign in live if not misses[sign])
        if not live or (steady and step > checks):
            return Repeated(steady, chance=frozenset(chance))
        number = 100 * series + 2 + step // 2
        if step % 2:
            plain = comparer.control(only, number)
            heard(plain, False)
            live -= reference.signs(plain, only)
            live &= GENERAL_SIGNS | reference.expected.keys()  # an id may have turned out to be unsteady
        else:
            comparer.trials.start(difference.changes, only, number)
            if step < checks:
                comparer.trials.start({}, only, number)  # side by side with it
            patched = comparer.run(difference.changes, only, number)
            heard(patched, True)
            seen = reference.signs(patched, only)
            hits.update(seen)
            misses.update(_disproved(live - seen, seen, patched, reference))
            chance |= {sign for sign in live if misses[sign] >= hits[sign] + 2}
        live -= chance | reference.flaky
    mostly = {sign for sign in live if hits[sign] >= misses[sign]}
    return Repeated(frozenset(mostly), intermittent=True, chance=frozenset(chance | (live - mostly)))


def _disproved(absent: set[str], seen: Signs, run: Observation, reference: Reference) -> set[str]:
    """A run that was stopped, or that met another failure, says nothing of what it may not have got to."""
    outcomes = reference.outcomes_of(run)
    other_failure = any(outcomes.get(test) is Outcome.FAILED for test in seen)
    if HANG in seen or other_failure:
        return {sign for sign in absent if sign in outcomes or sign == HANG}
    return absent
