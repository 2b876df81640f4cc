"""Rerunning findings on another release."""

from dataclasses import replace

from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.hunt import HuntResult
from fixhunt.errors import FixhuntError
from fixhunt.hunt.lab import Lab, open_lab
from fixhunt.hunt.options import HuntOptions
from fixhunt.hunt.oracles import examine
from fixhunt.linters.template import numbers
from fixhunt.settings import Settings


def compared(result: HuntResult, lab: Lab, options: HuntOptions, settings: Settings) -> HuntResult:
    """A finding that the other release lacks is new if that one is older, and fixed if it is newer."""
    choice = replace(options.choice, tool_version=options.against, tool_path=None)
    with open_lab(lab.linter.spec, choice, settings) as other:
        is_newer = numbers(other.linter.release.version) > numbers(lab.linter.release.version)
        absent = Standing.FIXED if is_newer and not options.choice.tool_path else Standing.NEW
        findings = [
            _with_standing(finding, Standing.STILL_THERE if _shows(other, finding, options) else absent)
            for finding in result.findings
        ]
        return replace(result.with_findings(findings), against=other.linter.tool)


def _shows(lab: Lab, finding: Finding, options: HuntOptions) -> bool:
    assert finding.reproducer is not None
    file, source = finding.reproducer.file, finding.reproducer.program.encode()
    try:
        rule = lab.rule_named(finding.rule)
    except FixhuntError:
        return False  # that release has no such rule
    return examine(lab, rule, file, source, unsafe=options.unsafe).finding is not None


def _with_standing(finding: Finding, standing: Standing) -> Finding:
    return replace(finding, reproducer=finding.reproducer and replace(finding.reproducer, standing=standing))
