from math import log2

import pytest

from fixhunt.domain.finding import Kind, Purpose
from fixhunt.domain.result import Conclusion, Verdict
from tests.projects import UNITTEST, apply_with_git, blamed, contents, printers, scan_by_tests, write

RUN = "python main.py"


def verdicts(result):
    return {row.rule: row.verdict for row in result.rules}


def test_a_clean_scan_takes_four_runs_and_leaves_the_checkout_alone(tmp_path):
    before = contents(write(tmp_path, printers(20, heard=[])))
    result = scan_by_tests(tmp_path, RUN, "T201", unsafe=True)
    assert (result.conclusion, result.runs, len(result.safe_sites)) == (Conclusion.UNPROVEN, 4, 20)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("sites", "heard"), [(1, [0]), (2, [1]), (33, [32]), (33, [0, 7, 19])])
def test_each_culprit_is_named_and_the_rules_other_sites_stay_in_the_patch(tmp_path, sites, heard):
    result = scan_by_tests(write(tmp_path, printers(sites, heard)), RUN, "T201", unsafe=True)
    assert blamed(result) == [("T201", [("printers.py", 2 * n + 2)]) for n in heard]
    assert all(f.minimal and f.confirmed and f.kind is Kind.CHANGES_BEHAVIOR for f in result.findings)
    assert result.runs - 4 <= len(heard) * (2 * log2(sites) + 3)
    assert len(result.safe_sites) == sites - len(heard)
    if result.safe_patch:
        apply_with_git(tmp_path, result.safe_patch)
    assert (tmp_path / "printers.py").read_text().count("print(") == len(heard)


TOGETHER = {
    "main.py": """
        import sys
        import a, b
        print(hasattr(a, "json") or hasattr(b, "json"), sys.argv[1:])
    """,
    "a.py": "import json\nimport csv\n",
    "b.py": "import json\n",
}


def test_fixes_that_only_do_harm_together_are_one_finding(tmp_path):
    result = scan_by_tests(write(tmp_path, TOGETHER), RUN, "F401")
    assert blamed(result) == [("F401", [("a.py", 1), ("b.py", 1)])]
    assert [(safe.site.file, safe.site.line) for safe in result.safe_sites] == [("a.py", 2)]


MASKED = {
    "main.py": """
        import a
        print(hasattr(a, "json") == (a.f.__doc__ == "Hi"))
    """,
    "a.py": 'import json\ndef f():\n    """Hi"""\n',
}


def test_each_finds_the_harm_that_another_rule_hides(tmp_path):
    write(tmp_path, MASKED)
    assert scan_by_tests(tmp_path, RUN, "F401,D400", unsafe=True).conclusion is Conclusion.NO_DIFFERENCE
    each = scan_by_tests(tmp_path, RUN, "F401,D400", unsafe=True, each=True)
    assert blamed(each) == [("D400", [("a.py", 3)]), ("F401", [("a.py", 1)])]


def test_an_edit_that_two_rules_propose_is_reported_under_each(tmp_path):
    write(tmp_path, {"main.py": 'def f():\n    """Hi"""\nprint(f.__doc__)\n'})
    result = scan_by_tests(tmp_path, RUN, "D400,D415", unsafe=True)
    assert blamed(result) == [("D400", [("main.py", 2)]), ("D415", [("main.py", 2)])]
    assert result.runs == 6


def test_a_follow_up_fix_is_blamed_on_its_parent(tmp_path):
    files = {
        "a.py": "from typing import List\n\n\ndef f(x: List[int]): ...\n",
        "main.py": "import a\nprint(hasattr(a, 'List'))\n",
    }
    result = scan_by_tests(write(tmp_path, files), RUN, "UP006,F401", isolated=True)
    assert blamed(result) == [("UP006", [("a.py", 4)])]
    assert "-from typing import List" in result.findings[0].patch


def test_a_fix_that_hangs_is_a_finding(tmp_path):
    program = "import a\nwhile not hasattr(a, 'json'):\n    pass\n"
    result = scan_by_tests(
        write(tmp_path, {"main.py": program, "a.py": "import json\n"}), RUN, "F401", timeout=2
    )
    (finding,) = result.findings
    assert (finding.after.timed_out, finding.after.exit, finding.confirmed) == (True, None, True)
    assert "hangs" in finding.effect


