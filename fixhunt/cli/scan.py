"""`fixhunt scan`."""

import sys
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.flags import scan_flags
from fixhunt.cli.scanning import EPILOG, next_steps, run_scan, show
from fixhunt.planning.options import scan_options


@click.command(epilog=EPILOG)
@scan_flags
def scan(
    patch_file: Path | None,
    sarif_file: Path | None,
    evidence_folder: Path | None,
    exit_zero: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Find the linter fixes that change what your tests do.

    Runs the tests on copies of the project, with and without the fixes. The project is not written to.
    """
    scanned = run_scan(scan_options(**flags), patch_file, sarif_file, evidence_folder)
    show(scanned, next_steps(scanned), scanned.document(), as_json=as_json)
    sys.exit(scanned.status(exit_zero=exit_zero))
