"""Proving that the command loads the copy, and learning which fixes its tests run."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial

from fixhunt.checkout.baseline import output_tail
from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import NO_TEST, OUTSIDE_RUNNER, Probe, Reach
from fixhunt.languages.test_files import is_test_file
from fixhunt.trial.normalize import steady_id
from fixhunt.trial.reference import Reference
from fixhunt.trial.trials import Probed, Trials

# No language's parser takes this.
_BROKEN = b'\n) ] } "broken on purpose by fixhunt\n'


class Proof:
    """By a probe where the language has one, else by breaking the files with fixes on purpose."""

    def __init__(
        self, probe: Probe | None, fixes: Sequence[Fix], trials: Trials, *, required: bool = True
    ) -> None:
        self._required = required
        self._probe = probe
        self._fixes = fixes
        self._trials = trials
        self._probing: Future[Probed] | None = None

    def start(self) -> None:
        if self._probe:
            self._probing = self._trials.probe(self._probe.changes, self._probe.env)
        else:
            self._trials.start(self._broken_files())

    def finish(self, reference: Reference) -> Reach:
        if self._probe and self._probing:
            probed = self._probing.result()
            reference.doubt(probed.observation)
            reach = self._with_steady_ids(self._probe.read(probed.reports))
            for file, loaded in reach.stale.items():
                raise FixhuntError(
                    f"The command loads {loaded} instead of the project's {file}, so it sees no fix there.",
                    "Use an editable install, put the sources on the import path, or build them in --run.",
                )
            if reach.loaded and _ran_as_usual(probed.observation, reference):
                return reach
            if reach.loaded:
                # It stopped early, so a fix that it never met may still be one that the tests run.
                return Reach(True, {fix: tests for fix, tests in reach.tests.items() if tests})
        broken = self._broken_files()
        signs = reference.signs(self._trials.start(broken).result())
        if signs and reference.flaky:  # one more flaky test must not pass for proof
            signs &= reference.signs(self._trials.start(broken, repeat=1).result())
        if not signs and self._required:
            raise FixhuntError(
                "The command loads none of the files with fixes: it ends the same when they are broken.",
                "Give --run a command that builds and tests this checkout.",
                output_tail(reference.observation),
            )
        return Reach(loaded=True)

    def _with_steady_ids(self, reach: Reach) -> Reach:
        steady = cache(partial(steady_id, project=str(self._trials.workspace.mount_at)))
        return replace(
            reach, tests={fix: frozenset(map(steady, tests)) for fix, tests in reach.tests.items()}
        )

    def _broken_files(self) -> Changes:
        files = {fix.file for fix in self._fixes}
        # Tests are often loaded from the copy while the code under test is not.
        files = {file for file in files if not is_test_file(file)} or files
        return {file: _BROKEN + (self._trials.workspace.read(file) or b"") + _BROKEN for file in files}


def _ran_as_usual(probed: Observation, reference: Reference) -> bool:
    passed = [test for test, outcome in reference.observation.outcomes.items() if outcome is Outcome.PASSED]
    if passed:
        return probed.exit is not None and len(probed.outcomes) >= len(passed)
    return probed.exit == reference.observation.exit


def reached_by(reach: Reach, fix: Fix, tests: Collection[str]) -> bool:
    return not reach.tests.get(fix, frozenset()).isdisjoint(tests)


def runs_outside_tests(reach: Reach, fix: Fix) -> bool:
    return reached_by(reach, fix, (NO_TEST, OUTSIDE_RUNNER))


def runs_other_steps(reach: Reach) -> bool:
    return any(OUTSIDE_RUNNER in tests for tests in reach.tests.values())
