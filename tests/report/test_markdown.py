"""The check run's report, read back with a Markdown parser."""

import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fixhunt.domain.finding import Finding, Kind, Site
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Problem, RuleResult, ScanResult, SetAside, Tool, Verdict
from fixhunt.github.checks import MAX_TEXT_BYTES
from jobs.scans.check_text import check_report

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = '````'\n+x = '@é'\n"
SITE = Site("src/a.py", 3, 1, 4, "F401", "`os` imported but unused")
FINDING = Finding(
    rule="F401",
    kind=Kind.CHANGES_BEHAVIOR,
    sites=(SITE,),
    patch=PATCH,
    effect="1 test that passed now fails.",
    minimal=True,
    confirmed=True,
    tests=("test_a",),
    before=Observation(0, "ok\n", ""),
    after=Observation(1, "AssertionError: 5 != 4\n", ""),
)
CLEAN = ScanResult(
    Tool("ruff", "1.0"),
    "pytest",
    runs=4,
    rules=(RuleResult("UP004", 2, Verdict.NO_DIFFERENCE, 2),),
    safe_patch=PATCH,
)
GUILTY = replace(CLEAN, rules=(*CLEAN.rules, RuleResult("F401", 3, Verdict.FINDING, 2)), findings=(FINDING,))


def fences(markdown):
    return [token.content for token in PARSER.parse(markdown) if token.type == "fence"]


@pytest.mark.parametrize(
    ("result", "conclusion"),
    [
        (CLEAN, "success"),
        (GUILTY, "failure"),
        (ScanResult(), "neutral"),
        (replace(CLEAN, problem=Problem("Out of budget.")), "action_required"),
    ],
)
def test_conclusions(result, conclusion):
    assert check_report(result).conclusion == conclusion


def test_a_finding_leads_the_table_and_annotates_its_site():
    report = check_report(GUILTY)
    cells = re.findall(r"<td.*?>(.*)</td>", PARSER.render(report.summary))
    assert cells[:6] == [
        "<code>F401</code>",
        "<strong>finding</strong>",
        "3",
        "2",
        "<code>UP004</code>",
        "no difference",
    ]
    assert "AssertionError: 5 != 4" in fences(report.summary)[1]
    [note] = report.annotations
    assert (note.path, note.start_line, note.end_line, note.annotation_level) == ("src/a.py", 3, 4, "failure")
    assert all(words in note.message for words in ["F401", "labelled safe", "now fails", "test_a"])


def test_an_unreduced_finding_says_that_a_site_may_be_innocent():
    report = check_report(replace(GUILTY, findings=(replace(FINDING, sites=(SITE, SITE), minimal=False),)))
    assert ["may be innocent" in note.message for note in report.annotations] == [True, True]


def test_no_fixes_suggests_all_only_if_it_was_not_given():
    assert "`--all`" in check_report(ScanResult(), whole_repository=False).summary
    assert "`--all`" not in check_report(ScanResult(), whole_repository=True).summary


def test_the_safe_patch_is_published_exactly():
    assert fences(check_report(CLEAN).text) == [PATCH]
    windows = PATCH.replace("'\n", "'\r\n")
    assert windows in check_report(replace(CLEAN, safe_patch=windows)).text


@pytest.mark.parametrize("extra", ["+é\n" * 20_000, "+\udce9\n"], ids=["too many bytes", "not UTF-8"])
def test_a_patch_that_cannot_be_shown_whole_is_not_shown(extra):
    text = check_report(replace(CLEAN, safe_patch=PATCH + extra)).text
    assert "not shown" in text
    assert fences(text) == []


def test_a_huge_result_fits_and_keeps_every_annotation():
    finding = replace(FINDING, patch=("+" + "é" * 400 + "\n") * 100, tests=("t" * 5000,) * 100)
    rules = tuple(RuleResult(f"R{number}", 1, Verdict.FINDING) for number in range(900))
    report = check_report(replace(GUILTY, rules=rules, findings=(finding,) * 60))
    assert len(report.summary.encode()) <= MAX_TEXT_BYTES
    assert "more findings" in report.summary
    assert PARSER.parse(report.summary)[-1].type == "paragraph_close"
    assert len(report.annotations) == 60


PIECES = [
    "`",
    "```",
    "\n",
    "\r",
    " ",
    "@team",
    "#12",
    "<img src=x>",
    "[a](b)",
    "*",
    "_",
    "|",
    "~~",
    "\\",
    "- ",
    "1. ",
]


@given(st.lists(st.sampled_from([*PIECES, "---", "&#64;me", "\x00", "\udce9"]), min_size=1).map("".join))
@example("`a``@team`")
@example("\n```\n@team")
def test_untrusted_text_stays_text(text):
    def structure(words):
        site = replace(SITE, file=words, rule=words, message=words)
        after = Observation(1, f"{words}x", "")
        finding = replace(FINDING, rule=words, sites=(site,), effect=words, tests=(words,), after=after)
        result = ScanResult(
            Tool("ruff", words, words),
            words,
            runs=1,
            rules=(RuleResult(words, 1, Verdict.FINDING),),
            findings=(replace(finding, patch=words),),
            set_aside=(SetAside(words, words),),
            notes=(words,),
            problem=Problem(words, words, words),
        )
        blocks = PARSER.parse(check_report(result).summary.encode().decode())
        spans = [span for block in blocks for span in block.children or []]
        assert not any(re.search(r"@\w|#\d", span.content) for span in spans if span.type == "text")
        assert {span.type for span in spans} <= {
            "text",
            "softbreak",
            "code_inline",
            "strong_open",
            "strong_close",
        }
        return [block.type for block in blocks]

    assert structure(f"{text}word") == structure("word")
