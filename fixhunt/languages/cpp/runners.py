"""Reading the lines that CTest, or else GoogleTest, prints for each test, and letting marks report."""

import re
from collections.abc import Iterator

from fixhunt.domain.observation import Outcome
from fixhunt.languages.runners import Invocation, Runners

_CTEST = re.compile(
    r"(?m)^ *\d+/\d+ Test +#\d+: (.{1,1000}?) "
    r"(?:\.* {3}(Passed)|(?:\.+[A-Z][\w -]{1,40}|\.*)\*{3}(Skipped|.*Disabled)?)"
)
# The summary repeats the failed and skipped tests, but without a time.
_GOOGLETEST = re.compile(r"(?m)\[ +(OK|FAILED|SKIPPED) +\] ([\w/]+\.[\w/]+)(?:, where .*)? \(.*\)$")
_OUTCOMES = {"OK": Outcome.PASSED, "FAILED": Outcome.FAILED, "SKIPPED": Outcome.SKIPPED}


def _read(stdout: str) -> Iterator[tuple[str, Outcome]]:
    tests = _CTEST.findall(stdout)
    for name, passed, skipped in tests:
        yield name, Outcome.PASSED if passed else Outcome.SKIPPED if skipped else Outcome.FAILED
    for word, name in () if tests else _GOOGLETEST.findall(stdout):
        yield name, _OUTCOMES[word]


def _arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    if "FIXHUNT_PROBING" not in invocation.env:
        return invocation
    with_header = invocation.prepending("CPATH", str(invocation.hooks["cpp"]), ":")
    return with_header.setting(FIXHUNT_EXCHANGE=str(invocation.exchange))


RUNNERS = Runners(arm=_arm, read_stdout=_read)
