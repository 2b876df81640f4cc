"""What a search pins a difference on, and how that reads as findings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fixhunt.domain.finding import Finding, Kind, Partner
from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.languages.language import Language
from fixhunt.scanning.trail import Trail
from fixhunt.trial.reference import EXIT, GENERAL_SIGNS, HANG, OTHER_TESTS, Signs

_COVERAGE_GATE = re.compile(r"(?i)required test coverage .* not reached|coverage (?:failure|.*threshold)")


@dataclass(frozen=True, slots=True)
class Culprit:
    fixes: tuple[Fix, ...]
    changes: Changes
    minimal: bool
    patch: str = ""
    confirmed: bool = False
    fault: tuple[Kind, str] | None = None  # seen without a run, in which case the rest is empty
    loop: tuple[str, ...] = ()  # the rules whose fixes never end, if that is the fault
    signs: Signs = frozenset()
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
    tests = tuple(sorted(culprit.signs - GENERAL_SIGNS))
    shared = [rule for rule in culprit.fixes[0].rules if all(rule in fix.rules for fix in culprit.fixes)]
    sites = sorted(site for fix in culprit.fixes for site in fix.sites)
    for rule in shared or [sites[0].rule]:
        own = tuple(site for site in sites if site.rule == rule or not shared)
        yield Finding(
            rule,
            kind,
            own,
            culprit.patch,
            effect,
            culprit.minimal,
            culprit.confirmed,
            tests,
            culprit.before,
            culprit.after,
            trail=culprit.trail.runs,
            partners=tuple(Partner(other) for other in culprit.loop if other != rule),
        )


def _describe(culprit: Culprit, language: Language) -> tuple[Kind, str]:
    before, after = culprit.before, culprit.after
    assert before is not None
    assert after is not None
    if HANG in culprit.signs:
        stopped = (
            f"hangs: it was stopped after {after.seconds:.0f} s"
            if after.timed_out
            else "runs into a limit of the sandbox"
        )
        return Kind.CHANGES_BEHAVIOR, f"The command {stopped}."
    errors = [len(language.build_error.findall(run.stdout + run.stderr)) for run in (before, after)]
    tests = culprit.signs - GENERAL_SIGNS
    # An import error that one test meets is that test's failure. The build is broken when tests don't start.
    if (
        after.exit
        and errors[1] > errors[0]
        and (not tests or any(test not in after.outcomes for test in tests))
    ):
        return Kind.BREAKS_BUILD, "The command now stops at a parse, import or compile error."
    if tests:
        return Kind.CHANGES_BEHAVIOR, "At least " * culprit.is_sample + _changed_tests(tests, after)
    if EXIT in culprit.signs:
        return (
            Kind.CHANGES_BEHAVIOR,
            f"The exit status changes from {before.exit} to {after.exit}.{_gate(after)}",
        )
    return (
        Kind.CHANGES_BEHAVIOR,
        "Other tests run, or end otherwise." if OTHER_TESTS in culprit.signs else "The output changes.",
    )


def _changed_tests(tests: Signs, after: Observation) -> str:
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
