"""`fixhunt check`."""

import sys
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.flags import (
    exit_zero_flag,
    json_flag,
    no_sandbox_flag,
    plugin_flag,
    publish_flag,
    timeout_flag,
    tool_flags,
)
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.keeping import bank
from fixhunt.cli.output import print_json, stderr, stdout
from fixhunt.cli.status import ExitStatus
from fixhunt.report.check import check_document, print_check


@click.command()
@tool_flags
@plugin_flag
@click.option("--rule", metavar="R", required=True, help="The rule, as the linter's command line takes it.")
@click.option(
    "--file",
    metavar="FILE",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A program that runs by itself. It is not written to.",
)
@click.option("--unsafe", is_flag=True, help="Add the fixes that the linter labels unsafe.")
@timeout_flag
@no_sandbox_flag
@publish_flag
@exit_zero_flag
@json_flag
def check(
    rule: str,
    file: Path,
    unsafe: bool,
    timeout: float | None,
    publish: bool,
    exit_zero: bool,
    as_json: bool,
    **choice: Any,
) -> None:
    """Run one program before and after one rule's fix."""
    with interruptible():
        from fixhunt.hunting import check as checking
        from fixhunt.hunting.workbench import ToolChoice
        from fixhunt.settings import load_settings

        settings = load_settings()
        result = checking.check(
            ToolChoice(**choice), rule.strip(), file, settings, unsafe=unsafe, timeout=timeout
        )
        if result.tool and result.finding:
            bank(result.tool, [result.finding], settings, private=not publish)
    if as_json:
        print_json(check_document(result))
    if result.problem or not as_json:
        print_check(stderr() if result.problem else stdout(), result, unsafe=unsafe)
    if result.problem:
        sys.exit(ExitStatus.UNDECIDED)
    sys.exit(ExitStatus.FINDING if result.finding and not exit_zero else ExitStatus.NOTHING_FOUND)
