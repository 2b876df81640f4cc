"""What a search pins a difference on, and how that reads as findings."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from fixhunt.domain.evidence import Witness
from fixhunt.domain.finding import Finding, Kind, Partner, Purpose, SearchRun
from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.languages.language import Language
from fixhunt.trial.reference import EXIT, GENERAL_DIFFERENCES, HANG, OTHER_TESTS, Differences, Reference

FIRST_RUNS, LAST_RUNS = 20, 40  # how a search began, and how it ended
NAMED_TESTS = 5
NAME_CHARACTERS = 300


class Trail:
    """The runs that led to a culprit. It only hears of them, so it never causes one."""

    def __init__(self) -> None:
        self._runs: list[SearchRun] = []
        self._heard: dict[int, Observation] = {}  # holding each keeps its id from being used again

    def note(
        self, reference: Reference, purpose: Purpose, sites: int, only: Differences | None, run: Observation
    ) -> None:
        """A memoized run is asked for many times, and counts once."""
        if id(run) in self._heard:
            return
        self._heard[id(run)] = run
        differences = reference.differences(run, only)
        changed = sorted(differences - GENERAL_DIFFERENCES)
        self._runs.append(
            SearchRun(
                number=len(self._runs) + 1,
                purpose=purpose if sites else Purpose.BASELINE,
                sites=sites,
                differed=bool(differences),
                selected=len(only) if only else None,
                tests=_named(sorted(only or ())),
                changed=len(changed),
                changed_tests=_named(changed),
            )
        )

    def listener(
        self, reference: Reference, purpose: Purpose, fixes: Sequence[Fix], only: Differences | None
    ) -> Callable[[Observation, bool], None]:
        """Notes each run that it is given, which was made either with these fixes or with none."""
        sites = sum(len(fix.sites) for fix in fixes)
        return lambda run, fixed: self.note(reference, purpose, sites if fixed else 0, only, run)

    @property
    def runs(self) -> tuple[SearchRun, ...]:
        """The middle of a long search is left out, as the numbers show."""
        return (*self._runs[:FIRST_RUNS], *self._runs[FIRST_RUNS:][-LAST_RUNS:])


def _named(tests: list[str]) -> tuple[str, ...]:
    return tuple(test[:NAME_CHARACTERS] for test in tests[:NAMED_TESTS])


_COVERAGE_GATE = re.compile(r"(?i)required test coverage .* not reached|coverage (?:failure|.*threshold)")


@dataclass(frozen=True, slots=True)
class Culprit:
    fixes: tuple[Fix, ...]
    changes: Changes
    minimal: bool
    patch: str = ""
    confirmed: bool = False
    fault: tuple[Kind, str] | None = None  # what it does, if no run of the tests showed that
    witness: Witness | None = None
    loop: tuple[str, ...] = ()  # the rules whose fixes never end, if that is the fault
    differences: Differences = frozenset()
    before: Observation | None = None
    after: Observation | None = None
    checks: int = 0  # further runs that bore it out
    intermittent: bool = False
    is_sample: bool = False  # the search ran only some of the tests that changed
    trail: Trail = field(default_factory=Trail, compare=False)


def findings_of(culprit: Culprit, language: Language) -> Iterator[Finding]:
    """An edit that two rules propose is a finding of each. Fixes that do harm together are one finding."""
    kind, effect = culprit.fault or _describe(culprit, language)
    if culprit.intermittent:
        effect += " That happens in most runs with the fix, and in none without."
    tests = tuple(sorted(culprit.differences - GENERAL_DIFFERENCES))
    shared = [rule for rule in culprit.fixes[0].rules if all(rule in fix.rules for fix in culprit.fixes)]
    sites = sorted(site for fix in culprit.fixes for site in fix.sites)
    for rule in shared or [sites[0].rule]:
        own = tuple(site for site in sites if site.rule == rule or not shared)
        yield Finding(
            rule,
            kind,
            sites=own,
            patch=culprit.patch,
            effect=effect,
            minimal=culprit.minimal,
            confirmed=culprit.confirmed,
            tests=tests,
            before=culprit.before,
            after=culprit.after,
            trail=culprit.trail.runs,
            partners=tuple(Partner(other) for other in culprit.loop if other != rule),
            witness=culprit.witness,
        )


def _describe(culprit: Culprit, language: Language) -> tuple[Kind, str]:
    before, after = culprit.before, culprit.after
    assert before is not None
    assert after is not None
    if HANG in culprit.differences:
        stopped = (
            f"hangs: it was stopped after {after.seconds:.0f} s"
            if after.timed_out
            else "runs into a limit of the sandbox"
        )
        return Kind.CHANGES_BEHAVIOR, f"The command {stopped}."
    errors = [len(language.build_error.findall(run.stdout + run.stderr)) for run in (before, after)]
    tests = culprit.differences - GENERAL_DIFFERENCES
    # An import error that one test meets is that test's failure. The build is broken when tests don't start.
    if (
        after.exit
        and errors[1] > errors[0]
        and (not tests or any(test not in after.outcomes for test in tests))
    ):
        return Kind.BREAKS_BUILD, "The command now stops at a parse, import or compile error."
    if tests:
        return Kind.CHANGES_BEHAVIOR, "At least " * culprit.is_sample + _changed_tests(tests, after)
    if EXIT in culprit.differences:
        return (
            Kind.CHANGES_BEHAVIOR,
            f"The exit status changes from {before.exit} to {after.exit}.{_gate(after)}",
        )
    return (
        Kind.CHANGES_BEHAVIOR,
        "Other tests run, or end otherwise." if OTHER_TESTS in culprit.differences else "The output changes.",
    )


def _changed_tests(tests: Differences, after: Observation) -> str:
    verbs: dict[Outcome | None, tuple[str, str]] = {
        Outcome.FAILED: ("now fails", "now fail"),
        Outcome.SKIPPED: ("is now skipped", "are now skipped"),
        None: ("no longer runs", "no longer run"),
        Outcome.PASSED: ("now passes", "now pass"),
    }
    counts = {outcome: sum(after.outcomes.get(test) is outcome for test in tests) for outcome in verbs}
    parts = [f"{n} test{'s' * (n > 1)} {verbs[outcome][n > 1]}" for outcome, n in counts.items() if n]
    return f"{', and '.join(parts)}."


def _gate(after: Observation) -> str:
    """A command may check more than behavior."""
    if _COVERAGE_GATE.search(after.stdout + after.stderr):
        return " Coverage falls below the command's threshold."
    return " If the command also lints, leave that step out of it." if after.exit == 0 else ""
