"""The project's tests as they were before any edit, and the ways in which a later run is worse."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.repair.edits import AnswerRejectedError
from fixhunt.trial.baseline import (
    STOPPED_EARLY,
    output_tail,
    require_a_real_run,
    take_baselines,
    timeout_after,
)
from fixhunt.trial.trials import Trials

MAX_BASELINES = 4
_NAMED = 20
# A few dots by themselves may be what a program really printed.
_PROGRESS = re.compile(r"(?m)^(?:(?:\S+ )?[.sSFExX]+ +\[ *\d+%]|(?=[sSFExX*]*\.)[.sSFExX*]{10,})\r?$\n?")


class RunRejectedError(AnswerRejectedError):
    """A rejection whose detail is the output of tests in the real project, which may hold its secrets."""

    def __init__(self, reason: str, detail: str, tests: Iterable[str]) -> None:
        super().__init__(reason, detail)
        self.tests = frozenset(tests)  # that it is about
        self.changes: Changes | None = None  # that they ran with, if those are not the answer's own


class Suite:
    def __init__(self, trials: Trials, language: Language, timeout: float | None) -> None:
        self.trials = trials
        self.baselines = list(take_baselines(trials))
        for run in self.baselines:
            require_a_footing(run, language, trials)
        trials.timeout = timeout or timeout_after(self.baselines)
        first, second = (run.outcomes.keys() for run in self.baselines)
        self.tests = frozenset(first & second)  # those with a steady id
        self.ever_seen = frozenset(first | second)

    @property
    def passes(self) -> bool:
        return all(run.exit == 0 for run in self.baselines)

    @property
    def flaky(self) -> set[str]:
        return {test for test in self.tests if self._before(test) > {Outcome.PASSED}}

    @property
    def passing(self) -> set[str]:
        return {test for test in self.tests if self._before(test) == {Outcome.PASSED}}

    def worse(self, run: Observation, apart_from: Collection[str] = ()) -> set[str]:
        """The tests that fail, are skipped or are gone, as they never were on the unmodified project."""
        tests = self.tests.difference(apart_from)
        while True:
            worse = {t for t in tests if run.outcomes.get(t) not in {Outcome.PASSED, *self._before(t)}}
            may_be_flaky = worse and all(run.outcomes.get(test) is Outcome.FAILED for test in worse)
            if not may_be_flaky or len(self.baselines) == MAX_BASELINES:
                return worse
            self.baselines.append(self.trials.start({}, repeat=len(self.baselines)).result())

    def require_no_worse(self, run: Observation, new_tests: Collection[str]) -> None:
        if worse := self.worse(run):
            raise rejection("Other tests now fail, are skipped or no longer run.", run, worse)
        before = [self._unsteady(baseline, ()) for baseline in self.baselines]
        after = self._unsteady(run, new_tests)
        if after[Outcome.PASSED] < min(each[Outcome.PASSED] for each in before) or any(
            after[bad] > max(each[bad] for each in before) for bad in (Outcome.FAILED, Outcome.SKIPPED)
        ):
            raise rejection("Other tests now fail, are skipped or no longer run.", run)
        # Such as a type check after the tests, or a threshold of coverage.
        endings = {(baseline.exit, baseline.failures > 0) for baseline in self.baselines}
        if run.exit and (run.exit, run.failures > 0) not in endings:
            raise rejection(f"The command now ends with exit status {run.exit}.", run)

    def _before(self, test: str) -> set[Outcome]:
        return {run.outcomes[test] for run in self.baselines if test in run.outcomes}

    def _unsteady(self, run: Observation, new_tests: Collection[str]) -> Counter[Outcome]:
        return Counter(
            o for test, o in run.outcomes.items() if test not in self.tests and test not in new_tests
        )


def rejection(reason: str, run: Observation, tests: Iterable[str] = ()) -> RunRejectedError:
    named = sorted(tests)[:_NAMED]
    outcomes = [f"{test}: {run.outcomes.get(test, 'did not run')}" for test in named]
    return RunRejectedError(reason, "\n".join([*outcomes, shown_output(run)]), named)


def shown_output(run: Observation) -> str:
    return output_tail(replace(run, stdout=without_progress(run.stdout), stderr=without_progress(run.stderr)))


def without_progress(output: str) -> str:
    """Less the lines in which a runner prints a dot for each test."""
    return _PROGRESS.sub("", output)


def require_an_end(run: Observation) -> None:
    if run.exit is None:
        raise rejection("The tests hang, or were stopped at one of the sandbox's limits.", run)


def require_a_footing(run: Observation, language: Language, trials: Trials) -> None:
    output = run.stdout + run.stderr
    if (
        run.exit is not None
        and not run.outcomes
        and language.no_tests.search(output)
        and "usage:" not in output
    ):
        return  # the regression test will be the project's first
    require_a_real_run(run, language, trials)
    if run.exit and STOPPED_EARLY.search(run.stdout):
        raise FixhuntError(
            "On the unmodified project, the tests stop at a failure, and the later ones never run.",
            "Leave -x and --maxfail out of the command.",
            output_tail(run),
        )
    if run.exit and not run.outcomes:
        raise FixhuntError(
            f"On the unmodified project, the command fails with exit status {run.exit} and names no test,"
            " so it could not show what a patch breaks.",
            "Name a command that passes with --run. It has no network unless you pass --net.",
            output_tail(run),
        )
