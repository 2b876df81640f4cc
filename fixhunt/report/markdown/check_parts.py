"""What the check runs of a scan and of a verification share: a summary that fits, and annotations."""

from dataclasses import dataclass

from fixhunt.domain.finding import Finding
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.github.checks import MAX_TEXT_BYTES, MAX_TITLE_CHARACTERS, Annotation
from fixhunt.planning.config import faulty_place
from fixhunt.report import phrases
from fixhunt.report.excerpt import before_and_after
from fixhunt.report.markdown.rendering import excerpt, printable, render
from fixhunt.report.text import DETAIL_LINES, clipped

OUTPUT_LINES = 10
DIFF_LINES = 40
NAMED_TESTS = 3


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


def fitted_summary(template: str, result: ScanResult, limit: int = MAX_TEXT_BYTES, **values: object) -> str:
    """The template, with as much of the result as fits into `limit` bytes."""
    detail = result.problem.detail if result.problem else ""
    for room in _ROOMS:
        summary = render(
            template,
            result=result,
            room=room,
            detail=excerpt(detail, room.detail_lines),
            phrases=phrases,
            diff=_diff,
            runs=_runs,
            **values,
        )
        if len(summary.encode()) <= limit:
            return summary
    return render("summary_too_long")


def annotation(finding: Finding, file: str, lines: tuple[int, int], title: str, opening: str) -> Annotation:
    """Marks one of a finding's sites. The failing tests or the witness follow the `opening` sentence."""
    first, last = lines
    message = [opening, clipped(finding.effect), *phrases.evidence(finding, NAMED_TESTS)]
    return Annotation(
        path=printable(file),
        start_line=max(first, 1),
        end_line=max(last, first, 1),
        title=printable(title)[:MAX_TITLE_CHARACTERS],
        message=_cut(printable("\n".join(message))),
        raw_details=_cut(_diff(finding)),
    )


def config_annotations(problem: Problem | None) -> list[Annotation]:
    """Marks the faulty line of fixhunt.yml, if that is the problem."""
    place = faulty_place(problem.cause) if problem else None
    if not (problem and place):
        return []
    message = printable(f"{clipped(problem.cause)}\n{problem.remedy}".strip())
    file, line = place
    title = f"{file.rpartition('/')[2]} on the default branch is not valid"
    return [Annotation(file, line, line, title, message)]


def _cut(text: str) -> str:
    return text.encode()[: MAX_TEXT_BYTES // 2].decode(errors="ignore")


def _diff(finding: Finding) -> str:
    return excerpt(finding.patch, DIFF_LINES)


def _runs(finding: Finding) -> str:
    if not (finding.before and finding.after):
        return ""
    return printable(before_and_after(finding.before, finding.after, OUTPUT_LINES))
