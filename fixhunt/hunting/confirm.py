"""From many leads to a few findings: group by root cause, shrink, and put each before the oracles."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fixhunt.domain.finding import Finding, Kind
from fixhunt.hunting.breed import Lead
from fixhunt.hunting.oracles import UnfitProgramError, examine
from fixhunt.hunting.screen import Screen, Screened
from fixhunt.hunting.shrink import shrink
from fixhunt.languages.dialect import Dialect, Ending
from fixhunt.linters.rules import Rule

MAX_GROUPS = 3  # for each rule; more are mostly the same fault again
HANG_SECONDS = 3.0

IN_THE_EXAMPLE = "the unmutated example already shows it"
INTROSPECTION = "seen only through introspection"
UNSPECIFIED = "the language does not say what the program prints"

# How a function, class or iterator prints: it names the code behind it.
_PRINTED_CODE = re.compile(r"<[a-z_][^\n]*>|\[(?:Async|Generator)*Function[^\]\n]*\]")


def confirmed(screen: Screen, rule: Rule, leads: Sequence[Lead]) -> Iterator[Finding]:
    # A program that fails anyway makes a poor report.
    groups = _groups([lead for lead in leads if lead.screened.runs], screen.dialect)
    shown = [min(group, key=lambda lead: len(lead.screened.program)) for group in groups]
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
            seen = examine(
                screen.lab, rule, file, source, unsafe=screen.selection.unsafe, timeout=HANG_SECONDS
            )
            if (finding := seen.finding) and finding.reproducer:
                apart = _why_apart(replace(lead, screened=screened), screen.dialect)
                reproducer = replace(finding.reproducer, cause=lead.cause, programs=len(group), apart=apart)
                yield replace(finding, minimal=not lead.expected, reproducer=reproducer)


def _why_apart(lead: Lead, dialect: Dialect) -> str | None:
    if lead.expected:
        return IN_THE_EXAMPLE
    found = lead.screened
    if found.kind is not Kind.CHANGES_BEHAVIOR:
        return None
    if dialect.introspection.search(found.program) or _only_prints_code_otherwise(found):
        return INTROSPECTION
    return UNSPECIFIED if _rests_on_the_unspecified(found, dialect) else None


def _rests_on_the_unspecified(found: Screened, dialect: Dialect) -> bool:
    """Only if the fix takes that construct away: one that stays prints the same both times."""
    if not dialect.unspecified or found.after.ending is not Ending.OK:
        return False
    if len(found.before.output.splitlines()) != len(found.after.output.splitlines()):
        return False
    return len(dialect.unspecified.findall(found.program)) > len(dialect.unspecified.findall(found.fixed))


def _only_prints_code_otherwise(found: Screened) -> bool:
    before, after = (_PRINTED_CODE.sub("", seen.output) for seen in (found.before, found.after))
    return found.after.ending is Ending.OK and before == after


def _groups(leads: Sequence[Lead], dialect: Dialect) -> list[list[Lead]]:
    """The best-attested cause of each symptom first, so that the few that are kept differ most."""
    by_cause: dict[tuple[Kind | None, str], list[Lead]] = {}
    apart: dict[str, list[Lead]] = {}
    for lead in leads:
        if reason := _why_apart(lead, dialect):
            apart.setdefault(reason, []).append(lead)
        else:
            by_cause.setdefault((lead.screened.kind, lead.cause), []).append(lead)
    groups = sorted(by_cause.values(), key=len, reverse=True)
    symptoms = [group[0].screened.symptom for group in groups]
    ranked = sorted(range(len(groups)), key=lambda index: symptoms[:index].count(symptoms[index]))
    return [*(groups[index] for index in ranked[:MAX_GROUPS]), *apart.values()]
