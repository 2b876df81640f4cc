"""What the terminal, the check run and JSON must all say."""

import json
from dataclasses import replace

import pytest
import yaml

from fixhunt.domain.finding import OffSwitch
from fixhunt.domain.result import Coverage, SafeSite
from fixhunt.report.document import scan_document
from fixhunt.report.remedies import accept_lines
from jobs.scans.check_text import check_report
from tests.report.samples import CLEAN, FINDING, GUILTY
from tests.report.test_terminal import shown

[SITE] = FINDING.sites
SWITCH = OffSwitch("ruff.toml", '[lint]\nextend-unfixable = ["RUF005"]\n')
SWITCHED = replace(GUILTY, findings=(replace(FINDING, off_switch=SWITCH),) * 2)
ACCEPTED = replace(GUILTY, findings=(), accepted=(replace(FINDING, off_switch=SWITCH),))
IN_TESTS = replace(
    CLEAN,
    safe_sites=tuple(
        SafeSite(replace(SITE, file=file), Coverage.EXERCISED, in_test=file != "c.py")
        for file in ["tests/a.py", "tests/b.py", "tests/b.py", "c.py"]
    ),
)


@pytest.fixture(params=["terminal", "check run"])
def report(request):
    return shown if request.param == "terminal" else lambda result: check_report(result).summary


def as_json(result):
    return json.loads(json.dumps(scan_document(result)))


def test_the_lines_to_paste_stand_once_and_unindented(report):
    assert report(SWITCHED).count(f"\n{SWITCH.text}") == 1
    assert report(SWITCHED).count("\naccept:\n  - {rule: RUF005, file: shop/keys.py}\n") == 1


def test_an_accepted_finding_is_listed_without_advice(report):
    assert "RUF005 changes behavior at shop/keys.py:12" in report(ACCEPTED)
    assert not any(words in report(ACCEPTED) for words in ["accept:", "unfixable", "RUF005  finding", "**"])


def test_an_accepted_finding_fails_nothing_and_is_not_called_harmless():
    check = check_report(ACCEPTED)
    assert (check.conclusion, check.annotations) == ("success", ())
    assert check.title == "No new finding among 4 fixes, beside 1 accepted"


def test_sites_in_test_files_are_told_apart(report):
    assert "3 of them are in test code" in report(IN_TESTS)
    assert "tests/b.py (2), tests/a.py (1)." in report(IN_TESTS)
    assert "test code" not in report(CLEAN)


def test_json_has_it_all():
    assert as_json(SWITCHED)["findings"][0]["off_switch"] == {"file": "ruff.toml", "text": SWITCH.text}
    assert [finding["rule"] for finding in as_json(ACCEPTED)["accepted"]] == ["RUF005"]
    assert [(s["file"], s["coverage"], s["in_test"]) for s in as_json(IN_TESTS)["safe_sites"][2:]] == [
        ("tests/b.py", "exercised", True),
        ("c.py", "exercised", False),
    ]


@pytest.mark.parametrize("file", ["a: b, {c}.py", "#é😀.py", "no", "line\nbreak\x1b.py", "long name " * 30])
def test_accept_lines_read_back(file):
    finding = replace(FINDING, sites=(replace(SITE, file=file, rule="@scope/rule"),))
    text = as_json(replace(GUILTY, findings=(finding,)))["accept_lines"]
    assert yaml.safe_load(text) == {"accept": [{"rule": "@scope/rule", "file": file}]}


@pytest.mark.parametrize("doubt", ["minimal", "confirmed"])
def test_only_a_settled_finding_is_offered_for_accepting(doubt):
    assert accept_lines(replace(GUILTY, findings=(replace(FINDING, **{doubt: False}),))) == []
