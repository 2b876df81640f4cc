"""The flags of `scan` and `apply`."""

import click

from fixhunt import arguments
from fixhunt.cli import flags
from fixhunt.cli.values import COUNT, OUTPUT_FILE, checked, writable
from fixhunt.scanning.options import DEFAULT_BUDGET

scan_flags = flags.together(
    flags.dir_flag,
    flags.tool_flags,
    flags.command_flags,
    click.option(
        "--base",
        metavar="REF",
        callback=checked(arguments.word),
        help="For scan: try the hunks between REF and the checkout, not a linter's fixes.",
    ),
    click.option(
        "--rules",
        metavar="A,B",
        multiple=True,
        callback=checked(arguments.some_rules),
        help="Try these rules, not the enabled ones. ALL is every stable rule with a fix.",
    ),
    click.option(
        "--exclude",
        metavar="A,B",
        multiple=True,
        callback=checked(arguments.names),
        help="Leave these rules out.",
    ),
    click.option("--limit", metavar="K", type=COUNT, help="Keep the K rules with most fixes."),
    click.option("--unsafe", is_flag=True, default=None, help="Add the fixes that the linter labels unsafe."),
    click.option("--isolated", is_flag=True, help="Ignore the project's linter configuration."),
    click.option(
        "--each", is_flag=True, help="Try one rule at a time: slower, with a verdict per rule alone."
    ),
    click.option("--no-minimize", is_flag=True, help="Don't reduce findings to their guilty sites."),
    click.option("--exercised-only", is_flag=True, help="Keep fixes that no test ran out of the safe patch."),
    flags.timeout_flag,
    click.option(
        "--budget",
        metavar="RUNS",
        type=COUNT,
        default=DEFAULT_BUDGET,
        show_default=True,
        help="The most runs.",
    ),
    click.option(
        "--max-time",
        metavar="SECONDS",
        type=float,
        callback=checked(arguments.seconds),
        help="Stop then, and report what is known.",
    ),
    click.option("--jobs", metavar="N", type=COUNT, help="How many runs go side by side."),
    flags.env_flag,
    click.option("--no-net", is_flag=True, help="Turn the sandbox's network off."),
    flags.host_net_flag,
    flags.no_sandbox_flag,
    flags.evidence_flags,
    click.option(
        "--patch",
        "patch_file",
        metavar="FILE",
        type=OUTPUT_FILE,
        callback=checked(writable),
        help="Write the safe patch here, not under FIXHUNT_HOME.",
    ),
    click.option(
        "--sarif",
        "sarif_file",
        metavar="FILE",
        type=OUTPUT_FILE,
        callback=checked(writable),
        help="Also write the result here as SARIF 2.1.0, for code scanning.",
    ),
    flags.exit_zero_flag,
    flags.json_flag,
)
