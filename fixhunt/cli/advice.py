"""Works out what to do after a scan."""

import shlex
from pathlib import Path

from fixhunt.cli.scanning import Scanned
from fixhunt.domain.result import Conclusion, Coverage
from fixhunt.report.terminal import Step
from fixhunt.scanning.options import ScanOptions


def next_steps(scanned: Scanned, *, applied: bool = False) -> list[Step]:
    result, options = scanned.result, scanned.options
    if options.base:
        return _after_hunks(scanned)
    if result.conclusion is Conclusion.NO_FIXES:
        return _ways_to_widen(options)
    steps = []
    if guilty := ", ".join(dict.fromkeys(rule for finding in result.findings for rule in finding.rules)):
        steps.append(Step(f"Fix the sites of {guilty} by hand, or tell the linter to leave them alone."))
    if applied:
        return steps
    if result.coverage[Coverage.NOT_EXERCISED]:
        steps.append(
            Step("The tests say nothing about fixes that never ran: --exercised-only leaves them out.")
        )
    if result.safe_patch and scanned.patch_file:
        steps.append(Step("Apply the safe patch:", _git_apply(options.directory, scanned.patch_file)))
    return steps


def _after_hunks(scanned: Scanned) -> list[Step]:
    """The checkout already has every hunk, so the safe patch is not for it."""
    steps = []
    if scanned.result.conclusion is Conclusion.NO_FIXES:
        steps.append(Step("Nothing was run. Give --base the commit from before the fixes, such as HEAD~1."))
    if scanned.result.coverage[Coverage.NOT_EXERCISED]:
        steps.append(Step("The tests say nothing about hunks that never ran: --json lists them."))
    if file := scanned.guilty_hunks_file:
        # -C1, since a harmless hunk nearby may have changed the rest of the context.
        command = _git_apply(scanned.options.directory, file, "-R", "-C1")
        steps.append(Step("Revert the hunks of the findings, then scan again:", command))
    return steps


def _ways_to_widen(options: ScanOptions) -> list[Step]:
    steps = [Step("The chosen rules have no fixes to test here, so nothing was run.")]
    if not options.unsafe:
        steps.append(Step("Add --unsafe to try the fixes that the linter labels unsafe."))
    if "ALL" not in map(str.upper, options.rules or ()):
        steps.append(Step("Use --rules ALL to try every stable rule that has a fix."))
    if len(steps) == 1 and not options.isolated:
        steps.append(Step("Add --isolated to ignore the project's linter configuration."))
    return steps


def _git_apply(directory: Path, patch_file: Path, *flags: str) -> str:
    place = [] if directory == Path.cwd() else ["-C", str(directory)]
    return shlex.join(["git", *place, "apply", *flags, str(patch_file)])
