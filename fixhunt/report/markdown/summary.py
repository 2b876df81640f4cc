"""A scan's result as Markdown that fits, for a job of GitHub Actions, a check run or an issue."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fixhunt.domain.finding import Finding
from fixhunt.domain.result import ScanResult, Verdict
from fixhunt.github.checks import MAX_TEXT_BYTES
from fixhunt.report import phrases
from fixhunt.report.excerpt import before_and_after
from fixhunt.report.markdown.rendering import excerpt, printable, render
from fixhunt.report.remedies import accept_lines, joined_off_switches
from fixhunt.report.text import DETAIL_LINES

OUTPUT_LINES = 10
DIFF_LINES = 40
_VERDICT_ORDER = [Verdict.FINDING, Verdict.UNDECIDED, Verdict.UNPROVEN, Verdict.NO_DIFFERENCE]


@dataclass(frozen=True, slots=True)
class _Room:
    """How many of each thing a summary shows."""

    rules: int
    findings: int
    items: int  # sites and tests of a finding, notes, tests set aside
    detail_lines: int


# Tried in turn, since cutting rendered Markdown could leave a code block open.
_ROOMS = [
    _Room(500, 50, 10, DETAIL_LINES),
    _Room(200, 10, 10, DETAIL_LINES),
    _Room(50, 2, 3, 10),
    _Room(10, 0, 1, 3),
]


def step_summary(result: ScanResult) -> str:
    """A scan as the summary of a job of GitHub Actions, which hears no slash commands."""
    title = render("step_title", headline=phrases.headline(result))
    return f"{title}\n{scan_summary(result, True, in_app=False)}"


def scan_summary(
    result: ScanResult,
    whole_repository: bool,
    limit: int = MAX_TEXT_BYTES,
    *,
    in_app: bool = True,
    in_queue: bool = False,
) -> str:
    rules = sorted(
        result.rules, key=lambda rule: (_VERDICT_ORDER.index(rule.verdict), -rule.sites, rule.rule)
    )
    return fitted_summary(
        partial(render, "summary"),
        result,
        limit,
        rules=rules,
        in_app=in_app,
        in_queue=in_queue,
        whole_repository=whole_repository,
        switches=joined_off_switches(result.findings),
        accept=accept_lines(result),
    )


def fitted_summary(
    template: Callable[..., str], result: ScanResult, limit: int = MAX_TEXT_BYTES, **values: object
) -> str:
    """The template, with as much of the result as fits into `limit` bytes."""
    detail = result.problem.detail if result.problem else ""
    for room in _ROOMS:
        summary = template(
            result=result,
            room=room,
            detail=excerpt(detail, room.detail_lines),
            phrases=phrases,
            diff=short_diff,
            runs=_runs,
            **values,
        )
        if len(summary.encode()) <= limit:
            return summary
    return render("summary_too_long")


def short_diff(finding: Finding) -> str:
    """As much of a finding's patch as GitHub is to show."""
    return excerpt(finding.patch, DIFF_LINES)


def _runs(finding: Finding) -> str:
    if not (finding.before and finding.after):
        return ""
    return printable(before_and_after(finding.before, finding.after, OUTPUT_LINES))
