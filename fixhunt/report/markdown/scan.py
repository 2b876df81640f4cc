"""A scan's result as a GitHub check run (summary, safe patch and annotations) or as a report issue."""

import re
from dataclasses import dataclass

from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.result import Conclusion, Problem, ScanResult, Verdict
from fixhunt.github.checks import (
    APPLY,
    MAX_TEXT_BYTES,
    MAX_TITLE_CHARACTERS,
    Action,
    Annotation,
    CheckConclusion,
    CheckReport,
)
from fixhunt.planning.config import faulty_place
from fixhunt.report import phrases
from fixhunt.report.excerpt import before_and_after
from fixhunt.report.markdown.rendering import MAX_BYTES, excerpt, printable, render
from fixhunt.report.remedies import accept_lines, joined_off_switches
from fixhunt.report.text import DETAIL_LINES, clipped

OUTPUT_LINES = 10
DIFF_LINES = 40
NAMED_TESTS = 3

_CONCLUSIONS = {
    Conclusion.NO_DIFFERENCE: CheckConclusion.SUCCESS,
    Conclusion.FINDING: CheckConclusion.FAILURE,
    Conclusion.NO_FIXES: CheckConclusion.NEUTRAL,
    Conclusion.UNPROVEN: CheckConclusion.NEUTRAL,
    Conclusion.UNDECIDED: CheckConclusion.ACTION_REQUIRED,
}
_APPLY = Action(
    label="Apply safe fixes", description="Get the safe patch as a pull request", identifier=APPLY
)
_VERDICT_ORDER = [Verdict.FINDING, Verdict.UNDECIDED, Verdict.UNPROVEN, Verdict.NO_DIFFERENCE]
# NUL, and bytes that were not UTF-8.
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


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


def check_report(
    result: ScanResult, *, whole_repository: bool = True, patch_url: str | None = None
) -> CheckReport:
    """A scan as a check run. `whole_repository` is False if only a pull request's files were scanned."""
    return CheckReport(
        conclusion=_CONCLUSIONS[result.conclusion],
        title=phrases.headline(result),
        summary=_summary(result, whole_repository),
        text=_safe_patch(result, patch_url),
        annotations=(
            *(_annotation(found, site) for found in result.findings for site in found.sites),
            *_config_annotations(result.problem),
        ),
        actions=(_APPLY,) if result.safe_patch else (),
    )


def cancelled_report(problem: Problem) -> CheckReport:
    return CheckReport(CheckConclusion.CANCELLED, "Cancelled", render("scan_cancelled", problem=problem))


def issue_report(result: ScanResult, *, sha: str, check_url: str) -> str:
    values = {"headline": phrases.headline(result), "has_patch": bool(result.safe_patch)}
    opening = render("report_issue", sha=sha, check_url=check_url, **values)
    return f"{opening}\n{_summary(result, True, MAX_BYTES - len(opening.encode()))}"


def step_summary(result: ScanResult) -> str:
    """A scan as the summary of a job of GitHub Actions, which hears no slash commands."""
    title = render("step_title", headline=phrases.headline(result))
    return f"{title}\n{_summary(result, True, in_app=False)}"


def _summary(
    result: ScanResult, whole_repository: bool, limit: int = MAX_TEXT_BYTES, *, in_app: bool = True
) -> str:
    rules = sorted(
        result.rules, key=lambda rule: (_VERDICT_ORDER.index(rule.verdict), -rule.sites, rule.rule)
    )
    detail = result.problem.detail if result.problem else ""
    for room in _ROOMS:
        summary = render(
            "summary",
            result=result,
            rules=rules,
            room=room,
            in_app=in_app,
            whole_repository=whole_repository,
            detail=excerpt(detail, room.detail_lines),
            phrases=phrases,
            switches=joined_off_switches(result.findings),
            accept=accept_lines(result),
            diff=_diff,
            runs=_runs,
        )
        if _fits(summary, limit):
            return summary
    return render("summary_too_long")


def _safe_patch(result: ScanResult, url: str | None) -> str:
    """The whole patch or none of it: a part could apply cleanly, and yet was never tested."""
    if not result.safe_patch:
        return ""
    is_text = not _NOT_TEXT.search(result.safe_patch)
    whole = render("safe_patch", patch=result.safe_patch, url=url) if is_text else ""
    if whole and _fits(whole):
        return whole
    return render("safe_patch_withheld", is_text=is_text, url=url)


def _config_annotations(problem: Problem | None) -> list[Annotation]:
    place = faulty_place(problem.cause) if problem else None
    if not (problem and place):
        return []
    message = printable(f"{clipped(problem.cause)}\n{problem.remedy}".strip())
    file, line = place
    title = f"{file.rpartition('/')[2]} on the default branch is not valid"
    return [Annotation(file, line, line, title, message)]


def _annotation(finding: Finding, site: Site) -> Annotation:
    label = "safe" if site.safe else "unsafe"
    about = f" ({clipped(site.message)})" if site.message else ""
    lines = [f"The {site.rule} fix here{about} is labelled {label}, and {phrases.KINDS[finding.kind]}."]
    lines.append(clipped(finding.effect))
    lines += phrases.evidence(finding, NAMED_TESTS)
    return Annotation(
        path=printable(site.file),
        start_line=max(site.line, 1),
        end_line=max(site.end_line, site.line, 1),
        title=printable(f"{site.rule} {phrases.KINDS[finding.kind]}")[:MAX_TITLE_CHARACTERS],
        message=printable("\n".join(lines)),
        raw_details=_diff(finding).encode()[: MAX_TEXT_BYTES // 2].decode(errors="ignore"),
    )


def _diff(finding: Finding) -> str:
    return excerpt(finding.patch, DIFF_LINES)


def _runs(finding: Finding) -> str:
    if not (finding.before and finding.after):
        return ""
    return printable(before_and_after(finding.before, finding.after, OUTPUT_LINES))


def _fits(markdown: str, limit: int = MAX_TEXT_BYTES) -> bool:
    return len(markdown.encode()) <= limit
