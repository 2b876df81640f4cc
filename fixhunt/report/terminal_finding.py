"""Shows one finding in a terminal: where, the diff, and the runs before and after."""

import re

from rich.text import Text

from fixhunt.domain.evidence import Witness
from fixhunt.domain.finding import Finding, Site, UpstreamMatch
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import ScanResult
from fixhunt.report.excerpt import telling_lines
from fixhunt.report.page import INDENT, Page
from fixhunt.report.phrases import KINDS, match_state
from fixhunt.report.text import clipped, plain

SITES = 6
TESTS = 6
DIFF_LINES = 40
OUTPUT_LINES = 10

_GUTTER = f"{INDENT}│ "
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
_FILE_HEADER = re.compile(r"^(?:diff --git .*\n)?(?:index .*\n)?--- .*\n\+\+\+ (.*)\n(?=@@ )", re.MULTILINE)


def print_finding(page: Page, finding: Finding, number: int, result: ScanResult) -> None:
    """One of the result's findings in full."""
    has_rules = result.has_rules
    title = plain(
        f"Finding {number}: {' with '.join(finding.rules) if has_rules else 'a hunk'} {KINDS[finding.kind]}",
        "bold red",
    )
    page.gap()
    page.line(title, margin="")
    page.line(plain(finding.effect))
    page.lines(
        [_site(site, finding.rule) if has_rules else _hunk(site, result) for site in finding.sites], SITES
    )
    page.line(_standing(finding))
    print_diff(page, finding.patch)
    if finding.tests:
        page.gap()
        page.line(plain("Tests that changed", "bold"))
        page.lines([plain(clipped(test)) for test in finding.tests], TESTS, INDENT * 2)
    if finding.witness:
        _print_witness(page, finding.witness)
    else:
        print_runs(page, finding.before, finding.after)
    print_evidence(page, finding)


def _print_witness(page: Page, witness: Witness) -> None:
    page.gap()
    page.line(plain("Witness  ", "bold") + plain("no test noticed; run this in the project's folder", "dim"))
    page.snippet(witness.command)
    for title, own, other in [
        ("Before", witness.before, witness.after),
        ("After", witness.after, witness.before),
    ]:
        page.gap()
        page.line(plain(title, "bold"))
        for line in telling_lines(own, other, OUTPUT_LINES) or [
            "(no further output)" if own else "(no output)"
        ]:
            page.line(plain(line), _GUTTER)


def print_diff(page: Page, patch: str) -> None:
    if patch:
        page.gap()
        page.lines(_diff(patch), DIFF_LINES)


def print_runs(page: Page, before: Observation | None, after: Observation | None) -> None:
    _print_run(page, "Before", before, after)
    _print_run(page, "After", after, before)


def _hunk(site: Site, result: ScanResult) -> Text:
    numbering = " (as numbered at the base commit)" if result.base else ""
    return plain(f"{site.file}:{site.line}", "cyan") + plain(numbering, "dim")


def _site(site: Site, rule: str) -> Text:
    about = " ".join(filter(None, [site.rule if site.rule != rule else "", clipped(site.message)]))
    label = plain("(labelled safe)", "yellow") if site.safe else plain("(labelled unsafe)", "dim")
    return Text(" ").join(filter(None, [plain(f"{site.file}:{site.line}", "cyan"), label, plain(about)]))


def _standing(finding: Finding) -> Text:
    facts = []
    if not finding.minimal:
        facts.append(plain("Not fully reduced: some of these sites may be innocent.", "yellow"))
    elif len(finding.sites) > 1:
        facts.append(plain("It takes all of these sites together.", "dim"))
    if finding.confirmed:
        facts.append(plain("Confirmed with git apply.", "dim"))
    else:
        facts.append(plain("Not confirmed with git apply.", "yellow"))
    return Text(" ").join(facts)


def _diff(patch: str) -> list[Text]:
    before_any_file, *files = _FILE_HEADER.split(patch)
    lines = _hunks(before_any_file)
    for name, hunks in zip(files[::2], files[1::2], strict=True):
        lines += [plain(name.removeprefix("b/").rstrip("\t"), "bold"), *_hunks(hunks)]
    return lines


def _hunks(text: str) -> list[Text]:
    lines = [line.removesuffix("\r") for line in text.split("\n") if line]
    return [plain(clipped(line), _DIFF_STYLES.get(line[:1], "")) for line in lines]


def _print_run(page: Page, title: str, run: Observation | None, other: Observation | None) -> None:
    if run is None:
        return
    other = other or Observation(None, "", "")
    page.gap()
    page.line(plain(f"{title}  ", "bold") + plain(run.ending, "green" if run.exit == 0 else "red"))
    # A stream that is the same in both runs says nothing about the fix.
    streams = [
        pair for pair in [(run.stdout, other.stdout), (run.stderr, other.stderr)] if pair[0] != pair[1]
    ]
    lines = [line for own, others in streams for line in telling_lines(own, others, OUTPUT_LINES)]
    for line in lines:
        page.line(plain(line), _GUTTER)
    if streams and not lines:
        page.line(
            plain("(no output)" if not run.stdout + run.stderr else "(no further output)", "dim"), _GUTTER
        )


MATCHES = 3


def print_evidence(page: Page, finding: Finding) -> None:
    """Print a finding's grade and upstream matches, if it was graded or searched for."""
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
