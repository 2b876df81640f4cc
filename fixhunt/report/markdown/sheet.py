"""A finding as a Markdown sheet that a maintainer can check without fixhunt."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from fixhunt.domain.finding import Finding
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import ScanResult, Tool
from fixhunt.report import phrases
from fixhunt.report.copying import commands_to_copy
from fixhunt.report.excerpt import telling_lines
from fixhunt.report.markdown.rendering import printable, render

OUTPUT_LINES = 100


@dataclass(frozen=True, slots=True)
class _Run:
    title: str
    ending: str
    streams: dict[str, str]


def evidence_sheet(tool: Tool | None, finding: Finding, scan: ScanResult | None = None) -> str:
    """A finding's sheet. One without a reproducer of its own takes its commands from `scan`."""
    reproducer = finding.reproducer
    runs = [("Before", finding.before, finding.after), ("After", finding.after, finding.before)]
    sheet = render(
        "sheet",
        tool=tool,
        finding=finding,
        reproducer=reproducer,
        runtime=reproducer.runtime if reproducer else scan.runtime if scan else "",
        base=scan.base if scan else None,
        language=re.sub(r"\W", "", PurePosixPath(reproducer.file).suffix) if reproducer else "",
        runs=[_run(title, run, other or run) for title, run, other in runs if run],
        commands=sheet_commands(finding, scan),
        patch_file=patch_name(finding),
        phrases=phrases,
    )
    return sheet.encode(errors="backslashreplace").decode()  # a patch need not be UTF-8


def sheet_name(finding: Finding) -> str:
    """A sheet's file name: the same for the same finding in a later run, and safe in any file system."""
    program = finding.reproducer.identity if finding.reproducer else ""
    identity = ascii((finding.rule, finding.kind.value, program, finding.patch, finding.sites))
    rule = re.sub(r"[^A-Za-z0-9]+", "-", finding.rule).strip("-")[:80] or "finding"
    return f"{rule}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}.md"


def patch_name(finding: Finding) -> str:
    return sheet_name(finding).removesuffix(".md") + ".patch"


def sheet_commands(finding: Finding, scan: ScanResult | None) -> str:
    """The commands that show a finding without fixhunt, one a line."""
    reproducer = finding.reproducer
    return "\n".join(commands_to_copy(reproducer) if reproducer else _scan_commands(finding, scan))


def _scan_commands(finding: Finding, scan: ScanResult | None) -> list[str]:
    if not (scan and scan.command and finding.patch):
        return []
    # Not `git apply`, which in a repository's subfolder skips the patch and says nothing.
    apply = f"patch -p1 --binary < {patch_name(finding)}"
    command = finding.witness.command if finding.witness else scan.command
    return [*filter(None, [scan.setup]), command, apply, command]


def _run(title: str, run: Observation, other: Observation) -> _Run:
    pairs = {"stdout": (run.stdout, other.stdout), "stderr": (run.stderr, other.stderr)}
    streams = {
        name: printable("\n".join(telling_lines(own, others, OUTPUT_LINES)))
        for name, (own, others) in pairs.items()
        if own
    }
    return _Run(title, run.ending, streams)
