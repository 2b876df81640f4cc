from concurrent.futures import Future
from itertools import cycle

import pytest

from fixhunt.domain.observation import Observation, Outcome
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.repeats import DifferingRun, Repeated, repeat
from fixhunt.trial.reference import Reference

DIFFERENCE = frozenset({"test"})


def run(letter):
    return Observation(0, "", "", outcomes={"test": Outcome.PASSED if letter == "." else Outcome.FAILED})


class ScriptedTrials:
    command = "pytest"

    def __init__(self, patched, plain):
        self.scripts, self.memo = {True: cycle(patched), False: cycle(plain)}, {}

    def start(self, changes, only, number):
        key = bool(changes), number
        if key not in self.memo:
            self.memo[key] = Future()
            self.memo[key].set_result(run(next(self.scripts[bool(changes)])))
        return self.memo[key]


@pytest.mark.parametrize(
    ("patched", "plain", "expected", "flaky"),
    [
        ("F", ".", Repeated(DIFFERENCE), set()),
        ("F", ".F", Repeated(), DIFFERENCE),
        (".", ".", Repeated(chance=DIFFERENCE), set()),
        (".FF", ".", Repeated(DIFFERENCE, intermittent=True), set()),
        (".FF", "......F", Repeated(), DIFFERENCE),
    ],
)
def test_a_difference_counts_when_it_repeats_with_the_fix_and_stays_away_without(
    patched, plain, expected, flaky
):
    reference = Reference(run("."), run("."))
    comparer = Comparer(ScriptedTrials(patched, plain), reference)
    assert repeat(comparer, DifferingRun({"a": b""}, DIFFERENCE), checks=4, series=1) == expected
    assert reference.flaky == flaky
