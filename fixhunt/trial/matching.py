"""Matching the tests of two runs, also when their ids are not the same in every run."""

import re
from collections import Counter
from collections.abc import Mapping, Set
from functools import lru_cache

from fixhunt.domain.observation import Observation, Outcome

Outcomes = Mapping[str, Outcome]

# pytest's parameters, unittest's subtests, and the number of a repeated id.
_CASE = re.compile(r"(?s)(?<=\w)\[.*\](?: #\d+)?$|(?<=\w) [\[(].*[\])](?: #\d+)?$| #\d+$")
_NAMELESS = "<test without a steady name>"


@lru_cache(maxsize=1 << 17)
def family_of(test: str) -> str:
    """The test function that this id is one case of."""
    return _CASE.sub("", test, count=1)


def families(outcomes: Outcomes) -> dict[str, dict[str, Outcome]]:
    grouped: dict[str, dict[str, Outcome]] = {}
    for test, outcome in outcomes.items():
        grouped.setdefault(family_of(test), {})[test] = outcome
    return grouped


class SteadyIds:
    """Gives each test an id that holds across runs.

    Tests whose own ids change, as with random parameters, go into a pool and are numbered there by their
    outcome. So they are compared by how many pass, fail and skip.
    """

    def __init__(self, baseline: Observation) -> None:
        self._sightings = Counter(families(baseline.outcomes).keys())
        self._changing_cases: set[str] = set()
        self._has_nameless = False

    @property
    def has_pools(self) -> bool:
        return self._has_nameless or bool(self._changing_cases)

    def pool_of(self, test: str) -> str | None:
        family = family_of(test)
        if family in self._changing_cases:
            return f"{family}[*]"
        # A random name is never seen twice.
        return _NAMELESS if self._has_nameless and self._sightings[family] < 2 else None

    def steady_outcomes(self, run: Observation) -> Outcomes:
        if not self.has_pools:
            return run.outcomes
        steady = {}
        pools: dict[str, list[Outcome]] = {}
        for test, outcome in run.outcomes.items():
            if pool := self.pool_of(test):
                pools.setdefault(pool, []).append(outcome)
            else:
                steady[test] = outcome
        for pool, outcomes in pools.items():
            steady |= {f"{pool} #{number}": outcome for number, outcome in enumerate(sorted(outcomes), 1)}
        return steady

    def learn(self, run: Observation, earlier: Observation) -> None:
        """Both ran the same code, so an id that one lacks has changed, unless that one stopped early."""
        ours, theirs = families(run.outcomes), families(earlier.outcomes)
        self._sightings.update(ours.keys())
        stopped = stumbled(run, earlier), stumbled(earlier, run)
        self._has_nameless |= _differ(ours.keys(), theirs.keys(), stopped)
        for family in ours.keys() & theirs.keys():
            if _differ(ours[family].keys(), theirs[family].keys(), stopped):
                self._changing_cases.add(family)


def _differ(ours: Set[str], theirs: Set[str], stopped: tuple[bool, bool]) -> bool:
    """Whether the ids differ by more than what a run that stopped early didn't get to."""
    return not (ours == theirs or (stopped[0] and ours < theirs) or (stopped[1] and theirs < ours))


def stumbled(run: Observation, other: Observation) -> bool:
    """Whether something failed in this run that did not in the other, which may have cut it short."""
    failed = [test for test, outcome in run.outcomes.items() if outcome is Outcome.FAILED]
    if len(failed) > other.failures:
        return True
    return any(other.outcomes.get(test, Outcome.FAILED) is not Outcome.FAILED for test in failed)
