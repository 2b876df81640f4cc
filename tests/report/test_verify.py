"""The check run of `/fixhunt verify`."""

from dataclasses import replace

import pytest

from fixhunt.domain.result import Coverage, Problem, SafeSite, ScanResult, UndecidedSite, UnprovenSite
from jobs.scans.verify_text import verify_report
from tests.report.samples import FINDING, HUNK, TEST, VERIFIED

OTHER = replace(HUNK, file="b<i>.py", new_lines=(4, 4))
TWO = replace(VERIFIED, rules=(replace(VERIFIED.rules[0], sites=2),))
HARM = replace(FINDING, rule="hunk", sites=(HUNK, replace(OTHER, new_lines=None)))


@pytest.mark.parametrize(
    ("result", "conclusion", "shown"),
    [
        (VERIFIED, "success", "1 acted the same on generated calls"),
        (ScanResult(base="b" * 40), "neutral", "changes nothing"),
        (replace(VERIFIED, safe_sites=(SafeSite(HUNK, Coverage.EXERCISED),)), "neutral", "0 of 1 hunk"),
        (
            replace(TWO, unproven_sites=(UnprovenSite(OTHER, Coverage.UNKNOWN, "nothing ran it"),)),
            "neutral",
            r"- b\<i\>.py:4: nothing ran it",
        ),
        (replace(TWO, undecided_sites=(UndecidedSite(OTHER, "out of runs"),)), "neutral", "out of runs"),
        (replace(TWO, accepted=(HARM,)), "neutral", "a.py:7, b"),
        (replace(VERIFIED, problem=Problem("No test passes.")), "action_required", "`/fixhunt verify`"),
        (replace(TWO, findings=(HARM,)), "failure", "### The hunk at a.py:7, with 1 more, changes behavior"),
    ],
)
def test_only_evidence_for_every_hunk_is_a_success(result, conclusion, shown):
    report = verify_report(result)
    assert (report.conclusion, report.text, report.actions) == (conclusion, "", ())
    assert shown in f"{report.title} {report.summary}"


def test_annotations_are_on_the_head_s_lines():
    changed, removed = verify_report(replace(TWO, findings=(HARM,))).annotations
    assert [(note.start_line, note.end_line) for note in (changed, removed)] == [(7, 9), (1, 1)]
    assert TEST in changed.message
