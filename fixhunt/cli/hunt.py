"""`fixhunt hunt`."""

import sys
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.hunting import hunt_flags, keep_and_show, rounds_flag, run_hunt, status


@click.command()
@click.option("--rule", metavar="R", required=True, help="The rule, as the linter's command line takes it.")
@rounds_flag(1)
@hunt_flags
def hunt(
    rule: str,
    no_judge: bool,
    no_upstream: bool,
    evidence_folder: Path | None,
    publish: bool,
    exit_zero: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Generate programs that expose a rule's faulty fix. Needs no model."""
    if not rule.strip():
        raise click.BadParameter("It names no rule.", param_hint="'--rule'")
    # Imported here so that --help and completion don't wait for the engine.
    from fixhunt.hunting.options import ONE_RULE_EFFORT
    from fixhunt.settings import load_settings

    settings, flags = load_settings(), flags | {"rules": (rule.strip(),), "effort": ONE_RULE_EFFORT}
    result = run_hunt(settings, flags, no_judge=no_judge, no_upstream=no_upstream, resumable=False)
    private = bool(flags["examples"]) and not publish
    keep_and_show(result, settings, evidence_folder, private=private, as_json=as_json)
    sys.exit(status(result, failed=bool(result.findings) and not exit_zero))
