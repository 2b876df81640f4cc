"""Rerunning findings on another release."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.hunt import HuntResult
from fixhunt.errors import FixhuntError
from fixhunt.hunting.examine import UnfitProgramError, examine
from fixhunt.hunting.options import HuntOptions
from fixhunt.hunting.workbench import Workbench, open_workbench
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.template import numbers
from fixhunt.settings import Settings


def open_other(
    spec: ToolSpec, options: HuntOptions, settings: Settings
) -> AbstractContextManager[Workbench | None]:
    """Opened before the hunt, so that a mistyped release does not cost a whole sweep."""
    if options.against is None:
        return nullcontext()
    return open_workbench(
        spec, replace(options.choice, tool_version=options.against, tool_path=None), settings
    )


def compared(result: HuntResult, workbench: Workbench, other: Workbench, options: HuntOptions) -> HuntResult:
    """A finding that the other release lacks is new if that one is older, and fixed if it is newer."""
    is_newer = numbers(other.linter.release.version) > numbers(workbench.linter.release.version)
    absent = Standing.FIXED if is_newer and not options.choice.tool_path else Standing.NEW
    findings, notes = [], []
    standing: Standing | None
    for finding in result.findings:
        try:
            standing = Standing.STILL_THERE if _shows(other, finding, options) else absent
        except UnfitProgramError as error:
            # Such as syntax that an older release can't read. That is no proof of a repair.
            standing = Standing.NEW if absent is Standing.NEW else None
            notes.append(f"A program of {finding.rule} could not be rerun: {error.cause}")
        findings.append(_with_standing(finding, standing))
    return replace(result.with_findings(findings), against=other.linter.tool).noting(*notes)


def _shows(workbench: Workbench, finding: Finding, options: HuntOptions) -> bool:
    assert finding.reproducer is not None
    file, source = finding.reproducer.file, finding.reproducer.program.encode()
    try:
        rule = workbench.rule_named(finding.rule)
    except FixhuntError:
        return False  # that release has no such rule
    return examine(workbench, rule, file, source, unsafe=options.unsafe).finding is not None


def _with_standing(finding: Finding, standing: Standing | None) -> Finding:
    return replace(finding, reproducer=finding.reproducer and replace(finding.reproducer, standing=standing))
