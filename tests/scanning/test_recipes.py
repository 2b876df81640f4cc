"""Going from one way of setting up and testing to the next, and runners that start others."""

import pytest

from fixhunt.languages.language import Recipe
from fixhunt.languages.python.language import Python
from fixhunt.trial.environment import MAX_RECIPES
from tests.projects import UNITTEST, blamed, scan_by_tests, write

CASE = "import unittest\nimport a\nclass T(unittest.TestCase):\n    def test(self):\n        assert a.json\n"
PROJECT = {"a.py": "import json\n", "test_a.py": CASE}
CULPRIT = [("F401", [("a.py", 1)])]
LACKING = {**PROJECT, "test_b.py": "import extra as extra\n" + CASE}


@pytest.fixture
def scan_with(tmp_path, monkeypatch):
    def scan(files, recipes, **options):
        monkeypatch.setattr(Python, "recipes", staticmethod(lambda _: iter(recipes)))
        return scan_by_tests(write(tmp_path, files), None, "F401", **options)

    return scan


def test_a_recipe_that_runs_all_the_tests_beats_one_that_runs_a_sliver(scan_with):
    recipes = [Recipe(UNITTEST, "false"), Recipe(UNITTEST, "true"), Recipe(UNITTEST, "touch extra.py")]
    result = scan_with(LACKING, recipes, no_sandbox=True)
    assert (result.setup, blamed(result)) == ("touch extra.py", CULPRIT)


def test_the_sliver_is_kept_when_nothing_does_better(scan_with):
    result = scan_with(LACKING, [Recipe(UNITTEST), Recipe("no-such-program")])
    assert (result.command, blamed(result)) == (UNITTEST, CULPRIT)


def test_the_error_lists_a_bounded_number_of_tries(scan_with):
    problem = scan_with(PROJECT, [Recipe(f"program-{number}") for number in range(1, 20)]).problem
    assert f"{MAX_RECIPES}. program-{MAX_RECIPES}\n" in problem.detail
    assert f"program-{MAX_RECIPES + 1}" not in problem.detail
    assert "was not found" in problem.remedy


def test_a_time_out_is_not_tried_again(scan_with):
    result = scan_with(PROJECT, [Recipe("sleep 30"), Recipe(UNITTEST)], timeout=0.5)
    assert "did not end" in result.problem.cause


def test_tox_reports_each_test(tmp_path):
    tox = f"[tox]\nskipsdist = true\n[testenv]\nsetenv = PYTHONPATH = .\ncommands = {UNITTEST}\n"
    files = PROJECT | {"tox.ini": tox}
    result = scan_by_tests(write(tmp_path, files), "tox", "F401")
    assert blamed(result) == CULPRIT
    assert list(result.findings[0].after.outcomes) == ["test_a.T.test"]
