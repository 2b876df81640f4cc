"""The result of `check`, for a terminal and as JSON."""

from rich.console import Console

from fixhunt.domain.result import CheckResult
from fixhunt.report.document import Document, observation_document, problem_keys, tool_document
from fixhunt.report.page import Page
from fixhunt.report.terminal_finding import print_diff, print_runs
from fixhunt.report.text import bounded, output_lines, plain, problem_block

_EFFECT_LINES = 12


def check_document(result: CheckResult) -> Document:
    document: Document = {
        "tool": tool_document(result.tool) if result.tool else None,
        "rule": result.rule,
        "outcome": result.outcome,
        "effect": result.finding.effect if result.finding else None,
        "before": observation_document(result.before) if result.before else None,
        "after": observation_document(result.after) if result.after else None,
        "patch": result.patch,
    }
    return document | problem_keys(result.problem) if result.problem else document


def print_check(console: Console, result: CheckResult, *, unsafe: bool) -> None:
    if result.problem or not result.tool:
        console.print(problem_block(result.problem) if result.problem else "", soft_wrap=True)
        return
    page = Page(console)
    title = f"{result.outcome}: {result.rule} ({result.tool.id} {result.tool.version})"
    page.line(plain(title, "bold red" if result.finding else "bold green"), margin="")
    if result.finding:
        page.lines(
            [plain(line) for line in bounded(output_lines(result.finding.effect), _EFFECT_LINES)],
            _EFFECT_LINES,
        )
    elif result.fixed:
        page.line(plain("The fixed program prints the same and ends the same way."))
    else:
        page.line(
            plain("The linter changed nothing." + ("" if unsafe else " --unsafe adds its unsafe fixes."))
        )
    print_diff(page, result.patch)
    if result.finding and result.after:
        print_runs(page, result.before, result.after)
