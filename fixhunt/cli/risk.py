"""`fixhunt risk`."""

import sys
import threading
from importlib import import_module
from typing import Any

import click

from fixhunt.cli.flags import dir_flag, exit_zero_flag, json_flag, no_sandbox_flag, tool_flags
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.output import print_json, stdout
from fixhunt.cli.status import ExitStatus
from fixhunt.planning.options import CheckoutOptions
from fixhunt.planning.plan import plan_checkout
from fixhunt.report.risk import Risk, print_risk, risk_document
from fixhunt.scanning.catalog import enabled_rules
from fixhunt.settings import load_settings
from fixhunt.store import has_database
from fixhunt.store.bank import bank_findings
from fixhunt.store.shipped import shipped_sweep


@click.command()
@dir_flag
@tool_flags
@no_sandbox_flag
@exit_zero_flag
@json_flag
def risk(exit_zero: bool, as_json: bool, **flags: Any) -> None:
    """List the rules that this project enables, and whose fix is known to go wrong. Runs no tests."""
    settings = load_settings()
    with interruptible():
        if has_database(settings):
            # SQLAlchemy takes as long to load as the linter does to answer, so the two overlap.
            threading.Thread(target=import_module, args=["sqlalchemy.orm"]).start()
        tool, enabled = enabled_rules(plan_checkout(CheckoutOptions(**flags), settings))
        shipped = shipped_sweep(tool.id)
        swept = shipped.release if shipped else None
        result = Risk(tool, frozenset(enabled), bank_findings(settings, tool.id, with_private=True), swept)
    if as_json:
        print_json(risk_document(result))
    else:
        print_risk(stdout(), result)
    sys.exit(ExitStatus.FINDING if result.rules and not exit_zero else ExitStatus.NOTHING_FOUND)
