from fixhunt.domain.finding import Purpose
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.scanning.culprit import Trail
from fixhunt.trial.reference import Reference


def run(outcome):
    return Observation(0, "", "", outcomes={f"test_{n}": outcome for n in range(9)})


def test_a_trail_is_bounded_and_counts_a_memoized_run_once():
    trail, reference = Trail(), Reference(run(Outcome.PASSED), run(Outcome.PASSED))
    only = frozenset(f"test_{n}" for n in range(7))
    for sites in range(200):
        seen = run(Outcome.FAILED if sites else Outcome.PASSED)
        for _ in range(2):
            trail.note(reference, Purpose.SEARCH, sites, only, seen)
    first, *_, last = trail.runs
    assert [each.number for each in trail.runs] == [*range(1, 21), *range(161, 201)]
    assert (first.purpose, first.differed) == (Purpose.BASELINE, False)
    assert (last.differed, last.selected, last.changed, len(last.changed_tests)) == (True, 7, 7, 5)
