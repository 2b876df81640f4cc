"""Making pytest and unittest report each test."""

import json
import re
import shlex

from fixhunt.languages.runners import JUNIT_PIPE, Invocation, Runners


def _arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    """unittest reports through the sitecustomize hook."""
    return (
        _arm_pytest(invocation, only)
        .prepending("PYTHONPATH", str(invocation.hooks["python"]), ":")
        .setting(FIXHUNT_PYTHON_HOOKS=str(invocation.hooks["python"]))
        .setting(FIXHUNT_EXCHANGE=str(invocation.exchange), FIXHUNT_ONLY=json.dumps(sorted(only or ())))
    )


def _arm_pytest(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    """Asks for JUnit XML. That needs no plugin, which the project's interpreter might not find."""
    if "no:junitxml" in invocation.command:
        return invocation
    # The older family names each test's file.
    options = [f"--junitxml={invocation.exchange / JUNIT_PIPE}", "-o", "junit_family=xunit1"]
    options.append("--maxfail=0")  # or a test that fails already would hide those after it
    options.append("--continue-on-collection-errors")  # and so would a file that can't be imported
    names = {re.split(r"[\[ ]", test, maxsplit=1)[0].rpartition("::")[2] for test in only or ()}
    if names and all(re.fullmatch(r"[\w./-]+", name) for name in names):
        options += ["-k", " or ".join(sorted(names))]
    return invocation.appending("PYTEST_ADDOPTS", shlex.join(options))


RUNNERS = Runners(arm=_arm)
