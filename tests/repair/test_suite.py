"""Judging runs of a suite that has failures and flaky tests of its own."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import language_named
from fixhunt.repair.edits import AnswerRejectedError
from fixhunt.repair.suite import Suite

OUTCOMES = {".": Outcome.PASSED, "F": Outcome.FAILED, "s": Outcome.SKIPPED}


def run(marks, status=None):
    """A mark for each test, as pytest prints them; a space for one that didn't run, and ! for a stop."""
    outcomes = {f"test {n}": OUTCOMES[mark] for n, mark in enumerate(marks) if mark in OUTCOMES}
    said = "stopping after 1 failures" if marks.endswith("!") else ""
    return Observation(int("F" in marks) if status is None else status, said, "", outcomes=outcomes)


def suite_of(*baselines):
    def start(_changes, repeat):
        (future := Future()).set_result(run(baselines[repeat % len(baselines)]))
        return future

    workspace = SimpleNamespace(
        layer=SimpleNamespace(environments={}), sandbox=SimpleNamespace(confined=False)
    )
    return Suite(SimpleNamespace(start=start, workspace=workspace), language_named("python"), None)


@pytest.mark.parametrize(
    ("baselines", "after"),
    [([".Fs"], ".Fs"), ([".Fs"], "..."), (["..", ".F"], ".F"), (["..", "..", "..", ".F"], ".F")],
)
def test_what_happens_without_the_patch_is_not_held_against_it(baselines, after):
    suite_of(*baselines).require_no_worse(run(after), ())


@pytest.mark.parametrize(
    ("baselines", "after"),
    [
        *(([".Fs"], run(marks)) for marks in ("FFs", "sFs", " Fs", ".ss", ". s", ".FF", ".FsF")),
        (["..", ".F"], run(".s")),
        ([".."], run("..", status=1)),
        ([".F"], run(".F", status=3)),
        ([".F"], run("..", status=1)),
        ([".. ", ". ."], run(".")),
    ],
)
def test_anything_worse_is_rejected(baselines, after):
    with pytest.raises(AnswerRejectedError):
        suite_of(*baselines).require_no_worse(after, ())


def test_a_suite_that_stops_at_an_old_failure_is_refused():
    with pytest.raises(FixhuntError, match="stop at a failure"):
        suite_of(".F!")
