"""Making JavaScript's runners report each test, through a hook that Node preloads."""

import json

from fixhunt.languages.runners import Invocation, Runners

_SETTINGS = {
    # A task runner must run each task afresh, in this copy, and hand the hook's variables on to it.
    "TURBO_FORCE": "true",
    "TURBO_ENV_MODE": "loose",
    "TURBO_DAEMON": "false",
    "TURBO_UI": "false",
    "TURBO_LOG_ORDER": "grouped",
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
    "NX_NO_CLOUD": "true",
    "NX_TUI": "false",
    "NX_BAIL": "false",
    # node-tap fails a run whose coverage is not complete.
    "TAP_ALLOW_INCOMPLETE_COVERAGE": "1",
    "TAP_ALLOW_EMPTY_COVERAGE": "1",
    "TAP_BAIL": "0",
    # pnpm would take a copy's new timestamps for a reason to install again.
    "pnpm_config_verify_deps_before_run": "false",
}


def _arm(invocation: Invocation, only: frozenset[str] | None) -> Invocation:
    preload = invocation.hooks["javascript"] / "preload.cjs"
    option = f"--require {json.dumps(str(preload), ensure_ascii=False)}"
    return invocation.prepending("NODE_OPTIONS", option).setting(
        FIXHUNT_EXCHANGE=str(invocation.exchange), FIXHUNT_ONLY=json.dumps(sorted(only or ())), **_SETTINGS
    )


RUNNERS = Runners(arm=_arm)
