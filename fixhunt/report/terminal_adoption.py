"""An adoption for a terminal. What can be turned on, and how, comes last, where the eye lands."""

from collections.abc import Sequence

from fixhunt.domain.adoption import Adoption, RuleStanding, RuleState
from fixhunt.domain.result import ScanResult
from fixhunt.report.adoption import TITLES, adoption_headline, left_out_by_reason, patch_account
from fixhunt.report.page import INDENT, Page
from fixhunt.report.phrases import counted, listed
from fixhunt.report.terminal import NextStep, print_steps
from fixhunt.report.terminal_finding import print_finding
from fixhunt.report.text import clipped, plain, problem_block

ROWS = 25
NAMES = 150


def print_adoption(page: Page, result: ScanResult, steps: Sequence[NextStep]) -> None:
    adoption = result.adoption or Adoption()
    for number, finding in enumerate(result.findings, start=1):
        print_finding(page, finding, number, result)
    for state in reversed(RuleState):
        rules = adoption.in_state(state)
        if not rules:
            continue
        page.heading(f"{TITLES[state]}: {counted(len(rules), 'rule')}")
        if state is RuleState.LEFT_OUT:
            for reason, names in left_out_by_reason(adoption).items():
                page.line(plain(listed(names, ROWS), "cyan") + plain(f": {clipped(reason)}"))
        elif state is RuleState.CLEAN:
            page.line(plain(listed([rule.rule for rule in rules], NAMES), "cyan"))
        else:
            _print_table(page, rules)
    if result.notes:
        page.heading("Notes")
        for note in result.notes:
            page.line(plain(note))
    if lines := adoption.lines_to_add:
        page.heading(
            f"The patch does not change {lines.file}, since {lines.reason}. Merge these lines into it:"
        )
        page.snippet(lines.text)
    _print_verdict(page, result)
    print_steps(page, steps)


def _print_table(page: Page, rules: Sequence[RuleStanding]) -> None:
    """Those with the least work first."""
    ranked = sorted(rules, key=lambda rule: (rule.sites, rule.rule))
    labels = [plain(rule.rule, "cyan") + plain(f" {rule.name}", "dim") for rule in ranked[:ROWS]]
    width = max(label.cell_len for label in labels) + 1
    for rule, label in zip(ranked, labels, strict=False):
        label.pad_right(width - label.cell_len)
        fixes = [counted(rule.sites, "fix")] if rule.is_adopted else []
        page.labelled(plain(INDENT) + label, plain(clipped(", ".join(filter(None, [*fixes, rule.reason])))))
    if ranked[ROWS:]:
        page.more(len(ranked) - ROWS)


def _print_verdict(page: Page, result: ScanResult) -> None:
    facts = [f"{result.tool.id} {result.tool.version}"] if result.tool else []
    facts += [counted(result.runs, "run"), f"{result.seconds:.1f} s"] if result.runs else []
    style = "bold yellow" if result.problem else "bold green" if result.safe_patch else "bold"
    page.gap()
    verdict = plain(adoption_headline(result), style)
    page.line(verdict + plain(f"  ({', '.join(facts)})" if facts else "", "dim"), margin="")
    if result.problem:
        page.line(problem_block(result.problem))
    for sentence in patch_account(result):
        page.line(plain(sentence))
