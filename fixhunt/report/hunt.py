"""The result of a hunt or a sweep, for a terminal and as JSON."""

from rich.console import Console

from fixhunt.domain.finding import Finding, Reproducer, Standing
from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult
from fixhunt.domain.likelihood import cause_of, likelihood
from fixhunt.report.document import (
    Document,
    evidence_keys,
    observation_document,
    problem_keys,
    spend_document,
    tool_document,
)
from fixhunt.report.page import Page
from fixhunt.report.phrases import KINDS, counted, spend_line
from fixhunt.report.terminal_finding import print_diff, print_evidence, print_runs
from fixhunt.report.text import clipped, output_lines, plain, problem_block

_PROGRAM_LINES = 25
_LISTED_APART = 15
STANDINGS = {Standing.NEW: "new since", Standing.STILL_THERE: "still there in", Standing.FIXED: "fixed in"}


def hunt_document(result: HuntResult) -> Document:
    document: Document = {
        "tool": tool_document(result.tool) if result.tool else None,
        "against": tool_document(result.against) if result.against else None,
        "runtime": result.runtime,
        "seed": result.seed,
        "seconds": round(result.seconds, 3),
        "rules": [
            {"rule": r.rule, "programs": r.programs, "fixed": r.fixed, "remark": r.remark}
            for r in result.rules
        ],
        "findings": [reproducer_document(f, f.reproducer) for f in result.findings if f.reproducer],
        "apart": [
            reproducer_document(f, f.reproducer) | {"reason": f.reproducer.apart}
            for f in result.apart
            if f.reproducer
        ],
        "known": [reproducer_document(f, f.reproducer) for f in result.known if f.reproducer],
        "notes": result.notes,
        "spend": spend_document(result.spend),
    }
    return document | problem_keys(result.problem) if result.problem else document


def reproducer_document(finding: Finding, reproducer: Reproducer) -> Document:
    return {
        "rule": finding.rule,
        "kind": finding.kind,
        "safe": finding.is_labelled_safe,
        "cause": reproducer.cause,
        "programs": reproducer.programs,
        "effect": finding.effect,
        "likelihood": likelihood(reproducer.cause).name.lower(),
        "file": reproducer.file,
        "program": reproducer.program,
        "companions": {each.file: each.text for each in reproducer.companions},
        "fixed_program": reproducer.fixed_program,
        "patch": finding.patch,
        "before": observation_document(finding.before) if finding.before else None,
        "after": observation_document(finding.after) if finding.after else None,
        "commands": reproducer.commands,
        "standing": reproducer.standing,
    } | evidence_keys(finding)


def print_hunt(console: Console, result: HuntResult) -> None:
    page = Page(console)
    for finding in result.findings:
        if finding.reproducer:
            _print_finding(page, finding, finding.reproducer, result)
    if result.apart:
        page.heading("Listed apart: a difference, but no sign of a faulty fix")
        page.lines(
            [plain(f"{f.rule}: {f.reproducer.apart}") for f in result.apart if f.reproducer], _LISTED_APART
        )
    if result.known:
        page.heading("Known in this release, though this hunt did not meet it")
        page.lines([plain(known_line(finding)) for finding in result.known], _LISTED_APART)
    if result.tool and result.rules:
        page.heading(headline(result))
        for line in _totals(result):
            page.line(plain(line))
    for note in result.notes:
        page.line(plain(note, "yellow"))
    if result.problem:
        console.print(problem_block(result.problem), soft_wrap=True)


def _print_finding(page: Page, finding: Finding, reproducer: Reproducer, result: HuntResult) -> None:
    page.gap()
    page.line(plain(f"{finding.rule} {KINDS[finding.kind]}: {reproducer.cause}", "bold red"), margin="")
    facts = [safety_label(finding), counted(reproducer.programs, "program")]
    if reproducer.standing and result.against:
        facts.append(f"{STANDINGS[reproducer.standing]} {result.against.version}")
    page.line(plain(clipped(finding.effect.partition("\n")[0])) + plain(f"  ({', '.join(facts)})", "dim"))
    for file, text in reproducer.files.items():
        page.gap()
        if reproducer.companions:
            page.line(plain(file, "dim"))
        print_program(page, text)
    print_diff(page, finding.patch)
    if finding.after:
        print_runs(page, finding.before, finding.after)
    print_evidence(page, finding)


def print_program(page: Page, program: str) -> None:
    page.lines([plain(clipped(line)) for line in output_lines(program)], _PROGRAM_LINES, "    ")


def safety_label(finding: Finding) -> str:
    return "labelled safe" if finding.is_labelled_safe else "labelled unsafe"


def known_line(finding: Finding) -> str:
    return f"{finding.rule} {KINDS[finding.kind]}: {cause_of(finding)} ({safety_label(finding)})"


def headline(result: HuntResult) -> str:
    assert result.tool is not None
    if rules := len({finding.rule for finding in result.findings}):
        programs = sum(finding.reproducer.programs for finding in result.findings if finding.reproducer)
        found = f"Faults in {counted(rules, 'rule')}, shown by {counted(programs, 'program')}"
    elif result.known:
        found = f"Nothing new, but this release has {counted(len(result.known), 'known finding')}"
    elif any(rule.fixed for rule in result.rules):
        found = "No fault found"
    else:
        reasons = {rule.remark for rule in result.rules}
        found = ": ".join(filter(None, ["The fix never applied", reasons.pop() if len(reasons) == 1 else ""]))
    return f"{found}  ({result.tool.id} {result.tool.version}, {result.runtime}, {result.seconds:.0f} s)"


def _totals(result: HuntResult) -> list[str]:
    programs, fixed = (sum(getattr(rule, count) for rule in result.rules) for count in ("programs", "fixed"))
    lines = [f"{counted(programs, 'program')} tried with seed {result.seed}; {fixed:,} ran and got a fix."]
    unsafe = [rule.rule for rule in result.rules if rule.remark == ONLY_UNSAFE]
    untried = [rule for rule in result.rules if not rule.fixed and rule.remark != ONLY_UNSAFE]
    if unsafe:
        lines.append(f"Only unsafe fixes were seen for {_named(unsafe)}; --unsafe adds them.")
    if untried:
        why = f" ({untried[0].remark})" if len(untried) == 1 else ""
        lines.append(
            f"Nothing is known of {_named([rule.rule for rule in untried])}{why}. --examples adds programs."
        )
    return [*lines, *filter(None, [spend_line(result.spend)])]


def _named(rules: list[str]) -> str:
    return ", ".join(rules) if len(rules) <= 3 else counted(len(rules), "rule")
