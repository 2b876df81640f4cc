"""Shows a scan's rules in a terminal: those that need attention in a table, the many clean ones packed."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.padding import Padding
from rich.table import Table

from fixhunt.domain.result import RuleResult, ScanResult, Verdict
from fixhunt.report.listing import listing
from fixhunt.report.page import INDENT, Page
from fixhunt.report.phrases import counted, verdict_words
from fixhunt.report.text import plain

TABLE_ROWS = 15

# In the order of the table.
_VERDICTS = {
    Verdict.FINDING: ("finding", "bold red"),
    Verdict.UNDECIDED: ("undecided", "yellow"),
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
    return rule.verdict is Verdict.FINDING or rule.left_behind > 0


def _table(rules: Sequence[RuleResult], result: ScanResult) -> Table:
    headers = ["Fixes", "In safe patch"]
    if any(rule.left_behind for rule in rules):
        headers.append("Still reported")
    rows = []
    for rule in rules:
        numbers = [rule.sites, rule.in_safe_patch, rule.left_behind][: len(headers)]
        verdict = plain(words := verdict_words(rule, result), dict(_VERDICTS.values()).get(words, "dim"))
        rows.append([plain(rule.rule), verdict, *(plain(f"{n:,}") for n in numbers)])
    table = listing(["Rule", "Verdict", *headers], rows)
    for column in table.columns[2:]:
        column.justify = "right"
    return table
