"""The lines that a reader pastes to settle a finding: into the linter's configuration, or into `accept`."""

import sys
from collections.abc import Iterable

import yaml

from fixhunt.domain.finding import Finding, OffSwitch
from fixhunt.domain.result import ScanResult


def off_switches(findings: Iterable[Finding]) -> list[tuple[str, OffSwitch]]:
    """Each rule's switch once, however many findings the rule has."""
    return list(dict.fromkeys((found.rule, found.off_switch) for found in findings if found.off_switch))


def accept_lines(result: ScanResult) -> list[str]:
    """YAML for fixhunt.yml; empty if there is nothing to accept."""
    if result.base:
        return []  # an entry for hunks would excuse every later change to its file
    # Any other finding names files that may be innocent.
    settled = [finding for finding in result.findings if finding.minimal and finding.confirmed]
    places = {(site.rule, site.file) for finding in settled for site in finding.sites}
    entries = [f"  - {_flow({'rule': rule, 'file': file})}" for rule, file in sorted(places)]
    return ["accept:", *entries] if entries else []


def _flow(entry: dict[str, str]) -> str:
    return yaml.safe_dump(
        entry, default_flow_style=True, sort_keys=False, allow_unicode=True, width=sys.maxsize
    ).strip()
