"""Shows a finding's grade and upstream matches in a terminal."""

from fixhunt.domain.evidence import UpstreamMatch
from fixhunt.domain.finding import Finding
from fixhunt.report.page import INDENT, Page
from fixhunt.report.phrases import match_state
from fixhunt.report.text import clipped, plain

MATCHES = 3


def print_evidence(page: Page, finding: Finding) -> None:
    """Prints nothing for a finding that was neither graded nor searched for."""
    if finding.grade or finding.upstream is not None:
        page.gap()
    if grade := finding.grade:
        page.line(plain("Grade  ", "bold") + plain(grade.label) + plain("  (advisory, from a model)", "dim"))
        quoted = f"From the rule's docs: “{grade.quote}”" if grade.quote else "It quoted no documentation."
        page.line(plain(quoted, "dim"), INDENT * 2)
    if finding.upstream:
        page.line(plain("Upstream  ", "bold") + plain("names this rule, perhaps for another fault", "dim"))
        for match in finding.upstream[:MATCHES]:
            _print_match(page, match)
    elif finding.upstream is not None:
        page.line(plain("Upstream  ", "bold") + plain("no issue or pull request matches"))


def _print_match(page: Page, match: UpstreamMatch) -> None:
    page.line(plain(clipped(match.title)) + plain(f"  ({match_state(match)})", "dim"), INDENT * 2)
    page.command(match.url)
