"""Proving that the command loads the copy, and learning which fixes its tests run."""

from collections.abc import Collection, Sequence

from fixhunt.domain.fix import Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import NO_TEST, Probe, Reach
from fixhunt.languages.test_files import is_test_file
from fixhunt.scan.baseline import output_tail
from fixhunt.trial.reference import Reference
from fixhunt.trial.trials import Probed, Trials

# No language's parser takes this.
_BROKEN = b'\n) ] } "broken on purpose by fixhunt\n'


def prove_loaded(
    probe: Probe, probed: Probed, fixes: Sequence[Fix], trials: Trials, reference: Reference
) -> Reach:
    reach = probe.read(probed.reports)
    if reach.stale:
        file, loaded = next(iter(reach.stale.items()))
        raise FixhuntError(
            f"The command loads {loaded} instead of the project's {file}, so it would see no fix there.",
            "Install the project in editable mode, put its sources on the import path, or build it in --run.",
        )
    if reach.loaded:
        return reach if _ran_as_usual(probed.observation, reference) else _only_what_ran(reach)
    if not _notices_broken_files(fixes, trials, reference):
        raise FixhuntError(
            "The command loads none of the files that have fixes: it ends the same with all of them broken.",
            "Give --run a command that runs the project's tests on this checkout.",
            output_tail(reference.observation),
        )
    return Reach(loaded=True)


def _ran_as_usual(probed: Observation, reference: Reference) -> bool:
    passed = [test for test, outcome in reference.observation.outcomes.items() if outcome is Outcome.PASSED]
    if passed:
        return probed.exit is not None and len(probed.outcomes) >= len(passed)
    return probed.exit == reference.observation.exit


def _only_what_ran(reach: Reach) -> Reach:
    """After a probe that stopped early, a fix that it never met may still be one that the tests run."""
    return Reach(True, {fix: tests for fix, tests in reach.tests.items() if tests})


def _notices_broken_files(fixes: Sequence[Fix], trials: Trials, reference: Reference) -> bool:
    files = {fix.file for fix in fixes}
    # Tests are often loaded from the copy while the code under test is not.
    files = {file for file in files if not is_test_file(file)} or files
    broken = {file: _BROKEN + (trials.workspace.read(file) or b"") + _BROKEN for file in files}
    run = trials.start(broken).result()
    signs = reference.signs(run)
    # One flaky test must not pass for proof.
    return bool(signs) and (
        not reference.flaky or bool(signs & reference.signs(trials.start(broken, repeat=1).result()))
    )


def reached_by(reach: Reach, fix: Fix, tests: Collection[str]) -> bool:
    return not reach.tests.get(fix, frozenset()).isdisjoint(tests)


def runs_outside_tests(reach: Reach, fix: Fix) -> bool:
    return NO_TEST in reach.tests.get(fix, ())
