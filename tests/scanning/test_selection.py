import pytest

from fixhunt.domain.result import Conclusion
from tests.projects import commit, scan_by_tests, write

PROJECT = {
    "ruff.toml": """
        fix = true
        extend-exclude = ["generated"]
        [lint]
        select = ["F401", "Q000", "C408"]
        per-file-ignores = {"quiet.py" = ["F401"]}
    """,
    "main.py": "import os\nimport sys  # noqa: F401\nx = dict(a='1', b='2')\nif 1 == len(x):\n    pass\n",
    "quiet.py": "import os\n",
    "generated/made.py": "import os\n",
    "ignored.py": "import os\n",
    ".gitignore": "ignored.py\n",
}


@pytest.mark.parametrize(
    ("options", "sites"),
    [
        ({}, {"F401": 1, "Q000": 2}),
        ({"unsafe": True}, {"C408": 1, "F401": 1, "Q000": 2}),
        ({"exclude": ("q",)}, {"F401": 1}),
        ({"limit": 1}, {"Q000": 2}),
        ({"rules": "sim300"}, {"SIM300": 1}),
        ({"rules": "SIM,unused-import"}, {"F401": 1, "SIM300": 1}),
        ({"rules": "F401", "isolated": True}, {"F401": 3}),
        ({"only_files": frozenset({"quiet.py"})}, {}),
    ],
)
def test_the_fixes_tried_follow_the_repository_and_the_flags(tmp_path, options, sites):
    commit(write(tmp_path, PROJECT))
    result = scan_by_tests(tmp_path, "python main.py", **options)
    assert ({row.rule: row.sites for row in result.rules}, result.problem) == (sites, None)


def test_all_is_every_stable_rule_and_naming_a_preview_rule_turns_it_on(tmp_path):
    write(tmp_path, {"main.py": "import os\nx = 1\nx.__str__()\n"})
    everything = {row.rule for row in scan_by_tests(tmp_path, "python main.py", "ALL", unsafe=True).rules}
    assert ("F401" in everything, "PLC2801" in everything) == (True, False)
    assert [row.rule for row in scan_by_tests(tmp_path, "python main.py", "PLC2801", unsafe=True).rules] == [
        "PLC2801"
    ]


def test_with_no_fix_nothing_runs_not_even_set_up(tmp_path):
    result = scan_by_tests(write(tmp_path, {"main.py": "x = 1\n"}), "false", setup="false")
    assert (result.conclusion, result.runs) == (Conclusion.NO_FIXES, 0)


def test_an_unknown_rule_names_the_nearest(tmp_path):
    result = scan_by_tests(write(tmp_path, {"main.py": ""}), "true", "SIM3000")
    assert "no rule SIM3000. The nearest are SIM300" in result.problem.cause


def test_a_broken_linter_configuration_is_shown(tmp_path):
    result = scan_by_tests(write(tmp_path, {"main.py": "", "ruff.toml": "line-lenth = 3\n"}), "true")
    assert "line-lenth" in result.problem.detail


def test_files_that_the_linter_cannot_read_are_named(tmp_path):
    files = {
        "main.py": "import os\n",
        "old.py": b"# coding: latin-1\nimport os  # \xe9\n",
        "bad.py": "def (:\n",
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "F401")
    assert len(result.safe_sites) == 1
    assert "bad.py" in result.notes[0]
    assert "old.py (stream did not contain valid UTF-8)" in result.notes[0]
