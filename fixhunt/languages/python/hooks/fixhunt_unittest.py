"""Makes unittest's runner report each test's outcome, and run only the tests asked for."""

import os
import sys
from builtins import open  # noqa: UP029  (held here because tests mock it)
from json import dumps, loads
from typing import Any

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def hook(runner: Any, exchange: str, only: str) -> None:
    chosen = {test.split(" ")[0] for test in loads(only)}  # a subtest's id is its test's, then a space
    result, run = runner.TextTestResult, runner.TextTestRunner.run

    def report(test: Any, outcome: str) -> None:
        with open(exchange + "/outcomes.jsonl", "a") as file:
            file.write(dumps([test.id(), outcome]) + "\n")

    def run_chosen(self: object, suite: object, *arguments: object, **named: object) -> Any:
        nested = "FIXHUNT_UNITTEST" in os.environ or "PYTEST_CURRENT_TEST" in os.environ
        os.environ["FIXHUNT_UNITTEST"] = "1"  # tells the probe, in subprocesses too, that tests are running
        if not nested:
            vars(self)["failfast"] = False  # or one failure would hide the tests after it
        if chosen:
            keep(suite, chosen)
        return run(self, suite, *arguments, **named)

    for method, outcome in OUTCOMES.items():
        after(result, method, lambda test, *_, outcome=outcome: report(test, outcome))
    after(result, "addSubTest", lambda _, subtest, error: report(subtest, "failed" if error else "passed"))
    after(result, "startTest", lambda test: announce(test.id()))
    after(result, "stopTest", lambda test: announce(None))
    runner.TextTestRunner.run = run_chosen


def after(owner: type, name: str, action: Any) -> None:
    method = getattr(owner, name)

    def method_and_action(self: object, *arguments: object, **named: object) -> None:
        method(self, *arguments, **named)
        action(*arguments, *named.values())

    setattr(owner, name, method_and_action)


def announce(test: object) -> None:
    """Tell the probe, if this run is one, which test is running."""
    recorder = getattr(sys.modules["builtins"], "_fixhunt_", None)
    getattr(recorder, "__globals__", {}).get("state", {})["unittest"] = test


def keep(suite: Any, chosen: "set[str]") -> bool:
    """Whether any test is left."""
    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if keep(test, chosen)]
        return bool(suite._tests)
    return not hasattr(suite, "id") or suite.id() in chosen
