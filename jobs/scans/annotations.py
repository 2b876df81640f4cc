"""A check run's marks on lines: a finding's sites, and a fault in fixhunt.yml."""

from fixhunt.domain.finding import Finding
from fixhunt.domain.result import Problem
from fixhunt.github.checks import MAX_TEXT_BYTES, MAX_TITLE_CHARACTERS, Annotation
from fixhunt.planning.config import faulty_place
from fixhunt.report import phrases
from fixhunt.report.markdown.rendering import printable
from fixhunt.report.markdown.summary import short_diff
from fixhunt.report.text import clipped

NAMED_TESTS = 3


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
        raw_details=_cut(short_diff(finding)),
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
