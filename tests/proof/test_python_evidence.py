"""Python fixes that pass the tests: the further steps must tell the harmful from the harmless."""

import shutil
import subprocess

import pytest

from fixhunt.domain.evidence import Evidence, SeenBy
from fixhunt.domain.result import Conclusion
from fixhunt.languages.examiner import COMPUTES_OTHERWISE
from tests.projects import UNITTEST, apply_with_git, commit, scan_by_tests, scan_folder, write

RULES = "F401,TC003,E711,FURB192,C416,PLW0108,D400,UP031,RET504,T201,SIM201"
MODULES = {
    # Harmful.
    "passed_on": "from math import tau\n",
    "takes_it": "def turn():\n    from mill.passed_on import tau\n    return tau\n",
    "hinted": """
        from __future__ import annotations
        import typing
        from fractions import Fraction

        class Share:
            size: Fraction

        def fields():
            return list(typing.get_type_hints(Share))
    """,
    "described": '''
        """Count the sacks"""
        import argparse

        def parser():
            return argparse.ArgumentParser(prog="count", description=__doc__)
    ''',
    "tied": """
        def best(scores: list[tuple[str, int]]) -> tuple[str, int]:
            return sorted(scores, key=lambda score: score[1])[-1]
    """,
    "bound_late": """
        class Scale:
            def __init__(self) -> None:
                self.kind = int
                self.read = lambda: self.kind()

            def use_floats(self) -> None:
                self.kind = float

            def zero(self):
                return self.read()
    """,
    "unasserted": """
        def announce(bell):
            print("rung by", bell.ring())
    """,
    # Harmless.
    "unused": "import math\n\nONE = 1\n",
    "documented": '"""Count the sacks"""\n',
    "copied": "def copy_of(rows: list[int]) -> list[int]:\n    return [row for row in rows]\n",
    "saved_on_windows": "\ufeffdef lacks(key: str):\r\n    return {'é': 1}.get(key) == None\r\n".encode(),
    # Neither can be shown.
    "untyped": "def label(point):\n    return 'at %s' % point\n",
    "hangs": "def wait(n: int):\n    while True:\n        pass\n    result = n\n    return result\n",
    "exits": "import os\n\ndef leave(n: int):\n    os._exit(n)\n    result = n\n    return result\n",
    "forks": "import os\n\ndef split():\n    while os.fork() >= 0:\n        pass\n    n = 1\n    return n\n",
    "fills": """
        def fill(n: int):
            with open("/tmp/big", "wb") as file:
                while file.write(b"x" * 10**6):
                    pass
            result = n
            return result
    """,
}
TESTS = """
import unittest
from mill import copied, passed_on, tied, unasserted


class Bell:
    def ring(self):
        return "hand"


class Test(unittest.TestCase):
    def test_little(self):
        self.assertEqual(tied.best([("a", 1), ("b", 2)]), ("b", 2))
        self.assertEqual(copied.copy_of([1]), [1])
        self.assertTrue(passed_on)
        unasserted.announce(Bell())
"""
HARMFUL = {
    "passed_on": SeenBy.INTERFACE,
    "hinted": SeenBy.INTERFACE,
    "described": SeenBy.INTERFACE,
    "tied": SeenBy.CALLS,
    "bound_late": SeenBy.CALLS,
    "unasserted": SeenBy.VALUES,
}


def mill(folder, names=MODULES):
    files = {f"mill/{name}.py": MODULES[name] for name in names}
    files["mill/__init__.py"] = ""
    files["pyproject.toml"] = "[tool.ruff]\npreview = true\n"
    return write(folder, files)


def by_module(sites):
    return {each.site.file.removeprefix("mill/").removesuffix(".py"): each for each in sites}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(mill(tmp_path_factory.mktemp("mill") / "my café"), {"test_mill.py": TESTS})


@pytest.fixture(scope="module")
def result(folder):
    return scan_folder(folder, UNITTEST, RULES, unsafe=True)


