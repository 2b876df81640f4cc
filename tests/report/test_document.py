import json
from dataclasses import replace

from fixhunt.domain.result import Problem
from fixhunt.report.document import scan_document
from tests.report.samples import GUILTY, PATCH, TEST

OUT_OF_RUNS = Problem("The budget ran out.", "Raise --budget.", "3 sites left")


def as_read(result):
    return json.loads(json.dumps(scan_document(result)))


def test_the_documented_keys():
    document = as_read(GUILTY)
    assert (document["schema"], document["runs"]) == (1, 11)
    assert document["tool"] == {"id": "ruff", "version": "0.17.8"}
    assert document["coverage"] == {"exercised": 2, "same_syntax_tree": 0, "not_exercised": 1, "unknown": 0}
    assert (
        document["rules"][1].items()
        >= {"rule": "RUF005", "sites": 1, "verdict": "finding", "left_behind": 0}.items()
    )
    [finding] = document["findings"]
    assert (
        finding.pop("sites")[0].items()
        >= {"rule": "RUF005", "file": "shop/keys.py", "line": 12, "end_line": 12}.items()
    )
    assert finding.pop("after")["exit"] == 1
    assert finding == {
        "rule": "RUF005",
        "rules": ["RUF005"],
        "kind": "fix-changes-behavior",
        "effect": "1 test that passed now fails.",
        "patch": PATCH,
        "minimal": True,
        "confirmed": True,
        "seen_by": "tests",
        "witness": None,
        "tests": [TEST],
        "before": {"exit": 0, "stdout": ".\n1 passed\n", "stderr": "", "timed_out": False},
        "off_switch": None,
        "grade": None,
        "upstream": None,
    }


def test_an_undecided_scan_has_an_error_beside_what_was_learned():
    document = as_read(replace(GUILTY, findings=(), problem=OUT_OF_RUNS))
    assert document["error"] == "The budget ran out. Raise --budget.\n3 sites left"
    assert (document["conclusion"], document["runs"]) == ("undecided", 11)


def test_a_finding_beside_a_problem_is_no_error():
    document = as_read(replace(GUILTY, problem=OUT_OF_RUNS))
    assert "error" not in document
    assert document["problem"]["cause"] == "The budget ran out."
