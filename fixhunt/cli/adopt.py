"""`fixhunt adopt`."""

import sys
from pathlib import Path
from typing import Any

import click

from fixhunt.cli.flags import scan_flags
from fixhunt.cli.interrupts import uninterrupted
from fixhunt.cli.output import print_failure, print_json, stderr, stdout, warn
from fixhunt.cli.scanning import EPILOG, Scanned, git_apply, run_scan
from fixhunt.cli.status import ExitStatus
from fixhunt.domain.adoption import Adoption, RuleState
from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.planning.options import scan_options
from fixhunt.report.document import Document, problem_keys
from fixhunt.report.page import Page
from fixhunt.report.phrases import counted
from fixhunt.report.terminal import NextStep
from fixhunt.report.terminal_adoption import print_adoption
from fixhunt.report.text import plain, problem_block

LISTED_FILES = 10


@click.command(epilog=EPILOG)
@scan_flags
@click.option("--write", is_flag=True, help="Write the configuration and the fixes into the project.")
def adopt(
    patch_file: Path | None,
    sarif_file: Path | None,
    evidence_folder: Path | None,
    exit_zero: bool,
    as_json: bool,
    write: bool,
    **flags: Any,
) -> None:
    """Find the rules that you can turn on today, and make the patch that does it.

    Tries a choice of stable rules that the project does not enable, or --rules. The patch turns on those that
    are clean, or clean after fixes with evidence. The project is only written to with --write.
    """
    # Imported here so that --help and bad usage don't wait for the engine.
    from fixhunt.adopting import pipeline
    from fixhunt.scanning.apply import PartlyWrittenError, undo_unfinished_write, write_safe_patch
    from fixhunt.settings import load_settings

    options, home = scan_options(**flags), load_settings().home
    undone = undo_unfinished_write(options.directory, home) if write else []
    if undone:
        warn(f"An earlier run was stopped as it wrote. Put back {counted(len(undone), 'file')}.")
    scanned = run_scan(options, patch_file, sarif_file, evidence_folder, pipeline.adopt)
    written: list[str] = []
    try:
        if write and scanned.result.safe_patch and not scanned.interrupted:
            with uninterrupted():
                written = write_safe_patch(options.directory, scanned.result, home)
    except FixhuntError as error:
        written = error.written if isinstance(error, PartlyWrittenError) else []
        _show(scanned, {"written": written} | problem_keys(Problem.of(error)), [], as_json=as_json)
        print_failure(error, as_json=False)
        sys.exit(ExitStatus.UNDECIDED)
    _show(scanned, {"written": written}, written, as_json=as_json)
    sys.exit(scanned.status(exit_zero=exit_zero))


def _show(scanned: Scanned, more_keys: Document, written: list[str], *, as_json: bool) -> None:
    result = scanned.result
    if as_json:
        print_json(scanned.document() | more_keys)
        if result.problem:
            stderr().print(problem_block(result.problem), soft_wrap=True)
        return
    page = Page(stdout())
    print_adoption(page, result, _next_steps(scanned, is_written=bool(written)))
    if written:
        page.heading(f"Wrote {counted(len(written), 'file')}")
        page.lines([plain(file) for file in written], LISTED_FILES)


def _next_steps(scanned: Scanned, *, is_written: bool) -> list[NextStep]:
    result, options = scanned.result, scanned.options
    adoption = result.adoption or Adoption()
    steps = []
    if adoption.in_state(RuleState.NEEDS_WORK) and not (options.unsafe or result.problem):
        steps.append(NextStep("With --unsafe, the fixes that the linter labels unsafe are tried too."))
    if not (options.rules or result.problem):
        steps.append(NextStep("To try other rules, name them or their groups with --rules."))
    if result.safe_patch and scanned.patch_file and not is_written:
        steps.append(NextStep("Apply the patch:", git_apply(options.directory, scanned.patch_file)))
    return steps
