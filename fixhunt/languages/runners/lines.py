"""Reading the hooks' own format: one JSON line for each test, with its id and outcome."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from fixhunt.domain.observation import Outcome


def read(reports: Mapping[str, bytes]) -> Iterator[tuple[str, Outcome]]:
    for line in reports.get("outcomes.jsonl", b"").splitlines():
        with suppress(ValueError, TypeError, RecursionError):  # a killed process leaves half a line
            test, outcome = json.loads(line)
            yield str(test), Outcome(outcome)
