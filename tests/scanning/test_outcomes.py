import pytest

from fixhunt.domain.result import Conclusion, Coverage, SetAside
from tests.projects import PYTEST, UNITTEST, blamed, scan_by_tests, write

LIBRARY = (
    "".join(f"def make_{n}():\n    return dict(n={n})\n" for n in range(6))
    + "def greet():\n    print('hi')\n"
)
TESTS = """
    import contextlib, io, random, unittest
    import library

    class LibraryTest(unittest.TestCase):
        def test_broken_already(self):
            self.assertEqual(library.make_1(), random.random())

        def test_make(self):
            self.assertEqual(library.make_0(), {"n": 0})

        def test_greet(self):
            with contextlib.redirect_stdout(io.StringIO()) as out:
                library.greet()
            self.{reaction}
"""


def project(folder, reaction='assertEqual(out.getvalue(), "hi\\n")'):
    return write(folder, {"library.py": LIBRARY, "test_library.py": TESTS.replace("{reaction}", reaction)})


@pytest.mark.parametrize(
    ("command", "prefix", "one_test"),
    [
        (PYTEST, "test_library.py::LibraryTest::", "2 deselected"),
        (f"PYTHONPATH=. {UNITTEST}", "test_library.LibraryTest.", "Ran 1 test "),
    ],
)
def test_a_failing_test_does_not_matter_and_the_search_runs_only_the_changed_one(
    tmp_path, command, prefix, one_test
):
    result = scan_by_tests(project(tmp_path), command, "C408,T201", unsafe=True)
    assert blamed(result) == [("T201", [("library.py", 14)])]
    (finding,) = result.findings
    assert (finding.tests, finding.effect) == ((f"{prefix}test_greet",), "1 test now fails.")
    assert one_test in finding.after.stdout + finding.after.stderr
    assert result.set_aside == (SetAside(f"{prefix}test_broken_already", "fails before any fix"),)
    # make_1 runs only under the test that fails anyway.
    assert [safe.site.line for safe in result.safe_sites if safe.coverage is Coverage.EXERCISED] == [2]


def test_a_test_that_turns_into_a_skip_is_a_difference(tmp_path):
    project(tmp_path, "skipTest('silent') if not out.getvalue() else None")
    assert [f.effect for f in scan_by_tests(tmp_path, UNITTEST, "T201", unsafe=True).findings] == [
        "1 test is now skipped."
    ]


def test_every_pytest_call_of_a_command_counts(tmp_path):
    write(project(tmp_path), {"test_other.py": "def test_other():\n    assert True\n"})
    result = scan_by_tests(tmp_path, f"{PYTEST} test_library.py; {PYTEST} test_other.py", "T201", unsafe=True)
    assert blamed(result) == [("T201", [("library.py", 14)])]


def test_a_later_step_that_fails_is_seen_beside_unchanged_tests(tmp_path):
    files = {
        "a.py": "import json\n",
        "test_a.py": "import unittest\nclass T(unittest.TestCase):\n  def test(self): pass\n",
    }
    result = scan_by_tests(write(tmp_path, files), f"{UNITTEST} && python -c 'import a; a.json'", "F401")
    assert [finding.effect for finding in result.findings] == ["The exit status changes from 0 to 1."]


def test_tests_that_depend_on_their_order_are_searched_as_a_whole(tmp_path):
    tests = TESTS.replace("{reaction}", "assertEqual(out.getvalue(), library.expected)")
    tests = tests.replace(
        "def test_make(self):", "def test_first(self):\n            library.expected = 'hi\\n'"
    )
    write(tmp_path, {"library.py": LIBRARY, "test_library.py": tests})
    assert blamed(scan_by_tests(tmp_path, UNITTEST, "C408,T201", unsafe=True)) == [
        ("T201", [("library.py", 14)])
    ]


RANDOM_IDS = """
    import unittest, uuid
    import a
    class T(unittest.TestCase):
        def test_steady(self): pass
    setattr(T, f"test_{uuid.uuid4().hex}", lambda self: self.assertTrue(hasattr(a, "json")))
"""


def test_a_test_whose_id_changes_is_listed_and_still_heard(tmp_path):
    write(tmp_path, {"a.py": "import json\nimport csv\n", "test_a.py": RANDOM_IDS})
    result = scan_by_tests(tmp_path, UNITTEST, "F401")
    assert blamed(result) == [("F401", [("a.py", 1)])]
    assert [aside.reason for aside in result.set_aside] == ["its id changes from run to run"]


def test_a_file_that_no_test_loads_is_not_exercised(tmp_path):
    result = scan_by_tests(write(project(tmp_path), {"unused.py": "import os\n"}), UNITTEST, "F401")
    assert (result.conclusion, result.coverage[Coverage.NOT_EXERCISED]) == (Conclusion.UNPROVEN, 1)


