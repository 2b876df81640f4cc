"""Per-test outcomes. Every runner is asked to report, and whichever the command starts does."""

from collections.abc import Callable, Iterable, Mapping

from fixhunt.domain.observation import Outcome
from fixhunt.languages.runners import ctest, junit, lines, node, pytest, ruby, tap, unittest
from fixhunt.languages.runners.invocation import JUNIT_PIPE, Invocation

__all__ = ["JUNIT_PIPE", "Invocation", "arm_runners", "read_hook_outcomes", "read_outcomes"]


def arm_runners(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    """`only` is a wish: a runner may run more tests than these."""
    for arm in (pytest.arm, unittest.arm, node.arm, ruby.arm):
        invocation = arm(invocation, only)
    return invocation


def read_outcomes(
    reports: Mapping[str, bytes], stdout: str, steady: Callable[[str], str] = str
) -> dict[str, Outcome]:
    """`steady` masks the parts of an id that differ from run to run."""
    reported = [*junit.read(reports[JUNIT_PIPE]), *lines.read(reports)]
    if not reported:
        reported = [
            test
            for name in reports
            if name != JUNIT_PIPE and name.endswith(".xml")
            for test in junit.read(reports[name])
        ]
    return _by_id(
        (steady(test), outcome) for test, outcome in reported or [*ctest.read(stdout)] or tap.read(stdout)
    )


def read_hook_outcomes(reports: Mapping[str, bytes]) -> dict[str, Outcome]:
    return _by_id(lines.read(reports))


def _by_id(reported: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    by_id: dict[str, list[Outcome]] = {}
    for test, outcome in reported:
        by_id.setdefault(test, []).append(outcome)
    # Tests may share an id. Sorting their outcomes keeps the order in which they ran from mattering.
    return {
        f"{test} #{index + 1}" if index else test: outcome
        for test, outcomes in by_id.items()
        for index, outcome in enumerate(sorted(outcomes))
    }
