"""The enabled rules that have a finding in the bank, for a terminal and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console

from fixhunt.domain.finding import Finding
from fixhunt.domain.likelihood import ranked
from fixhunt.domain.result import Tool
from fixhunt.report.document import Document, tool_document
from fixhunt.report.page import listing
from fixhunt.report.phrases import KINDS, counted
from fixhunt.report.text import plain


@dataclass(frozen=True, slots=True)
class Risk:
    tool: Tool
    enabled: frozenset[str]
    bank: Mapping[str, Sequence[Finding]]  # by release
    swept: str | None  # the release whose sweep ships with fixhunt
    guessed: bool = False  # nothing in the project names this linter

    @property
    def rules(self) -> dict[str, list[Finding]]:
        return self.rules_in(self.tool.version)

    def rules_in(self, release: str) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for finding in ranked(self.bank.get(release, ())):
            if finding.rule in self.enabled:
                found.setdefault(finding.rule, []).append(finding)
        return dict(sorted(found.items()))

    @property
    def notes(self) -> list[str]:
        if self.tool.version == self.swept:
            return []
        sweep = f"fixhunt sweep --tool {self.tool.id} --tool-version {self.tool.version}"
        if self.tool.version in self.bank:
            return [f"For this release, the bank has only what was found here. `{sweep}` tries every rule."]
        others = f" It has some for {', '.join(sorted(self.bank))}." if self.bank else ""
        return [
            f"The bank has nothing on this release, which may never have been swept.{others} Run `{sweep}`."
        ]


def risk_document(risk: Risk) -> Document:
    rules = [
        {
            "rule": rule,
            "findings": len(findings),
            "programs": [f.reproducer.program for f in findings if f.reproducer],
        }
        for rule, findings in risk.rules.items()
    ]
    return {
        "tool": tool_document(risk.tool),
        "enabled": len(risk.enabled),
        "rules": rules,
        "notes": risk.notes,
    }


def print_risk(console: Console, risk: Risk) -> None:
    rows = [(rule, str(len(findings)), harms(findings)) for rule, findings in risk.rules.items()]
    if rows:
        console.print(listing(["Rule", "Programs", "Its fix"], rows), end="\n\n")
    among = f"{counted(len(risk.enabled), 'enabled rule')} of {risk.tool.id} {risk.tool.version}"
    console.print(
        plain(f"{len(rows) or 'None'} of {among}: a fix that is known to go wrong in some program.", "bold")
    )
    advice = ["`fixhunt scan` tells whether one does here, and --json has the programs."] if rows else []
    for note in [*risk.notes, *advice]:
        console.print(plain(note), soft_wrap=True)


def harms(findings: Sequence[Finding]) -> str:
    return "; ".join(dict.fromkeys(map(_harm, findings)))


def _harm(finding: Finding) -> str:
    cause = finding.reproducer.cause if finding.reproducer else ""
    unsafe = "" if finding.is_labelled_safe else "labelled unsafe"
    remarks = ", ".join(filter(None, [cause, unsafe]))
    return KINDS[finding.kind] + (f" ({remarks})" if remarks else "")
