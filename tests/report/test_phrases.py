from dataclasses import replace

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.report.phrases import KINDS, coverage_line, headline
from tests.report.samples import CLEAN, GUILTY, safe_sites


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (GUILTY, "1 finding among 4 fixes"),
        (CLEAN, "No difference from 3 fixes"),
        (replace(CLEAN, safe_sites=safe_sites(exercised=2)), "No difference from 2 of 3 fixes"),
        (replace(CLEAN, safe_sites=()), "No difference from 0 of 3 fixes"),
        (replace(CLEAN, problem=Problem("The budget ran out.")), "Could not decide"),
        (ScanResult(), "No fixes to test"),
    ],
)
def test_headline(result, expected):
    assert headline(result) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (
            {"exercised": 240, "same_syntax_tree": 130, "not_exercised": 42},
            "412 fixes: 130 leave the syntax tree as it is, 240 ran under tests, 42 never ran",
        ),
        ({"same_syntax_tree": 1}, "1 fix: 1 leaves the syntax tree as it is"),
        ({"unknown": 1200}, "1,200 fixes: 1,200 may not have run"),
        ({}, ""),
    ],
)
def test_coverage_line(counts, expected):
    assert coverage_line(ScanResult(safe_sites=safe_sites(**counts))) == expected


def test_every_kind_has_words():
    assert set(KINDS) == set(Kind)
