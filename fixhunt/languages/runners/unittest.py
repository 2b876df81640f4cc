"""Making unittest report each test, through a sitecustomize hook."""

import json

from fixhunt.languages.runners.invocation import Invocation


def arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    return invocation.prepending("PYTHONPATH", str(invocation.hooks / "python"), ":").setting(
        FIXHUNT_EXCHANGE=str(invocation.exchange), FIXHUNT_ONLY=json.dumps(sorted(only or ()))
    )
