"""What `scan`, `apply` and `adopt` share: from flags to a result that is kept and shown."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.keeping import bank, record, save_at_home, save_guilty_hunks, save_patch, write_sheets
from fixhunt.cli.output import print_json, stderr, stdout, warn
from fixhunt.cli.progress import show_progress
from fixhunt.cli.sarif_file import failure_logged, write_sarif
from fixhunt.cli.status import ExitStatus
from fixhunt.domain.finding import Finding
from fixhunt.domain.result import INTERRUPTION, Conclusion, Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.planning.options import ScanOptions
from fixhunt.report.document import Document, problem_keys, scan_document
from fixhunt.report.page import Page
from fixhunt.report.phrases import counted
from fixhunt.report.terminal import NextStep, print_scan
from fixhunt.report.text import plain, problem_block

if TYPE_CHECKING:
    from fixhunt.settings import Settings
    from fixhunt.trial.progress import Progress

EPILOG = (
    "--tool, --run and --setup default to .github/fixhunt.yml, then to what is detected.\n\n"
    "Exit status: 0 nothing found, 1 a finding, 2 could not decide."
)


@dataclass(frozen=True, slots=True)
class Scanned:
    options: ScanOptions
    result: ScanResult
    patch_file: Path | None
    guilty_hunks_file: Path | None
    unproven_patch_file: Path | None = None
    sheets: tuple[Path, ...] = ()
    interrupted: bool = False

    def document(self) -> Document:
        files = {
            "patch_file": self.patch_file,
            "guilty_hunks_file": self.guilty_hunks_file,
            "unproven_patch_file": self.unproven_patch_file,
        }
        paths = {key: str(file) if file else None for key, file in files.items()}
        document = scan_document(self.result) | paths | {"evidence_files": [str(s) for s in self.sheets]}
        return document | problem_keys(INTERRUPTION) if self.interrupted else document

    def status(self, *, exit_zero: bool) -> ExitStatus:
        if self.interrupted:
            return ExitStatus.INTERRUPTED
        if self.result.conclusion is Conclusion.UNDECIDED:
            return ExitStatus.UNDECIDED
        return ExitStatus.FINDING if self.result.findings and not exit_zero else ExitStatus.NOTHING_FOUND


def run_scan(
    options: ScanOptions,
    patch_file: Path | None,
    sarif_file: Path | None,
    evidence_folder: Path | None,
    pipeline: Callable[..., ScanResult] | None = None,
) -> Scanned:
    """`pipeline` takes the place of a plain scan, and is called like it."""
    if patch_file and sarif_file and patch_file.resolve() == sarif_file.resolve():
        raise click.UsageError("--patch and --sarif name the same file.")
    with interruptible(), failure_logged(sarif_file, options.directory), show_progress(stderr()) as progress:
        # Imported here so that --help and bad usage don't wait for the engine.
        from fixhunt.scanning.pipeline import ScanInterrupted, scan
        from fixhunt.settings import load_settings
        from fixhunt.store.bank import faulty_rules

        settings = load_settings()
        informed = replace(options, faulty_rules=partial(faulty_rules, settings))
        interrupted = False
        try:
            result = (pipeline or scan)(informed, settings, progress)
        except ScanInterrupted as stop:
            result, interrupted = stop.result, True
        saved = save_patch(result, options.directory, settings, patch_file)
        try:
            asking = replace(options, judge=False, upstream=False) if interrupted else options
            result = _reviewed(result, asking, settings, progress)
        except KeyboardInterrupt:  # a user who tires of waiting for the model still gets the verdict
            interrupted = True
        finally:
            record(result, options.directory, settings)
        result = _with_sarif(result, sarif_file, options.directory) if sarif_file else result
        guilty_hunks = save_guilty_hunks(result, options.directory, settings)
        unproven = save_at_home(result.unproven_patch, options.directory, settings)
        small = (
            _reproducers(result, options, settings, progress) if evidence_folder and not interrupted else []
        )
    sheets = write_sheets(evidence_folder, result.tool, [*result.findings, *small], result)
    return Scanned(options, result, saved, guilty_hunks, unproven, tuple(sheets), interrupted)


def _reviewed(
    result: ScanResult, options: ScanOptions, settings: "Settings", progress: "Progress"
) -> ScanResult:
    # Imported only now, so that SQLAlchemy can take the memory that the scan has given back.
    from fixhunt.assistance.scans import review_scan
    from fixhunt.store.ledger import command_ledger

    with command_ledger(settings, f"scan {options.directory}") as ledger:
        return review_scan(result, options, settings, ledger, progress)


def _reproducers(
    result: ScanResult, options: ScanOptions, settings: "Settings", progress: "Progress"
) -> list[Finding]:
    """Programs of one file for an upstream report. They hold the project's code, so they are private."""
    from fixhunt.assistance.projects import reproducers_of

    progress.stage("Reducing the witnesses")
    with suppress(KeyboardInterrupt):  # the scan itself is done
        found = reproducers_of(result, options, settings)
        if found and result.tool:
            bank(result.tool, found, settings, private=True)
        return found
    return []


