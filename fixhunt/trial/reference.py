"""How the unmodified project behaves, and how another run differs from that.

The reference learns from every run of the unmodified project. A test is flaky only once it has been seen to
end in two ways. One that is merely missing from a run is never excused: the run may have been cut short.
"""

import difflib
import re
from collections.abc import Callable, Collection, Iterable
from itertools import islice

from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.trial.matching import Outcomes, SteadyIds, families, family_of, stumbled
from fixhunt.trial.normalize import without_positions

# A difference is the id of a test whose outcome changed, or one of these.
HANG, EXIT, OUTPUT = "<hang>", "<exit status>", "<output>"
OTHER_TESTS = "<other tests>"  # a failure under a new id, or a new case of a known test
GENERAL_DIFFERENCES = frozenset({HANG, EXIT, OUTPUT, OTHER_TESTS})

Differences = frozenset[str]

_DIFF_LINES = 40
_NUMBERS = re.compile(r"\b[0-9a-f]{7,}\b|\d+")


class Reference:
    """What the runs of the unmodified project agree on."""

    def __init__(self, first: Observation, second: Observation) -> None:
        self.observation = first  # the unmodified run that got furthest
        self.per_test = bool(first.outcomes and second.outcomes)
        self.flaky: set[str] = set()
        self.may_have_steps = True  # that a failing test keeps from running, as in `pytest && smoke.py`
        self.stops_early = False  # the runner was seen to leave out the tests after a failure
        # Whether the fixes edit a test's own file or name. Such a test may come or go, though not fail.
        self.is_edited: Callable[[str], bool] = lambda test: False
        self.gone: set[str] = set()  # edited tests that a run lacked
        self._ids = SteadyIds(first)
        # Failing tests explain an exit status, so it is compared only at an equal number of them.
        self._exits = {first.failures: first.exit}
        self._wants_output = False
        self._output_varies = False
        self._echoes: set[str] = set()
        self._steady_lines: set[str] = set()  # a rebuild left them alone, so they count even if like an echo
        self._doubts: Differences = frozenset()
        self._baselines = [first]
        self._excused: set[str] = set()
        self.learn(second)

    @property
    def expected(self) -> Outcomes:
        return self._ids.steady_outcomes(self.observation)

    @property
    def renamed(self) -> list[str]:
        """The tests whose id changes from run to run."""
        return sorted(test for test in self.observation.outcomes if self._ids.pool_of(test))

    @property
    def knowledge(self) -> object:
        """A value to compare with an earlier one: if they are unequal, old runs may now read otherwise."""
        return frozenset(self.flaky), self.expected, self.compares_output

    @property
    def compares_output(self) -> bool:
        if not self.per_test:
            return True
        # A failing test quotes the source, which a fix changes by definition.
        return self._wants_output and not self._output_varies and not self.observation.failures

    def compare_output_too(self) -> None:
        """Compare the output for as long as it is steady: the command has a step besides its tests."""
        self._wants_output = True

    def doubt(self, probed: Observation) -> None:
        """Suspect the tests that end otherwise under the probe, which has no fix in it, of being flaky."""
        self._doubts = self.differences(probed) - GENERAL_DIFFERENCES

    def is_doubted(self, differences: Differences) -> bool:
        """Whether these differences may well be chance, and should be repeated before any search."""
        # A test that failed twice and now passes is far more often flaky than mended.
        expected = self.expected
        failed_before = any(expected.get(test) is Outcome.FAILED for test in differences)
        return bool(self.flaky or differences & self._doubts or failed_before)

    def outcomes_of(self, run: Observation) -> Outcomes:
        """The run's outcomes, under the steady ids by which tests are compared."""
        return _with_dropped_duplicates(self._ids.steady_outcomes(run), run, self.observation)

    def differences(self, run: Observation, only: Collection[str] | None = None) -> Differences:
        """How the run differs. `only` names the tests of a partial run, in which nothing else counts."""
        if run.exit is None:
            return frozenset({HANG})
        if not self.per_test:
            changed = {EXIT: run.exit != self.observation.exit, OUTPUT: self.output_differs(run)}
            return frozenset(what for what, has_changed in changed.items() if has_changed)
        expected, outcomes = self.expected, self.outcomes_of(run)
        differences = {test for test in only or expected if outcomes.get(test) != expected.get(test)}
        gone = {test for test in differences - outcomes.keys() if self.is_edited(test)}
        if (
            gone
            and only is None
            and (run.exit, run.failures) == (self.observation.exit, self.observation.failures)
        ):
            self.gone |= gone
        differences -= self.gone - outcomes.keys()
        if self._flaky_test_failed(run):
            differences &= outcomes.keys()  # it may have kept the missing tests from running
        if only is None:
            if self._unexpected(outcomes):
                differences.add(OTHER_TESTS)
            if run.exit != self._exits.get(run.failures, run.exit):
                differences.add(EXIT)
            if self.compares_output and outcomes == expected and self.output_differs(run):
                differences.add(OUTPUT)
        return frozenset(differences - self.flaky)

    def is_whole(self, run: Observation, only: Collection[str] | None = None) -> bool:
        """False if a flaky test may have kept other tests or steps from running."""
        if not self._flaky_test_failed(run):
            return True
        missing = set(only or self.expected) - self.outcomes_of(run).keys() - self.flaky
        return not missing and (only is not None or not (self.may_have_steps or self.stops_early))

    def silent_tests(self, tests: Iterable[str]) -> set[str]:
        """Those of these tests that could not object to a fix, since they fail anyway or are flaky."""
        failing = {test for test, outcome in self.expected.items() if outcome is Outcome.FAILED}
        unheard = failing | self.flaky | self.gone
        # In a pool, any test may be the one that is not heard.
        pools = {test.rpartition(" #")[0] for test in unheard}
        return {test for test in tests if test in unheard or self._ids.pool_of(test) in pools}

    def unknown_tests(self, run: Observation) -> set[str]:
        """The run's tests that the unmodified project never got to."""
        known = {family_of(test) for test in self.observation.outcomes}
        return {test for test in run.outcomes if family_of(test) not in known and not self._ids.pool_of(test)}

    def learn(self, plain: Observation, only: Collection[str] | None = None) -> None:
        """Take in one more run of the unmodified project."""
        if self.per_test and only is None and plain.exit is not None:
            self._learn_tests(plain)
        self.excuse(self.differences(plain, only), plain)
        if only is None:
            self._exits.setdefault(plain.failures, plain.exit)

    def excuse(self, differences: Differences, run: Observation) -> None:
        """Stop comparing what differed by chance.

        Only a test, or output beside tests, can be done without. Anything else raises FixhuntError.
        """
        outcomes = self.outcomes_of(run)
        self._excused |= differences & outcomes.keys()
        if OTHER_TESTS in differences:
            self._excused |= self._unexpected(outcomes)
        self.flaky |= self._excused
        if HANG in differences:
            raise FixhuntError(
                "The command sometimes hangs, whatever the fixes.", "Raise --timeout if it is only slow."
            )
        if EXIT in differences or (OUTPUT in differences and not self.per_test):
            raise FixhuntError(
                "The command is not deterministic: two runs of the same code differ.",
                "Fix its seed or order, or keep the differing lines out of its output.",
                differing_lines(self.observation, run),
            )
        self._output_varies |= OUTPUT in differences

    def ignore_echo(self, rebuilt: Observation) -> None:
        """Stop comparing a build's lines: those that changed in this run, whose one edit can't matter."""
        if rebuilt.exit == self.observation.exit:
            before, after = (set("\n".join(_output(run)).splitlines()) for run in (self.observation, rebuilt))
            self._echoes = {_NUMBERS.sub("N", line) for line in before ^ after}
            self._steady_lines = before & after

    def output_differs(self, run: Observation) -> bool:
        return self._without_echo(run) != self._without_echo(self.observation)

    def _without_echo(self, run: Observation) -> list[str] | list[list[str]]:
        if not self._echoes:
            return list(_output(run))
        streams = (stream.splitlines() for stream in _output(run))
        return [[line for line in lines if not self._is_echo(line)] for lines in streams]

    def _is_echo(self, line: str) -> bool:
        return line not in self._steady_lines and _NUMBERS.sub("N", line) in self._echoes

    def _learn_tests(self, plain: Observation) -> None:
        if any(plain is baseline for baseline in self._baselines):
            return  # runs are memoized, and a name must not count as seen twice
        known = self.observation
        self._ids.learn(plain, known)
        self._baselines.append(plain)
        got_further = not stumbled(plain, known) or len(plain.outcomes) > len(known.outcomes)
        if stumbled(known, plain) and got_further:
            self.observation = plain
        # From the start, since the pools may have changed, and with them the ids.
        self.flaky = set(self._excused)
        for baseline in self._baselines:
            self._compare_baselines(baseline, self.observation)
            self._compare_baselines(self.observation, baseline)

    def _compare_baselines(self, run: Observation, other: Observation) -> None:
        ours, theirs = self._ids.steady_outcomes(run), self._ids.steady_outcomes(other)
        self.flaky |= {test for test in ours.keys() & theirs.keys() if ours[test] != theirs[test]}
        lacking = theirs.keys() - ours.keys()
        if stumbled(run, other) or self._flaky_test_failed(run):
            self.stops_early |= bool(lacking)
        else:
            self.flaky |= lacking  # the last places of a pool whose size varies, or an error's own id
        if ours == theirs and not self._output_varies:
            self._output_varies = _output(run) != _output(other)

    def _flaky_test_failed(self, run: Observation) -> bool:
        outcomes = self._ids.steady_outcomes(run) if self.flaky else {}
        return any(outcomes.get(test) is Outcome.FAILED for test in self.flaky)

    def _unexpected(self, outcomes: Outcomes) -> set[str]:
        """New tests that fail, and new cases of known tests.

        Any other new test is no difference, since some runners choose tests by what changed.
        """
        expected = self.expected
        new = outcomes.keys() - expected.keys() - self.flaky
        counted = {family_of(test) for test in expected} if new else set()
        counted -= {family_of(test) for test in self.flaky if " #" in test}
        new_cases = {test for test in new if family_of(test) in counted and not self.is_edited(test)}
        return new_cases | {test for test in new if outcomes[test] is Outcome.FAILED}


