"""Making pytest write JUnit XML. That needs no plugin, which the project's interpreter might not find."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress

from fixhunt.languages.runners.invocation import JUNIT_PIPE, Invocation


def arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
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


def read_cases(reports: Mapping[str, bytes]) -> dict[str, str]:
    """By test function with parameters, the hook's digest of its distinct cases."""
    cases = {}
    for line in reports.get("cases.jsonl", b"").splitlines():
        with suppress(ValueError, TypeError, RecursionError):  # a killed process leaves half a line
            test, digest = json.loads(line)
            cases[str(test)] = str(digest)
    return cases