def shell(folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout.rstrip("\n")


class TestAProjectWithWeakTests:
    def test_the_harmful_fixes_are_findings_and_no_others(self, result):
        seen = {each.sites[0].file: each.seen_by for each in result.findings}
        assert seen == {f"mill/{name}.py": step for name, step in HARMFUL.items()}

    def test_the_harmless_fixes_are_safe_and_say_why(self, result):
        evidence = {name: each.evidence for name, each in by_module(result.safe_sites).items()}
        assert evidence == {
            "unused": (Evidence.INTERFACE,),
            "documented": (Evidence.SYNTAX,),
            "copied": (Evidence.TESTS, Evidence.VALUES, Evidence.CALLS),
            "saved_on_windows": (Evidence.CALLS,),
        }

    def test_a_difference_on_an_input_without_evidence_is_unproven(self, result):
        assert by_module(result.unproven_sites)["untyped"].reason.startswith("it differs only if `point` is")

    @pytest.mark.parametrize("name", ["hangs", "exits", "forks", "fills"])
    def test_an_unruly_function_costs_its_own_site_a_verdict(self, result, name):
        assert by_module(result.unproven_sites)[name].reason.startswith("no generated call got that far")

    def test_each_witness_and_its_test_show_the_patch(self, result, folder, tmp_path):
        for number, finding in enumerate(result.findings):
            copy, witness = shutil.copytree(folder, tmp_path / str(number)), finding.witness
            write(copy, {witness.test.file: witness.test.text.encode()})
            run_test = f"python -B -m unittest {witness.test.file}"
            before = shell(copy, witness.command)
            assert before == (0, witness.before)
            assert len(witness.command.splitlines()) <= 25
            assert shell(copy, run_test)[0] == 0
            apply_with_git(copy, finding.patch)
            assert shell(copy, witness.command) != before
            assert shell(copy, run_test)[0] == 1

    def test_the_unproven_patch_applies_after_the_safe_one(self, result, folder, tmp_path):
        copy = shutil.copytree(folder, tmp_path / "copy")
        apply_with_git(copy, result.safe_patch)
        assert "% point" in (copy / "mill/untyped.py").read_text()
        apply_with_git(copy, result.unproven_patch)
        assert "% point" not in (copy / "mill/untyped.py").read_text()


def test_the_same_project_gives_the_same_witness(tmp_path):
    first, second = (
        scan_folder(mill(tmp_path / name, ["tied"]), "python -c 'import mill.tied'", "FURB192", unsafe=True)
        for name in ("first", "second")
    )
    assert first.findings[0].witness == second.findings[0].witness


def test_the_tests_alone_prove_only_what_they_ran(tmp_path):
    run = "python -c 'import mill.tied, mill.copied as c; print(c.copy_of([1]))'"
    mill(tmp_path, ["tied", "copied"])

    result = scan_folder(tmp_path, run, RULES, unsafe=True, tests_only=True)
    released = scan_by_tests(tmp_path, run, RULES, unsafe=True)

    assert by_module(result.safe_sites)["copied"].evidence == (Evidence.TESTS,)
    assert by_module(result.unproven_sites)["tied"].reason == "no test ran it"
    assert by_module(released.safe_sites)["tied"].evidence == ()
    assert released.unproven_patch == ""


def test_nothing_is_called_without_a_sandbox(tmp_path):
    trace = tmp_path / "called"
    source = f"def touch(n: int):\n    open({str(trace)!r}, 'w')\n    result = n\n    return result\n"
    folder = write(tmp_path / "project", {"touching.py": source})

    result = scan_folder(folder, "python -c 'import touching'", "RET504", unsafe=True, no_sandbox=True)

    assert result.conclusion is Conclusion.UNPROVEN
    assert "only in a sandbox" in result.unproven_sites[0].reason
    assert not trace.exists()


def test_a_slip_in_a_hunk_is_found_at_its_boundary(tmp_path):
    source = (
        "def fee(grams: int):\n    return 5 if grams > 740 else 2\n\n\n\n"
        "def _half(n):\n    return n // 2\n\n\n\n"
        "def share(n: int):\n    return _half(n)\n\n\n\n"
        "def zone(code: str):\n    return {hash('far'): 30}.get(hash(code * 2), 0)\n"
    )
    commit(write(tmp_path, {"post.py": source}))
    changed = source.replace("> 740", ">= 740").replace("n // 2", "n >> 1").replace("30", "31")
    write(tmp_path, {"post.py": changed})

    result = scan_folder(tmp_path, "python -c 'import post; print(post.fee(1))'", base="HEAD", jobs=1)

    [finding] = result.findings
    assert "fee(740)" in finding.witness.command
    assert (finding.witness.before, finding.witness.after) == ("2", "5")
    assert [(each.site.line, each.evidence) for each in result.safe_sites] == [(7, (Evidence.CALLS,))]
    assert [(each.site.line, each.reason) for each in result.unproven_sites] == [(17, COMPUTES_OTHERWISE)]