def _with_sarif(result: ScanResult, file: Path, directory: Path) -> ScanResult:
    """A log that can't be written must neither pass unseen nor cost the result."""
    try:
        write_sarif(file, result, directory)
    except FixhuntError as error:
        warn(error.cause)
        return replace(result, problem=result.problem or Problem(error.cause))
    return result


def show(scanned: Scanned, steps: Sequence[NextStep], document: Document, *, as_json: bool) -> None:
    result = scanned.result
    if as_json:
        print_json(document)
        if result.problem:
            stderr().print(problem_block(result.problem), soft_wrap=True)
    else:
        print_scan(stdout(), result, steps)
        if result.conclusion is Conclusion.NO_FIXES and result.has_rules:
            _point_to_other_uses(scanned.options)


def _point_to_other_uses(options: ScanOptions) -> None:
    """After the report, since the count takes one more lint."""
    from fixhunt.adopting.pipeline import count_fixes_to_try  # not needed for --help
    from fixhunt.settings import load_settings

    page = Page(stdout())
    page.line(plain("To check a branch that claims to change nothing, use `fixhunt scan --base main`."))
    with suppress(KeyboardInterrupt):  # the scan itself is done
        count = count_fixes_to_try(options, load_settings())
        if count is not None:
            trying = f", which would try {counted(count, 'fix')}" if count else ""
            page.line(plain(f"To turn on further rules, use `fixhunt adopt`{trying}."))


def next_steps(scanned: Scanned, *, applied: bool = False) -> list[NextStep]:
    result, options = scanned.result, scanned.options
    if result.base:
        return _after_hunks(scanned)
    if result.conclusion is Conclusion.NO_FIXES:
        return [NextStep("The fixer changed no file.")] if result.fixer else _ways_to_widen(options)
    steps = []
    if result.fixer and result.findings:
        steps.append(NextStep("Make the changes of the findings by hand, or keep the fixer away from them."))
    elif guilty := ", ".join(dict.fromkeys(rule for finding in result.findings for rule in finding.rules)):
        steps.append(NextStep(f"Fix the sites of {guilty} by hand, or tell the linter to leave them alone."))
    steps += _keeping_witnesses(scanned)
    if result.safe_patch and scanned.patch_file and not applied:
        steps.append(NextStep("Apply the safe patch:", git_apply(options.directory, scanned.patch_file)))
    if scanned.unproven_patch_file:
        advice = "Read the unproven fixes. To take them too, scan with --include-unproven, or go on with:"
        steps.append(NextStep(advice, git_apply(options.directory, scanned.unproven_patch_file)))
    return steps


def _keeping_witnesses(scanned: Scanned) -> list[NextStep]:
    has_tests = any(finding.witness and finding.witness.test for finding in scanned.result.findings)
    advice = "To get each witness as a test for your own runner, add --evidence DIR or --json."
    return [NextStep(advice)] if has_tests and not scanned.sheets else []


def _after_hunks(scanned: Scanned) -> list[NextStep]:
    """The checkout already has every hunk, so the safe patch is not for it."""
    steps = []
    if scanned.result.conclusion is Conclusion.NO_FIXES:
        steps.append(
            NextStep("Nothing was run. Give --base the commit from before the fixes, such as HEAD~1.")
        )
    if scanned.result.unproven_sites:
        steps.append(NextStep("Read the unproven hunks yourself: --json lists them all."))
    steps += _keeping_witnesses(scanned)
    if file := scanned.guilty_hunks_file:
        # -C1, since a harmless hunk nearby may have changed the rest of the context.
        command = git_apply(scanned.options.directory, file, "-R", "-C1")
        steps.append(NextStep("Revert the hunks of the findings, then scan again:", command))
    return steps


def _ways_to_widen(options: ScanOptions) -> list[NextStep]:
    steps = [NextStep("The chosen rules have no fixes to test here, so nothing was run.")]
    if not options.unsafe:
        steps.append(NextStep("Add --unsafe to try the fixes that the linter labels unsafe."))
    if "ALL" not in map(str.upper, options.rules or ()):
        steps.append(NextStep("Use --rules ALL to try every stable rule that has a fix."))
    if len(steps) == 1 and not options.isolated:
        steps.append(NextStep("Add --isolated to ignore the project's linter configuration."))
    return steps


def git_apply(directory: Path, patch_file: Path, *flags: str) -> str:
    place = [] if directory == Path.cwd() else ["-C", str(directory)]
    return shlex.join(["git", *place, "apply", *flags, str(patch_file)])
