"""`fixhunt sweep`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fixhunt import arguments
from fixhunt.cli.flags import COUNT, OUTPUT_FILE, checked, writable
from fixhunt.cli.hunting import hunt_flags, hunt_options, keep_and_show, rounds_flag, run_hunt, status
from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.hunt import HuntResult

if TYPE_CHECKING:
    from fixhunt.settings import Settings


@click.command()
@click.option(
    "--rules", metavar="A,B", multiple=True, callback=checked(arguments.some_rules), help="Only these rules."
)
@click.option("--limit", metavar="K", type=COUNT, help="Only the first K rules.")
@rounds_flag(2)
@click.option(
    "--fail-on-new", is_flag=True, help="Exit with 1 only for what --against, or else the bank, lacks."
)
@click.option(
    "--export",
    metavar="FILE",
    type=OUTPUT_FILE,
    callback=checked(writable),
    help="Write the findings as a file of the bank.",
)
@click.option(
    "--projects",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Scan each checkout in this folder, in place of generated programs.",
)
@click.option(
    "--max-time",
    metavar="SECONDS",
    type=float,
    callback=checked(arguments.seconds),
    default=1800,
    show_default=True,
    help="With --projects, stop one project's scan after this long.",
)
@hunt_flags
def sweep(
    projects: Path | None,
    max_time: float,
    fail_on_new: bool,
    export: Path | None,
    no_judge: bool,
    no_upstream: bool,
    evidence_folder: Path | None,
    publish: bool,
    exit_zero: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Hunt every rule that has a safe fix. After an interruption, the same command goes on."""
    # Imported here so that --help and completion don't wait for the engine.
    from fixhunt.settings import load_settings
    from fixhunt.store.shipped import sweep_text

    settings = load_settings()
    if projects:
        from fixhunt.cli import project_sweep
        from fixhunt.planning.options import ScanOptions

        if export or flags["examples"] or flags.get("plugins") or (fail_on_new and not flags["against"]):
            raise click.UsageError(
                "--projects takes no --export, --examples or --plugin, and --fail-on-new only with --against."
            )
        each = ScanOptions(projects, max_time=max_time, judge=not no_judge, upstream=not no_upstream)
        swept = project_sweep.sweep_projects(hunt_options(flags), each, settings)
        project_sweep.keep_and_show(swept, settings, evidence_folder, publish=publish, as_json=as_json)
        sys.exit(project_sweep.status(swept, exit_zero=exit_zero))
    flags["generations"] = None
    result = run_hunt(settings, flags, no_judge=no_judge, no_upstream=no_upstream, resumable=True)
    failing = _new(result, settings) if fail_on_new else result.findings
    if fail_on_new and result.findings:
        result = result.noting(_verdict(result, failing))
    private = bool(flags["examples"]) and not publish
    keep_and_show(result, settings, evidence_folder, private=private, as_json=as_json)
    if export and result.tool and not result.problem:
        export.write_text(sweep_text(result.tool, result), encoding="utf-8")
    sys.exit(status(result, failed=bool(failing) and not exit_zero))


def _verdict(result: HuntResult, new: Sequence[Finding]) -> str:
    baseline = f"{result.against.id} {result.against.version}" if result.against else "the bank"
    rules = ", ".join(dict.fromkeys(finding.rule for finding in new))
    return f"New, compared with {baseline}: {rules or 'nothing'}."


def _new(result: HuntResult, settings: "Settings") -> list[Finding]:
    from fixhunt.store.bank import faulty_rules
    from fixhunt.store.shipped import shipped_sweep

    if result.against:
        return [f for f in result.findings if f.reproducer and f.reproducer.standing is Standing.NEW]
    if not result.tool:
        return []
    shipped = shipped_sweep(result.tool.id)
    met_before = faulty_rules(settings, result.tool.id).union(shipped.dismissed if shipped else ())
    return [finding for finding in result.findings if finding.rule not in met_before]
