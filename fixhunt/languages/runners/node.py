"""Making node:test, Jest, Vitest, Mocha and tape report each test, through a hook that Node preloads."""

import json

from fixhunt.languages.runners.invocation import Invocation


def arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    option = f"--require {json.dumps(str(invocation.hooks / 'javascript/preload.cjs'), ensure_ascii=False)}"
    return invocation.prepending("NODE_OPTIONS", option).setting(
        FIXHUNT_EXCHANGE=str(invocation.exchange), FIXHUNT_ONLY=json.dumps(sorted(only or ()))
    )