def test_a_new_import_error_breaks_the_build(tmp_path):
    files = {"main.py": "from a import json\nprint(json.dumps(1))\n", "a.py": "import json\n"}
    assert [f.kind for f in scan_by_tests(write(tmp_path, files), RUN, "F401").findings] == [
        Kind.BREAKS_BUILD
    ]


def test_a_budget_that_ends_the_search_leaves_undecided_sites_out(tmp_path):
    result = scan_by_tests(write(tmp_path, printers(64, heard=[40])), RUN, "T201", unsafe=True, budget=7)
    (finding,) = result.findings
    assert (finding.minimal, finding.confirmed, result.runs) == (False, False, 7)
    assert 82 in [site.line for site in finding.sites]
    assert not {safe.site for safe in result.safe_sites} & set(finding.sites)
    assert "budget of 7" in result.problem.cause


def test_a_budget_too_small_for_any_answer_is_undecided(tmp_path):
    result = scan_by_tests(write(tmp_path, printers(2, heard=[])), RUN, "T201", unsafe=True, budget=3)
    assert (result.conclusion, result.safe_patch) == (Conclusion.UNDECIDED, "")
    assert "budget of 3 runs" in result.problem.cause
    assert verdicts(result) == {"T201": Verdict.UNDECIDED}


def test_a_budget_of_four_is_enough_for_a_clean_scan(tmp_path):
    result = scan_by_tests(write(tmp_path, printers(2, heard=[])), RUN, "T201", unsafe=True, budget=4)
    assert (result.conclusion, result.problem) == (Conclusion.UNPROVEN, None)


def test_no_minimize_stops_at_the_rule(tmp_path):
    write(tmp_path, {**printers(3, heard=[1]), "other.py": "import os\n"})
    result = scan_by_tests(tmp_path, RUN, "T201,F401", unsafe=True, minimize=False)
    assert blamed(result) == [("T201", [("printers.py", 2), ("printers.py", 4), ("printers.py", 6)])]
    assert not result.findings[0].minimal
    assert verdicts(result) == {"T201": Verdict.FINDING, "F401": Verdict.UNPROVEN}


def test_once_a_search_is_on_harm_that_a_follow_up_hides_is_found_too(tmp_path):
    # useRegexLiterals makes a second literal, which then gets the same flag as the first.
    program = "console.log(/a/.flags === new RegExp('a').flags);\n"
    program += "const b = { c: 1 };\ndelete b.c;\nconsole.log(b);\n"
    rules = "useRegexLiterals,useUnicodeRegex,noDelete"
    result = scan_by_tests(
        write(tmp_path, {"a.js": program}), "node a.js", rules, tool="biome", isolated=True, unsafe=True
    )
    assert blamed(result) == [
        ("performance/noDelete", [("a.js", 3)]),
        ("style/useUnicodeRegex", [("a.js", 1)]),
    ]
    assert "+console.log(/a/.flags === /a/.flags);" in result.safe_patch


def test_a_warning_that_only_moved_does_not_lead_the_search_astray(tmp_path):
    files = {
        "greeting.py": "def greet():\n    print(1)\n",
        "noisy.py": "import csv\nimport warnings\nwarnings.warn('a' 'b' 'c' 'd')\n",
        "words.py": "WORDS = [" + "'word', " * 60 + "]\n",
        "test_greeting.py": """
            import contextlib, io, unittest
            import greeting, noisy, words
            class T(unittest.TestCase):
                def test_greet(self):
                    with contextlib.redirect_stdout(io.StringIO()) as out:
                        greeting.greet()
                    assert out.getvalue() and noisy and words
        """,
    }
    result = scan_by_tests(write(tmp_path, files), UNITTEST, "F401,Q000,T201", unsafe=True)
    assert blamed(result) == [("T201", [("greeting.py", 2)])]
    assert [run.sites for run in result.findings[0].trail if run.purpose is Purpose.SEARCH] == [66, 1]
