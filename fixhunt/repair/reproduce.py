"""Proving that a new test fails on the unpatched code with the reported exception."""

from collections.abc import Iterator
from dataclasses import dataclass

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.languages.outcomes import Raised, read_raised
from fixhunt.repair.events.reading import event_from_text
from fixhunt.repair.reported import Reported
from fixhunt.repair.sources import is_test_case
from fixhunt.repair.suite import RunRejectedError, Suite, rejection, require_an_end
from fixhunt.trial.trials import Probed

REPEATS = 2  # after the first run, and of the new tests alone where the runner can select them
_PARSED_CHARACTERS = 50_000
_SHOWN_FRAMES = 8


@dataclass(frozen=True, slots=True)
class Reproduction:
    changes: Changes
    path: str
    tests: frozenset[str]  # the new or extended ones; empty if the runner doesn't name them
    run: Observation


def reproduce(changes: Changes, suite: Suite, reported: Reported) -> Reproduction:
    """Prove that the new test fails with the reported error, or raise AnswerRejectedError."""
    path = max(changes, key=is_test_case)
    first = suite.trials.watch(changes).result()
    run = first.observation
    require_an_end(run)
    new = {t: o for t, o in run.outcomes.items() if t not in suite.ever_seen and o is not Outcome.SKIPPED}
    failing = {test for test in new if new[test] is Outcome.FAILED}
    extended = set() if failing else _extended(first, changes, suite, reported)
    failing |= extended
    if not failing and not (run.exit and suite.passes):
        if new:
            raise rejection("The test passes on the unpatched code.", run, new)
        raise rejection(
            "The test passes on the unpatched code, or the project's command doesn't run it.", run
        )
    _require_the_error(first, changes, failing, suite, reported)
    # Tests that come after a failure may never start, so only the run with the fix can miss any.
    if broken := {test for test in suite.worse(run, extended) if test in run.outcomes}:
        raise rejection("The new test makes other tests fail or be skipped.", run, broken)
    repeats = [suite.trials.watch(changes, frozenset(failing) or None) for _ in range(REPEATS)]
    for again in [repeat.result() for repeat in repeats]:
        try:
            if failing and Outcome.FAILED not in map(again.observation.outcomes.get, failing):
                raise rejection("", again.observation, failing)
            _require_the_error(again, changes, failing, suite, reported)
        except RunRejectedError as fault:
            reason = "The test does not fail the same way every time, or when it runs by itself."
            raise RunRejectedError(reason, fault.detail, fault.tests) from fault
        # A neighbour whose id changes with every run is not a new test.
        failing &= again.observation.outcomes.keys()
    tests = failing and failing | {test for test in new if test.startswith(f"{path}::")}
    return Reproduction(changes, path, frozenset(tests), run)


def _extended(probed: Probed, changes: Changes, suite: Suite, reported: Reported) -> set[str]:
    """The existing tests that passed, and now meet the reported error in a file that has gained lines."""
    return {
        raised.test
        for raised in read_raised(probed.reports)
        if raised.test in suite.passing
        and probed.observation.outcomes.get(raised.test) is Outcome.FAILED
        and _is_in(raised, changes)
        and not reported.difference(raised, changes.keys())
    }


def _require_the_error(
    probed: Probed, changes: Changes, failing: set[str], suite: Suite, reported: Reported
) -> None:
    run = probed.observation
    older = suite.ever_seen - failing
    told = [each for each in read_raised(probed.reports) if each.test not in older]
    none_started = suite.tests and not run.outcomes and not any("::" in each.test for each in told)
    if none_started or (not told and failing & changes.keys()):
        raise rejection("The test file fails to load: the error must be raised inside a test.", run)
    # What was printed may be an older failure's, unless there is none.
    candidates = [each for each in told if _is_new(each, changes, failing)]
    candidates = candidates or (list(_printed(run)) if suite.passes and not told else [])
    if not candidates or (not failing and not run.exit):
        raise rejection("The test fails, but not with the reported exception.", run, failing)
    differences = [reported.difference(each, changes.keys()) for each in candidates]
    if all(differences):
        fault = rejection(str(differences[0]), run, failing)
        raise RunRejectedError(fault.reason, f"{_described(candidates[0])}\n\n{fault.detail}", failing)


def _is_new(raised: Raised, changes: Changes, failing: set[str]) -> bool:
    return not failing or raised.test in failing or _is_in(raised, changes)


def _is_in(raised: Raised, changes: Changes) -> bool:
    if raised.test.partition("::")[0] in changes:
        return True
    return any(f"/{frame.file}".endswith(f"/{path}") for frame in raised.frames for path in changes)


def _printed(run: Observation) -> Iterator[Raised]:
    for stream in (run.stderr, run.stdout):
        if event := event_from_text(stream[-_PARSED_CHARACTERS:]):
            yield Raised("", (event.exception_class,), event.message, event.frames)


def _described(raised: Raised) -> str:
    heading = f"{raised.names[0] if raised.names else 'Raised'}: {raised.message[:500]}"
    places = (f"  in {f.function} ({'/'.join(f.file.split('/')[-2:])}:{f.line})" for f in raised.frames)
    return "\n".join([heading, *places][: _SHOWN_FRAMES + 1])
