"""`fixhunt catalog`."""

from collections.abc import Sequence
from typing import Any

import click

from fixhunt.cli.flags import dir_flag, json_flag, no_sandbox_flag, tool_flags
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.output import print_json, stdout
from fixhunt.domain.result import Tool
from fixhunt.linters.rules import Rule, RuleDocs
from fixhunt.planning.options import CheckoutOptions
from fixhunt.planning.plan import plan_checkout
from fixhunt.report.document import tool_document
from fixhunt.report.page import listing
from fixhunt.report.phrases import counted
from fixhunt.report.text import plain
from fixhunt.scanning.catalog import read_catalog, read_docs
from fixhunt.settings import load_settings

FIX_STYLES = {"safe": "green", "unsafe": "yellow", "sometimes": "cyan", "none": "dim"}


@click.command()
@dir_flag
@tool_flags
@no_sandbox_flag
@click.option("--enabled", is_flag=True, help="Only the rules that the repository enables.")
@click.option("--rule", "name", metavar="RULE", help="Show this rule's documentation.")
@json_flag
def catalog(as_json: bool, enabled: bool, name: str | None, **flags: Any) -> None:
    """List a linter's rules, and how it labels the fix of each."""
    if enabled and name is not None:
        raise click.UsageError("Give --enabled or --rule, not both.")
    docs = None
    with interruptible():
        plan = plan_checkout(CheckoutOptions(**flags), load_settings())
        if name is None:
            tool, rules = read_catalog(plan, enabled=enabled)
        else:
            tool, rule, docs = read_docs(plan, name.strip())
            rules = [rule]
    if as_json:
        more = {"docs": docs.text, "url": docs.url} if docs else {}
        entries = [
            {"rule": rule.id, "fix": rule.fix, "name": rule.name, "stable": rule.stable, **more}
            for rule in rules
        ]
        print_json({"tool": tool_document(tool), "rules": entries})
    elif docs:
        _print_docs(tool, rules[0], docs)
    else:
        _print_catalog(tool, rules)


def _print_docs(tool: Tool, rule: Rule, docs: RuleDocs) -> None:
    console = stdout()
    console.print(plain(f"{rule.id} (fix: {rule.fix})\n", "bold"))
    text = docs.text.strip() or f"{tool.id} {tool.version} ships no text for this rule."
    for line in [*text.splitlines(), *(["", docs.url] if docs.url else [])]:
        console.print(plain(line), soft_wrap=True)


def _print_catalog(tool: Tool, rules: Sequence[Rule]) -> None:
    rows = [
        (rule.id, plain(rule.fix, FIX_STYLES[rule.fix]), rule.name + ("" if rule.stable else " (not stable)"))
        for rule in rules
    ]
    fixable = sum(rule.fix != "none" for rule in rules)
    console = stdout()
    console.print(listing(["Rule", "Fix", "Name"], rows))
    console.print(plain(f"\n{tool.id} {tool.version}: {counted(len(rules), 'rule')}, {fixable:,} with a fix"))