def _with_dropped_duplicates(outcomes: Outcomes, run: Observation, baseline: Observation) -> Outcomes:
    """A test that has lost only duplicates among its cases, and ends as it did, keeps its outcomes."""
    same_cases = {test for test, cases in run.cases.items() if cases == baseline.cases.get(test)}
    if not same_cases or baseline.outcomes.keys() <= outcomes.keys():
        return outcomes
    before, after = families(baseline.outcomes), families(outcomes)
    for test in same_cases & before.keys() & after.keys():
        old, new = list(before[test].values()), list(after[test].values())
        no_new_failure = new.count(Outcome.FAILED) <= old.count(Outcome.FAILED)
        if len(new) < len(old) and set(new) == set(old) and no_new_failure:
            after[test] = before[test]
    return {test: outcome for cases in after.values() for test, outcome in cases.items()}


def differing_lines(first: Observation, second: Observation) -> str:
    lines = [[*"".join(_output(run)).splitlines(), f"exit status {run.exit}"] for run in (first, second)]
    # Diffing is quadratic at worst, so it starts where the two part and stops soon after.
    start = next((i for i, (a, b) in enumerate(zip(*lines, strict=False)) if a != b), 0)
    windows = [each[max(start - 1, 0) : start + 1000] for each in lines]
    diff = difflib.unified_diff(windows[0], windows[1], "one run", "another", n=1, lineterm="")
    return "\n".join(islice(diff, _DIFF_LINES))


def _output(run: Observation) -> tuple[str, str]:
    return without_positions(run.stdout), without_positions(run.stderr)
