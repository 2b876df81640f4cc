"""Making unittest report each test, through a sitecustomize hook."""

import json
import re
import shlex
from dataclasses import replace

from fixhunt.languages.runners.invocation import Invocation


def arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    hooks = str(invocation.hooks / "python")
    # A command that sets PYTHONPATH itself would drop the hook.
    command = re.sub(
        r"(?<![\w$'\"{])PYTHONPATH=(?=\S)", lambda m: f"{m[0]}{shlex.quote(hooks)}:", invocation.command
    )
    return replace(invocation, command=command).setting(
        PYTHONPATH=":".join(filter(None, [hooks, invocation.env.get("PYTHONPATH")])),
        FIXHUNT_EXCHANGE=str(invocation.exchange),
        FIXHUNT_ONLY=json.dumps(sorted(only or ())),
    )
