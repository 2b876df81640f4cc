"""`fixhunt apply`."""

import sys
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.flags import scan_flags
from fixhunt.cli.interrupts import uninterrupted
from fixhunt.cli.output import print_failure, stdout, warn
from fixhunt.cli.scanning import EPILOG, Scanned, next_steps, run_scan, show
from fixhunt.cli.status import ExitStatus
from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.planning.options import scan_options
from fixhunt.report.document import problem_keys
from fixhunt.report.page import Page
from fixhunt.report.phrases import counted
from fixhunt.report.text import plain

LISTED_FILES = 10


@click.command(epilog=EPILOG)
@scan_flags
def apply(
    patch_file: Path | None,
    sarif_file: Path | None,
    evidence_folder: Path | None,
    exit_zero: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Scan, then write the fixes that made no difference into the project.

    Nothing is written if one of their files changed during the scan.
    """
    if flags["base"]:
        raise click.UsageError(
            "With --base the fixes are already applied, so there is nothing to write. Use `scan --base`."
        )
    # Imported here so that --help and bad usage don't wait for the engine.
    from fixhunt.scanning.apply import PartlyWrittenError, undo_unfinished_write

    options = scan_options(**flags)
    if undone := undo_unfinished_write(options.directory, _home()):
        warn(f"An earlier `apply` was stopped as it wrote. Put back {counted(len(undone), 'file')}.")
    scanned = run_scan(options, patch_file, sarif_file, evidence_folder)
    steps = next_steps(scanned, applied=True)
    try:
        written = _write(scanned)
    except FixhuntError as error:
        refusal = problem_keys(Problem.of(error))
        written = error.written if isinstance(error, PartlyWrittenError) else []
        show(scanned, steps, scanned.document() | {"written": written} | refusal, as_json=as_json)
        print_failure(error, as_json=False)
        sys.exit(ExitStatus.UNDECIDED)
    show(scanned, steps, scanned.document() | {"written": written}, as_json=as_json)
    if not as_json:
        _print_written(Page(stdout()), written, len(scanned.result.safe_sites))
    sys.exit(scanned.status(exit_zero=exit_zero))


def _write(scanned: Scanned) -> list[str]:
    from fixhunt.scanning.apply import write_safe_patch  # not needed for --help

    if scanned.interrupted or not scanned.result.safe_patch:
        return []
    with uninterrupted():
        return write_safe_patch(scanned.options.directory, scanned.result, _home())


def _home() -> Path:
    from fixhunt.settings import load_settings  # not needed for --help

    return load_settings().home


def _print_written(page: Page, files: list[str], fixes: int) -> None:
    page.heading(
        f"Wrote {counted(fixes, 'fix')} to {counted(len(files), 'file')}" if files else "Wrote nothing"
    )
    page.lines([plain(file) for file in files], LISTED_FILES)
