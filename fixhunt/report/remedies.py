"""The lines that a reader pastes to settle a finding: into the linter's configuration, or into `accept`."""

import sys
from collections.abc import Iterable
from itertools import takewhile

import yaml

from fixhunt.domain.finding import Finding, OffSwitch, Partner
from fixhunt.domain.result import ScanResult


def off_switches(findings: Iterable[Finding]) -> list[tuple[str, OffSwitch]]:
    """Each rule's switch once, however many findings the rule has."""
    named = (each for found in findings for each in (Partner(found.rule, found.off_switch), *found.partners))
    return list(dict.fromkeys((each.rule, each.off_switch) for each in named if each.off_switch))


def joined_off_switches(findings: Iterable[Finding]) -> list[tuple[str, OffSwitch]]:
    """One switch for each file, since a second table or key of one name would clash with the first."""
    by_file: dict[str, dict[str, list[str]]] = {}
    for rule, switch in off_switches(findings):
        by_file.setdefault(switch.file, {})[rule] = switch.text.splitlines()
    return [
        (", ".join(texts), OffSwitch(file, _joined(file, [*texts.values()])))
        for file, texts in by_file.items()
    ]


def _joined(file: str, texts: list[list[str]]) -> str:
    """The lines with which all texts start and end, once, around each one's own."""
    start = _shared_start(texts)
    rests = [text[len(start) :] for text in texts]
    end = _shared_start([rest[::-1] for rest in rests])[::-1]
    own = ["\n".join(rest[: len(rest) - len(end)]) for rest in rests if rest]
    if file.endswith((".json", ".jsonc", ".eslintrc")):
        own[:-1] = [f"{entry.removesuffix(',')}," for entry in own[:-1]]
    return "\n".join(start + own + end)


def _shared_start(texts: list[list[str]]) -> list[str]:
    return [lines[0] for lines in takewhile(lambda lines: len(set(lines)) == 1, zip(*texts, strict=False))]


def accept_lines(result: ScanResult) -> list[str]:
    """YAML for fixhunt.yml; empty if there is nothing to accept."""
    if not result.has_rules:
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
