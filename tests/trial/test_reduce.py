from math import ceil, log2

from hypothesis import given
from hypothesis import strategies as st

from fixhunt.trial.reduce import minimize


@given(st.integers(1, 5000), st.data())
def test_one_culprit_costs_a_bisection_and_a_check(size, data):
    culprit, calls = data.draw(st.integers(0, size - 1)), []
    assert minimize(range(size), lambda subset: calls.append(1) or culprit in subset) == [culprit]
    assert len(calls) <= ceil(log2(size)) + 1


@given(st.sets(st.integers(0, 99), min_size=1, max_size=6))
def test_items_that_only_differ_together_are_all_found(culprits):
    assert minimize(range(100), culprits.issubset) == sorted(culprits)


@given(st.integers(1, 8), st.sets(st.frozensets(st.integers(0, 7), min_size=1), max_size=60))
def test_the_result_is_one_minimal_under_any_predicate(size, differing):
    def differs(subset):
        return len(subset) == size or frozenset(subset) in differing

    result = minimize(range(size), differs)
    assert differs(result)
    assert not any(differs([other for other in result if other != item]) for item in result)
