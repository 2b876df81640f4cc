"""A scan's result for a terminal. The verdict and what to do next come last, where the eye lands."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from fixhunt.domain.result import Conclusion, RuleResult, ScanResult, Verdict
from fixhunt.report.page import INDENT, Page, listing
from fixhunt.report.phrases import (
    brief,
    count_columns,
    counted,
    headline,
    listed,
    safe_patch_account,
    spend_line,
    unproven_by_reason,
    verdict_words,
)
from fixhunt.report.remedies import accept_lines, joined_off_switches
from fixhunt.report.terminal_finding import print_finding
from fixhunt.report.text import clipped, plain, problem_block

SET_ASIDE = 8
ACCEPTED = 8
REASONS, PLACES_OF_A_REASON = 8, 3

_HEADLINE_STYLES = {
    Conclusion.FINDING: "bold red",
    Conclusion.NO_DIFFERENCE: "bold green",
    Conclusion.NO_FIXES: "bold",
    Conclusion.UNPROVEN: "bold yellow",
    Conclusion.UNDECIDED: "bold yellow",
}


@dataclass(frozen=True, slots=True)
class NextStep:
    """Something to do next."""

    advice: str
    command: str = ""


def print_scan(console: Console, result: ScanResult, steps: Sequence[NextStep] = ()) -> None:
    page = Page(console)
    if result.has_rules:
        print_rules(page, result)
    for number, finding in enumerate(result.findings, start=1):
        print_finding(page, finding, number, result)
    _print_remedies(page, result)
    if result.accepted:
        page.heading(counted(len(result.accepted), "accepted finding"))
        page.lines([plain(brief(finding)) for finding in result.accepted], ACCEPTED)
    _print_unproven(page, result)
    if result.set_aside:
        page.heading(f"{counted(len(result.set_aside), 'test')} set aside")
        tests = [plain(clipped(aside.test)) + plain(f"  {aside.reason}", "dim") for aside in result.set_aside]
        page.lines(tests, SET_ASIDE)
    if result.notes:
        page.heading("Notes")
        for note in result.notes:
            page.line(plain(note))
    _print_verdict(page, result)
    print_steps(page, steps)


def print_steps(page: Page, steps: Sequence[NextStep]) -> None:
    if steps:
        page.heading("Next")
    for step in steps:
        page.line(plain(step.advice))
        if step.command:
            page.command(step.command)


def _print_remedies(page: Page, result: ScanResult) -> None:
    for rule, switch in joined_off_switches(result.findings):
        page.heading(f"To turn off the fix of {rule}, add to {switch.file}:")
        page.snippet(switch.text)
    if lines := accept_lines(result):
        page.heading("To keep a known finding from failing every scan, add it to .github/fixhunt.yml:")
        page.snippet("\n".join(lines))


def _print_unproven(page: Page, result: ScanResult) -> None:
    if not result.unproven_sites:
        return
    page.heading(counted(len(result.unproven_sites), f"unproven {result.site_noun}"))
    reasons = [
        plain(listed(places, PLACES_OF_A_REASON), "cyan") + plain(f": {clipped(reason)}")
        for reason, places in unproven_by_reason(result)
    ]
    page.lines(reasons, REASONS)


def _print_verdict(page: Page, result: ScanResult) -> None:
    facts = [f"{result.tool.id} {result.tool.version}"] if result.tool else []
    if result.base and result.rules:
        facts.append(f"since {result.short_base}")
    if result.runs:
        facts += [counted(result.runs, "run"), f"{result.seconds:.1f} s"]
    verdict = plain(headline(result), _HEADLINE_STYLES[result.conclusion])
    page.gap()
    page.line(verdict + plain(f"  ({', '.join(facts)})" if facts else "", "dim"), margin="")
    if result.problem:
        page.line(problem_block(result.problem))
    for statement in filter(None, [*safe_patch_account(result), spend_line(result.spend)]):
        page.line(plain(statement))


TABLE_ROWS = 15

# In the order of the table.
_VERDICTS = {
    Verdict.FINDING: ("finding", "bold red"),
    Verdict.UNDECIDED: ("undecided", "yellow"),
    Verdict.UNPROVEN: ("unproven", "yellow"),
    Verdict.NO_DIFFERENCE: ("no difference", "green"),
}


def print_rules(page: Page, result: ScanResult) -> None:
    order = list(_VERDICTS)
    ranked = sorted(result.rules, key=lambda rule: (order.index(rule.verdict), -rule.sites, rule.rule))
    rows = ranked if len(ranked) <= TABLE_ROWS else [rule for rule in ranked if _needs_a_row(rule)]
    if rows:
        page.gap()
        page.console.print(Padding.indent(_table(rows, result), len(INDENT)))
    for verdict, (words, style) in _VERDICTS.items():
        if packed := [rule for rule in ranked if rule.verdict is verdict and rule not in rows]:
            page.gap()
            about = f": {counted(len(packed), 'rule')}, each with its number of fixes"
            page.line(plain(words.capitalize(), style) + plain(about))
            cells = [plain(rule.rule) + plain(f" {rule.sites:,}", "dim") for rule in packed]
            page.console.print(Padding.indent(Columns(cells, padding=(0, 3)), len(INDENT)))


def _needs_a_row(rule: RuleResult) -> bool:
    is_partly_unproven = rule.verdict is Verdict.NO_DIFFERENCE and rule.unproven > 0
    return rule.verdict is Verdict.FINDING or rule.left_behind > 0 or is_partly_unproven


def _table(rules: Sequence[RuleResult], result: ScanResult) -> Table:
    columns = count_columns(rules)
    rows = []
    for rule in rules:
        numbers = [count(rule) for count in columns.values()]
        words = verdict_words(rule, result)
        verdict = plain(words, dict(_VERDICTS.values()).get(words, "dim"))
        rows.append([plain(rule.rule), verdict, *(plain(f"{n:,}") for n in numbers)])
    table = listing(["Rule", "Verdict", *columns], rows)
    for column in table.columns[2:]:
        column.justify = "right"
    return table
