"""A scan's result as a GitHub check run (summary, safe patch and annotations) or as a report issue."""

import re
from dataclasses import replace

from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.result import Conclusion, Problem, ScanResult
from fixhunt.github.checks import (
    APPLY,
    MAX_TEXT_BYTES,
    Action,
    Annotation,
    CheckConclusion,
    CheckReport,
)
from fixhunt.report import phrases
from fixhunt.report.adoption import adoption_headline
from fixhunt.report.markdown.adoption import adoption_summary
from fixhunt.report.markdown.rendering import MAX_BYTES, renderer
from fixhunt.report.markdown.summary import scan_summary
from fixhunt.report.text import clipped
from jobs.scans.annotations import annotation, config_annotations

render = renderer("jobs.scans")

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
# NUL, and bytes that were not UTF-8.
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


def check_report(
    result: ScanResult, *, whole_repository: bool = True, patch_url: str | None = None
) -> CheckReport:
    """A scan as a check run. `whole_repository` is False if only a pull request's files were scanned."""
    return CheckReport(
        conclusion=_CONCLUSIONS[result.conclusion],
        title=phrases.headline(result),
        summary=scan_summary(result, whole_repository),
        text=_safe_patch(result, patch_url),
        annotations=(
            *(_annotation(found, site) for found in result.findings for site in found.sites),
            *config_annotations(result.problem),
        ),
        actions=(_APPLY,) if result.safe_patch else (),
    )


def merge_group_report(result: ScanResult) -> CheckReport:
    """A scan of a merge queue's commit. It offers no patch, since nobody can push there."""
    return replace(
        check_report(result), summary=scan_summary(result, False, in_queue=True), text="", actions=()
    )


def adoption_report(result: ScanResult) -> CheckReport:
    """It is advice: a harmful rule that nobody has turned on is no fault of the commit."""
    conclusion = CheckConclusion.ACTION_REQUIRED if result.problem else CheckConclusion.NEUTRAL
    annotations = tuple(config_annotations(result.problem))
    return CheckReport(conclusion, adoption_headline(result), adoption_summary(result), "", annotations)


def cancelled_report(problem: Problem) -> CheckReport:
    return CheckReport(CheckConclusion.CANCELLED, "Cancelled", render("scan_cancelled", problem=problem))


def issue_report(result: ScanResult, *, sha: str, check_url: str) -> str:
    values = {"headline": phrases.headline(result), "has_patch": bool(result.safe_patch)}
    opening = render("report_issue", sha=sha, check_url=check_url, **values)
    return f"{opening}\n{scan_summary(result, True, MAX_BYTES - len(opening.encode()))}"


def _safe_patch(result: ScanResult, url: str | None) -> str:
    """The whole patch or none of it: a part could apply cleanly, and yet was never tested."""
    if not result.safe_patch:
        return ""
    is_text = not _NOT_TEXT.search(result.safe_patch)
    whole = render("safe_patch", patch=result.safe_patch, url=url) if is_text else ""
    if whole and len(whole.encode()) <= MAX_TEXT_BYTES:
        return whole
    return render("safe_patch_withheld", is_text=is_text, url=url)


def _annotation(finding: Finding, site: Site) -> Annotation:
    label = "safe" if site.safe else "unsafe"
    about = f" ({clipped(site.message)})" if site.message else ""
    opening = f"The {site.rule} fix here{about} is labelled {label}, and {phrases.KINDS[finding.kind]}."
    title = f"{site.rule} {phrases.KINDS[finding.kind]}"
    return annotation(finding, site.file, (site.line, site.end_line), title, opening)
