"""Proving that the command loads the copy, and learning which fixes its tests run."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial

from fixhunt.domain.fix import Changes, Fix, fixes_by_file
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.domain.result import Coverage
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import (
    NO_TEST,
    OUTSIDE_RUNNER,
    SOME_TEST,
    UNPARSABLE,
    Language,
    Probe,
    Reach,
    Read,
)
from fixhunt.languages.test_files import is_test_file
from fixhunt.scanning.comparing import Comparer
from fixhunt.trial.baseline import output_tail
from fixhunt.trial.normalize import steady_id
from fixhunt.trial.reference import GENERAL_DIFFERENCES, OUTPUT, Reference
from fixhunt.trial.trials import Probed

_MAX_PROBES = 4


class LoadCheck:
    """Proves that the command loads the copy: by a probe, or else by breaking the files with fixes."""

    def __init__(
        self, probe: Probe | None, fixes: Sequence[Fix], comparer: Comparer, *, required: bool
    ) -> None:
        self._required = required
        self.may_have_echoed = True  # the command's output changed with an edit that is no fix
        self._probe = probe
        self._fixes = fixes
        self._comparer = comparer
        self._trials = comparer.trials
        self._reference = comparer.reference
        self._probing: Future[Probed] | None = None
        self.reports: Mapping[str, bytes] = {}  # of the instrumented run

    def start(self) -> None:
        if self._probe:
            self._probing = self._trials.probe(self._probe.changes, self._probe.env)
        else:
            self._trials.start(self._broken_files())

    def finish(self) -> Reach:
        """Also tells the reference what the probe showed of the command."""
        if self._probe and self._probing:
            reach = self._read(self._probe, self._whole_probe(self._probe, self._probing.result()))
            if reach.loaded:
                return reach
        self._require_that_broken_files_matter()
        return Reach(loaded=True)

    def _whole_probe(self, probe: Probe, probed: Probed) -> Probed:
        """A flaky test may have cut the probe short, or both baselines."""
        reference = self._reference
        for _ in range(_MAX_PROBES):
            met_others = reference.outcomes_of(probed.observation).keys() - reference.expected.keys()
            ended_better = probed.observation.exit == 0 and reference.observation.exit != 0
            if reference.per_test and (met_others or ended_better):
                self._comparer.take_another_baseline()
                self._comparer.complete_the_reference()
            elif reference.is_whole(probed.observation):
                break
            else:
                probed = self._trials.probe(probe.changes, probe.env).result()
        return probed

    def _read(self, probe: Probe, probed: Probed) -> Reach:
        reference, run = self._reference, probed.observation
        self.reports = probed.reports
        reference.doubt(run)
        self.may_have_echoed = reference.output_differs(run)
        reach = self._with_steady_ids(probe.read(probed.reports))
        for file, loaded in reach.stale.items():
            raise FixhuntError(
                f"The command loads {loaded} instead of the project's {file}, so it sees no fix there.",
                "Use an editable install, put the sources on the import path, or build them in --run.",
            )
        if runs_other_steps(reach):
            reference.compare_output_too()
        elif reach.loaded and run.exit == 0 and "&&" not in self._trials.command:
            reference.may_have_steps = False
        reach = replace(reach, unrepeated=frozenset(reference.unknown_tests(run)))
        if reach.parts:
            return _as_far_as_usual(reach, run, reference)
        if _ran_as_usual(run, reference):
            return reach
        # It stopped early, so a fix that it never met may still be one that the tests run.
        return replace(reach, tests={fix: tests for fix, tests in reach.tests.items() if tests})

    def _require_that_broken_files_matter(self) -> None:
        reference, broken = self._reference, self._broken_files()
        differences = self._comparer.differences(broken)
        if differences and reference.flaky:  # one more flaky test must not pass for proof
            differences &= reference.differences(self._comparer.run(broken, number=1))
        if not differences and self._required:
            raise FixhuntError(
                "The command loads none of the files with fixes: it ends the same when they are broken.",
                "Give --run a command that builds and tests this checkout.",
                output_tail(reference.observation),
            )

    def _with_steady_ids(self, reach: Reach) -> Reach:
        steady = cache(partial(steady_id, project=str(self._trials.workspace.mount_at)))
        return replace(
            reach,
            tests={fix: frozenset(map(steady, tests)) for fix, tests in reach.tests.items()},
            parts={fix: [frozenset(map(steady, part)) for part in own] for fix, own in reach.parts.items()},
        )

    def _broken_files(self) -> Changes:
        files = {fix.file for fix in self._fixes}
        # Tests are often loaded from the copy while the code under test is not.
        files = {file for file in files if not is_test_file(file)} or files
        return {file: UNPARSABLE + (self._trials.workspace.read(file) or b"") + UNPARSABLE for file in files}


def _ran_as_usual(probed: Observation, reference: Reference) -> bool:
    passed = [test for test, outcome in reference.observation.outcomes.items() if outcome is Outcome.PASSED]
    if passed:
        return probed.exit is not None and len(probed.outcomes) >= len(passed)
    return probed.exit == reference.observation.exit


def _as_far_as_usual(reach: Reach, probed: Observation, reference: Reference) -> Reach:
    """Only what the marks showed in tests that they did not upset. Of any other fix, nothing is known."""
    # Marks may well change what a compiler prints.
    upset = reference.differences(probed) - {OUTPUT}
    if upset & GENERAL_DIFFERENCES:
        return replace(reach, tests={}, parts={})
    void = {*upset, NO_TEST, SOME_TEST} if upset else set()
    if reference.flaky or reference.observation.failures:
        void.add(SOME_TEST)

    def is_known(part: frozenset[str]) -> bool:
        return bool(part - void) if part else not upset

    parts = {
        fix: [part - void for part in own] for fix, own in reach.parts.items() if all(map(is_known, own))
    }
    return replace(reach, tests={fix: reach.tests[fix] for fix in parts}, parts=parts)


def reached_by(reach: Reach, fix: Fix, tests: Collection[str]) -> bool:
    return not reach.tests.get(fix, frozenset()).isdisjoint(tests)


def runs_outside_tests(reach: Reach, fix: Fix) -> bool:
    return reached_by(reach, fix, (NO_TEST, OUTSIDE_RUNNER))


def runs_other_steps(reach: Reach) -> bool:
    return any(OUTSIDE_RUNNER in tests for tests in reach.tests.values())


def same_syntax_tree(fixes: Sequence[Fix], language: Language, read: Read) -> set[Fix]:
    return {
        fix
        for file, own in fixes_by_file(fixes).items()
        for fix in language.same_syntax_tree(file, read(file) or b"", own)
    }


def label(fix: Fix, layout_only: Collection[Fix], reach: Reach, set_aside: Collection[str]) -> Coverage:
    if fix in layout_only:
        return Coverage.SAME_SYNTAX_TREE
    if fix not in reach.tests:
        return Coverage.UNKNOWN
    # A test that fails anyway could not have objected.
    parts = reach.parts.get(fix) or [reach.tests[fix]]
    return Coverage.EXERCISED if all(part.difference(set_aside) for part in parts) else Coverage.NOT_EXERCISED
