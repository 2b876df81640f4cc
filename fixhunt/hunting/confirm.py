"""From many leads to a few findings: group by root cause, shrink, and examine each in full."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fixhunt.domain.finding import Finding, Kind
from fixhunt.domain.likelihood import likelihood
from fixhunt.hunting.batches import BatchTester, FixedProgram
from fixhunt.hunting.examine import UnfitProgramError, examine
from fixhunt.hunting.population import Lead
from fixhunt.hunting.variants import reductions
from fixhunt.hunting.workbench import Source
from fixhunt.languages.dialect import Dialect, Ending
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.linters.rules import Rule

MAX_GROUPS = 3  # for each rule; more are mostly the same fault again
HANG_SECONDS = 3.0

IN_THE_EXAMPLE = "the unmutated example already shows it"
INTROSPECTION = "seen only through introspection"
UNSPECIFIED = "the language does not say what the program prints"

# How a function, class or iterator prints: it names the code behind it.
_PRINTED_CODE = re.compile(r"<[a-z_][^\n]*>|\[(?:Async|Generator)*Function[^\]\n]*\]")


def confirmed(tester: BatchTester, rule: Rule, leads: Sequence[Lead]) -> Iterator[Finding]:
    # A program that fails anyway makes a poor report.
    groups = _groups([lead for lead in leads if lead.tested.runs], tester.dialect)
    shown = [min(group, key=lambda lead: len(lead.tested.program)) for group in groups]
    # An example reads best as its author wrote it.
    small = iter(shrink(tester, [lead.tested for lead in shown if not lead.expected]))
    reported = set()
    for lead, group in zip(shown, groups, strict=True):
        tested = lead.tested if lead.expected else next(small)
        # Two hazards may shrink to one program, but for a space or a line break.
        essence = tested.kind, "".join(tested.program.split())
        if essence in reported:
            continue
        reported.add(essence)
        files = ProgramFiles.of(tested.program, tester.dialect.extension)
        program = Source(files.file, files.source.encode(), files.companions)
        with suppress(UnfitProgramError):
            seen = examine(
                tester.workbench, rule, program, unsafe=tester.selection.unsafe, timeout=HANG_SECONDS
            )
            finding = seen.finding
            # A batch can't see every failure, such as one while the interpreter shuts down.
            if finding and finding.reproducer and seen.before and seen.before.exit == 0:
                apart = _why_apart(replace(lead, tested=tested), tester.dialect)
                reproducer = replace(finding.reproducer, cause=lead.cause, programs=len(group), apart=apart)
                yield replace(finding, minimal=not lead.expected, reproducer=reproducer)


def _why_apart(lead: Lead, dialect: Dialect) -> str | None:
    if lead.expected:
        return IN_THE_EXAMPLE
    found = lead.tested
    if found.kind is not Kind.CHANGES_BEHAVIOR:
        return None
    if dialect.introspection.search(found.program) or _only_prints_code_otherwise(found):
        return INTROSPECTION
    return UNSPECIFIED if _rests_on_the_unspecified(found, dialect) else None


def _rests_on_the_unspecified(found: FixedProgram, dialect: Dialect) -> bool:
    """Only if the fix takes that construct away: one that stays prints the same both times."""
    if found.after.ending is not Ending.OK:
        return False
    if len(found.before.output.splitlines()) != len(found.after.output.splitlines()):
        return False
    before, after = (ProgramFiles.of(text, dialect.extension).source for text in (found.program, found.fixed))
    return dialect.count_unspecified(before) > dialect.count_unspecified(after)


def _only_prints_code_otherwise(found: FixedProgram) -> bool:
    before, after = (_PRINTED_CODE.sub("", seen.output) for seen in (found.before, found.after))
    return found.after.ending is Ending.OK and before == after


def _groups(leads: Sequence[Lead], dialect: Dialect) -> list[list[Lead]]:
    """The likeliest cause of each symptom first, so that the few that are kept differ most."""
    by_cause: dict[tuple[Kind | None, str], list[Lead]] = {}
    apart: dict[str, list[Lead]] = {}
    for lead in leads:
        if reason := _why_apart(lead, dialect):
            apart.setdefault(reason, []).append(lead)
        else:
            by_cause.setdefault((lead.tested.kind, lead.cause), []).append(lead)
    groups = sorted(by_cause.values(), key=lambda group: (likelihood(group[0].cause), -len(group)))
    symptoms = [group[0].tested.symptom for group in groups]
    ranked = sorted(range(len(groups)), key=lambda index: symptoms[:index].count(symptoms[index]))
    return [*(groups[index] for index in ranked[:MAX_GROUPS]), *apart.values()]


MAX_SHRINKING_ROUNDS = 30


def shrink(tester: BatchTester, found: Sequence[FixedProgram]) -> list[FixedProgram]:
    """Smaller programs that show the same. All go at once, since each call of the linter is dear."""
    smallest, lint_too = list(found), any(each.kind is Kind.INTRODUCES_DIAGNOSTIC for each in found)
    waiting = {index: _smaller(tester, each) for index, each in enumerate(smallest)}
    for _ in range(MAX_SHRINKING_ROUNDS):
        waiting = {index: programs for index, programs in waiting.items() if programs}
        if not waiting:
            break
        share = max(tester.dialect.batch // (2 * len(waiting)), 4)
        tested = tester(
            [program for programs in waiting.values() for program in programs[:share]], lint_too=lint_too
        )
        for index, programs in waiting.items():
            tried = (tested[program] for program in programs[:share] if program in tested)
            alike = [each for each in tried if _shows_the_same(each, smallest[index])]
            if alike:
                smallest[index] = min(alike, key=lambda each: len(each.program))
            waiting[index] = _smaller(tester, smallest[index]) if alike else programs[share:]
    return smallest


def _smaller(tester: BatchTester, found: FixedProgram) -> list[str]:
    # Wrong syntax shows even in a file that no companion imports any longer, but not in a report's run.
    edit_companions = found.kind is not Kind.BREAKS_SYNTAX
    texts = dict.fromkeys(reductions(tester.dialect, found.program, edit_companions=edit_companions))
    return [text for text in texts if len(text) < len(found.program) and not tester.knows_harmless(text)]


def _shows_the_same(smaller: FixedProgram, found: FixedProgram) -> bool:
    return smaller.symptom == found.symptom and smaller.runs >= found.runs
