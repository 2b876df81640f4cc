"""From many leads to a few findings: group by root cause, shrink, and put each before the oracles."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fixhunt.domain.finding import Finding, Kind
from fixhunt.hunt.breed import Lead
from fixhunt.hunt.oracles import UnfitProgramError, examine
from fixhunt.hunt.screen import Screen
from fixhunt.hunt.shrink import shrink
from fixhunt.linters.rules import Rule

MAX_GROUPS = 3  # for each rule; more are mostly the same fault again
HANG_SECONDS = 3.0

IN_THE_EXAMPLE = "the unmutated example already shows it"
INTROSPECTION = "seen only through introspection"


def confirmed(screen: Screen, rule: Rule, leads: Sequence[Lead]) -> Iterator[Finding]:
    groups = _groups(leads)
    shown = [
        min(group, key=lambda lead: (not lead.screened.runs, len(lead.screened.program))) for group in groups
    ]
    # An example reads best as its author wrote it.
    small = iter(shrink(screen, [lead.screened for lead in shown if not lead.expected]))
    programs = set()
    for lead, group in zip(shown, groups, strict=True):
        screened = lead.screened if lead.expected else next(small)
        if screened.program in programs:
            continue
        programs.add(screened.program)
        file, source = f"program{screen.dialect.extension}", screened.program.encode()
        with suppress(UnfitProgramError):
            finding = examine(
                screen.lab, rule, file, source, unsafe=screen.selection.unsafe, timeout=HANG_SECONDS
            ).finding
            if finding and finding.reproducer:
                looks_inward = finding.kind is Kind.CHANGES_BEHAVIOR and screen.dialect.introspection.search(
                    screened.program
                )
                apart = IN_THE_EXAMPLE if lead.expected else INTROSPECTION if looks_inward else None
                reproducer = replace(finding.reproducer, cause=lead.cause, programs=len(group), apart=apart)
                yield replace(finding, minimal=not lead.expected, reproducer=reproducer)


def _groups(leads: Sequence[Lead]) -> list[list[Lead]]:
    """The best-attested cause of each symptom first, so that the few that are kept differ most."""
    by_cause: dict[tuple[bool, Kind | None, str], list[Lead]] = {}
    for lead in leads:
        by_cause.setdefault((lead.expected, lead.screened.kind, lead.cause), []).append(lead)
    groups = sorted(by_cause.values(), key=len, reverse=True)
    symptoms = [group[0].screened.symptom for group in groups]
    ranked = sorted(range(len(groups)), key=lambda index: symptoms[:index].count(symptoms[index]))
    unexpected = [groups[index] for index in ranked if not groups[index][0].expected]
    return unexpected[:MAX_GROUPS] + [group for group in groups if group[0].expected][:1]
