"""`fixhunt catalog`."""

from collections.abc import Sequence
from typing import Any

import click

from fixhunt.cli.flags import dir_flag, json_flag, no_sandbox_flag, tool_flags
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.output import print_json, stdout
from fixhunt.domain.result import Tool
from fixhunt.linters.rules import Rule
from fixhunt.report.document import tool_document
from fixhunt.report.listing import listing
from fixhunt.report.phrases import counted
from fixhunt.report.text import plain
from fixhunt.scan.catalog import read_catalog
from fixhunt.scan.options import ScanOptions
from fixhunt.settings import load_settings

FIX_STYLES = {"safe": "green", "unsafe": "yellow", "sometimes": "cyan", "none": "dim"}


@click.command()
@dir_flag
@tool_flags
@no_sandbox_flag
@json_flag
def catalog(as_json: bool, **flags: Any) -> None:
    """List a linter's rules, and how it labels the fix of each."""
    with interruptible():
        tool, rules = read_catalog(ScanOptions(**flags), load_settings())
    if as_json:
        entries = [
            {"rule": rule.id, "fix": rule.fix, "name": rule.name, "stable": rule.stable} for rule in rules
        ]
        print_json({"tool": tool_document(tool), "rules": entries})
    else:
        _print_catalog(tool, rules)


def _print_catalog(tool: Tool, rules: Sequence[Rule]) -> None:
    rows = [
        (rule.id, plain(rule.fix, FIX_STYLES[rule.fix]), rule.name + ("" if rule.stable else " (not stable)"))
        for rule in rules
    ]
    fixable = sum(rule.fix != "none" for rule in rules)
    console = stdout()
    console.print(listing(["Rule", "Fix", "Name"], rows))
    console.print(plain(f"\n{tool.id} {tool.version}: {counted(len(rules), 'rule')}, {fixable:,} with a fix"))
