"""A scan of a pull request's own hunks as a check run. Every line number in it is the head's."""

from functools import partial

from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.result import Conclusion, ScanResult
from fixhunt.github.checks import Annotation, CheckConclusion, CheckReport
from fixhunt.report import phrases
from fixhunt.report.markdown.rendering import renderer
from fixhunt.report.markdown.summary import fitted_summary
from fixhunt.report.phrases import counted
from jobs.scans.annotations import annotation, config_annotations

render = renderer("jobs.scans")

_UNTRIED = "not tried, since only changes to plain text files are"
_ACCEPTED = "changes behavior, but is listed under `accept` in .github/fixhunt.yml"


def verify_report(result: ScanResult) -> CheckReport:
    """It offers no patch: the hunks that have evidence are in the pull request already."""
    summary = fitted_summary(
        partial(render, "verify_summary"),
        result,
        lacking=_without_evidence(result),
        untried=untried_files(result),
        in_tests=sum(safe.in_test for safe in result.safe_sites),
        brief=brief,
        places_of=lambda finding: [_place(site) for site in finding.sites],
    )
    marks = [_annotation(result, finding, site) for finding in result.findings for site in finding.sites]
    annotations = (*marks, *config_annotations(result.problem))
    return CheckReport(_conclusion(result), headline(result), summary, annotations=annotations)


def headline(result: ScanResult) -> str:
    """One short line with no full stop, fit for a title."""
    if result.findings or result.problem:
        return phrases.headline(result)
    hunks, untried = _hunks(result), len(untried_files(result))
    if _is_proven(result):
        return f"No difference from {counted(hunks, 'hunk')}"
    parts = [f"evidence for {_with_evidence(result):,} of {counted(hunks, 'hunk')}"] if hunks else []
    parts += [f"{counted(untried, 'file')} not tried"] if untried else []
    return f"Unproven: {', '.join(parts)}" if parts else "No changes to verify"


def verdict(result: ScanResult) -> Conclusion:
    """A scan's conclusion is about its safe patch. This one is about the whole pull request."""
    if result.findings or result.problem or _is_proven(result):
        return result.conclusion
    return Conclusion.UNPROVEN if _hunks(result) or untried_files(result) else Conclusion.NO_FIXES


def brief(finding: Finding) -> str:
    """A finding in one line, such as "The hunk at shop/cart.py:3 changes behavior"."""
    place = "".join(f" at {_place(site)}" for site in finding.sites[:1])
    others = f", with {len(finding.sites) - 1:,} more," if finding.sites[1:] else ""
    return f"The hunk{place}{others} {phrases.KINDS[finding.kind]}"


def _conclusion(result: ScanResult) -> CheckConclusion:
    if result.findings:
        return CheckConclusion.FAILURE
    if result.problem:
        return CheckConclusion.ACTION_REQUIRED  # `neutral` would let a broken run pass a required check
    return CheckConclusion.SUCCESS if _is_proven(result) else CheckConclusion.NEUTRAL


def _is_proven(result: ScanResult) -> bool:
    return 0 < _with_evidence(result) == _hunks(result) and not _without_evidence(result)


def _hunks(result: ScanResult) -> int:
    return sum(rule.sites for rule in result.rules)


def _with_evidence(result: ScanResult) -> int:
    return sum(bool(safe.evidence) for safe in result.safe_sites)


def untried_files(result: ScanResult) -> list[str]:
    """The changed files of which no hunk was tried."""
    return list(dict.fromkeys(file for left_out in result.left_out for file in left_out.files))


def _without_evidence(result: ScanResult) -> list[tuple[str, list[str]]]:
    """Each reason with its places. Differences come first, then the commonest."""
    reasons = [(each.reason, _place(each.site)) for each in result.unproven_sites]
    reasons += [(each.reason, _place(each.site)) for each in result.undecided_sites]
    reasons += [(_ACCEPTED, _place(site)) for finding in result.accepted for site in finding.sites]
    reasons += [(_UNTRIED, file) for file in untried_files(result)]
    places: dict[str, list[str]] = {}
    for reason, place in reasons:
        places.setdefault(reason, []).append(place)
    return sorted(places.items(), key=lambda pair: (" differ" not in pair[0], -len(pair[1]), pair[0]))


def _place(site: Site) -> str:
    return f"{site.file}:{site.new_lines[0]}" if site.new_lines else site.file


def _annotation(result: ScanResult, finding: Finding, site: Site) -> Annotation:
    subject = "This hunk" if site.new_lines else "This file's change"  # it is gone or empty
    title = f"{subject} {phrases.KINDS[finding.kind]}"
    opening = f"Compared with {result.short_base}, where this pull request parted from its base branch:"
    return annotation(finding, site.file, site.new_lines or (1, 1), title, opening)