GUILTY = {"a.py": "import json\n"}
KNOWN_FAILURE = "def test_0_broken():\n    assert False\n"


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {
                "test_a.py": f"import a, pytest\n{KNOWN_FAILURE}"
                "@pytest.mark.parametrize('p', ['/tmp/a', '/tmp/b'])\n"
                "def test_p(p):\n    assert p == '/tmp/b' or a.json\n"
            },
            id="ids that are alike once masked",
        ),
        pytest.param(
            {
                "pytest.ini": "[pytest]\naddopts = -x\n",
                "test_a.py": f"import a\ndef test_0(): pass\n{KNOWN_FAILURE}def test_late():\n    a.json\n",
            },
            id="a suite that stops at its first failure",
        ),
        pytest.param(
            {
                "test_a.py": "import a\ndef test_0(): pass\ndef test_s(subtests):\n"
                "    for n in ('no', 'json'):\n"
                "        with subtests.test(n):\n            getattr(a, n)\n"
            },
            id="a subtest that fails already",
        ),
    ],
)
def test_a_known_failure_hides_no_new_one(tmp_path, files):
    assert blamed(scan_by_tests(write(tmp_path, GUILTY | files), PYTEST, "F401")) == [("F401", [("a.py", 1)])]


ONE_TEST = "import unittest\nclass T(unittest.TestCase):\n    def test_fine(self): pass\n"


def test_what_a_step_besides_the_tests_prints_is_compared_or_said_not_to_be(tmp_path):
    write(tmp_path, GUILTY | {"test_a.py": ONE_TEST, "smoke.py": "import a\nprint(hasattr(a, 'json'))\n"})
    command = f"{UNITTEST}; python smoke.py"
    assert [finding.effect for finding in scan_by_tests(tmp_path, command, "F401").findings] == [
        "The output changes."
    ]
    write(tmp_path, {"test_a.py": f"{ONE_TEST}    def test_broken(self): self.fail()\n"})
    result = scan_by_tests(tmp_path, command, "F401")
    assert (result.coverage[Coverage.EXERCISED], "was not compared" in result.notes[0]) == (0, True)


def test_an_id_that_holds_a_line_number_may_move(tmp_path):
    moving = "import sys\nsetattr(T, f'test line:{sys._getframe().f_lineno}', lambda self: None)\n"
    result = scan_by_tests(write(tmp_path, {"test_a.py": f"import os\n{ONE_TEST}{moving}"}), UNITTEST, "F401")
    assert result.conclusion is Conclusion.NO_DIFFERENCE


def test_a_fix_that_breaks_every_case_with_a_random_id_is_found(tmp_path):
    tests = "import a, pytest, random\n@pytest.mark.parametrize('n', random.sample(range(9), 6))\n"
    write(
        tmp_path, {"a.py": "import json\nimport csv\n", "test_a.py": f"{tests}def test_n(n):\n    a.json\n"}
    )
    result = scan_by_tests(tmp_path, PYTEST, "F401")
    assert (blamed(result), result.findings[0].effect) == ([("F401", [("a.py", 1)])], "6 tests now fail.")


@pytest.mark.parametrize("command", [f"{UNITTEST} -f", f"{PYTEST} -x"])
def test_fail_fast_on_the_command_line_hides_nothing(tmp_path, command):
    tests = f"import a\n{ONE_TEST}    def test_g(self): self.fail()\n    def test_h(self): a.json\n"
    result = scan_by_tests(write(tmp_path, GUILTY | {"test_a.py": tests}), command, "F401")
    assert blamed(result) == [("F401", [("a.py", 1)])]


CASES = """
    import pytest
    @pytest.mark.parametrize("n", [1, 1, 2])
    def test_numbers(n): assert n
    @pytest.mark.parametrize("items", [[1], [1], [], [2]])
    def test_lists(items): assert items
    count = iter(range(9))
    @pytest.mark.parametrize("n", [next(count), next(count), next(count)])
    def test_only_written_alike(n): pass
"""


def test_losing_a_duplicate_case_is_no_difference_but_losing_another_is(tmp_path):
    result = scan_by_tests(write(tmp_path, {"test_a.py": CASES}), PYTEST, "PT014", unsafe=True)
    assert {site.line for finding in result.findings for site in finding.sites} == {7}
    assert [safe.site.line for safe in result.safe_sites] == [2, 4]


def test_plugins_that_lint_choose_tests_or_print_coverage_cause_no_finding(tmp_path):
    options = "--ruff --testmon --cov=a --cov-report=term-missing"
    files = {
        "a.py": "import os\ndef one():\n    return 1\n",
        "test_a.py": "import a\ndef test_one():\n    assert a.one() == 1\n",
        "test_b.py": "def test_b():\n    pass\n",
        "smoke.py": "import a\nprint(a.one())\n",
        "pytest.ini": f"[pytest]\naddopts = {options}\n",
    }
    install = "uv venv -q && uv pip install -q pytest pytest-ruff pytest-testmon pytest-cov"
    # testmon remembers test_a, and would run it only with the fix.
    setup = f"{install} && .venv/bin/pytest -q -o addopts= --testmon test_a.py"
    command = ".venv/bin/pytest -q && .venv/bin/python smoke.py"
    result = scan_by_tests(write(tmp_path, files), command, "F401", setup=setup)
    assert (result.conclusion, result.set_aside, result.runs) == (Conclusion.NO_DIFFERENCE, (), 4)
    assert result.coverage[Coverage.EXERCISED] == 1
