import py_compile
import subprocess
import sys

import pytest

from fixhunt.domain.result import Conclusion
from tests.projects import PYTEST, UNITTEST, blamed, scan_by_tests, write

SOURCE = "import json\n"
PROJECT = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": SOURCE,
    "main.py": "from shop import cart\nprint(hasattr(cart, 'json'))\n",
}
CULPRIT = [("F401", [("src/shop/cart.py", 1)])]


def make_venv(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/python*/site-packages"))


@pytest.mark.parametrize("no_sandbox", [False, True])
def test_an_editable_install_resolves_to_the_copy(tmp_path, no_sandbox):
    write(tmp_path, PROJECT)
    (make_venv(tmp_path / ".venv") / "shop.pth").write_text(f"{tmp_path}/src\n")
    result = scan_by_tests(tmp_path, ".venv/bin/python main.py", "F401", no_sandbox=no_sandbox)
    assert blamed(result) == CULPRIT
    assert any("no sandbox" in note for note in result.notes) == no_sandbox
    assert not list(tmp_path.glob("src/**/__pycache__"))


def test_an_installed_copy_is_refused(tmp_path):
    write(tmp_path, PROJECT)
    write(make_venv(tmp_path / ".venv"), {"shop/__init__.py": "", "shop/cart.py": "import json  # older\n"})
    result = scan_by_tests(tmp_path, ".venv/bin/python main.py", "F401")
    assert (result.conclusion, result.safe_patch) == (Conclusion.UNDECIDED, "")
    assert "site-packages/shop/cart.py instead of the project's src/shop/cart.py" in result.problem.cause


def test_stale_build_output_is_refused_and_a_fresh_build_is_not(tmp_path):
    write(tmp_path, {**PROJECT, "build/lib/shop/__init__.py": "", "build/lib/shop/cart.py": SOURCE})
    write(tmp_path, {"ruff.toml": 'exclude = ["build"]'})
    stale = scan_by_tests(tmp_path, "PYTHONPATH=build/lib python main.py", "F401")
    assert "build/lib/shop/cart.py instead" in stale.problem.cause
    assert (
        blamed(
            scan_by_tests(tmp_path, "cp -r src/* build/lib && PYTHONPATH=build/lib python main.py", "F401")
        )
        == CULPRIT
    )


def test_bytecode_that_is_never_checked_against_its_source_is_not_used(tmp_path):
    write(tmp_path, PROJECT)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(tmp_path / "src/shop/cart.py"), invalidation_mode=unchecked)
    assert blamed(scan_by_tests(tmp_path, "PYTHONPATH=src python main.py", "F401")) == CULPRIT


def test_a_command_that_clears_its_environment_is_still_shown_to_load_the_copy(tmp_path):
    result = scan_by_tests(
        write(tmp_path, PROJECT), f"env -i PYTHONPATH=src {sys.executable} main.py", "F401"
    )
    assert blamed(result) == CULPRIT


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("true", "loads none of the files"),
        ("exit 3", "loads none of the files"),
        ("no-such-program", "before running anything"),
        ("python main.py", "before running anything"),
        ("python -m no_such_runner", "before running anything"),
        (PYTEST, "ran no test"),
        (UNITTEST, "ran no test"),
        ("sleep 30", "did not end within 3 s"),
    ],
)
def test_a_command_that_tests_nothing_is_undecided(tmp_path, command, cause):
    result = scan_by_tests(
        write(tmp_path, PROJECT), command, "F401", timeout=3 if "sleep" in command else None
    )
    assert (result.conclusion, result.safe_patch) == (Conclusion.UNDECIDED, "")
    assert cause in result.problem.cause


def test_a_suite_that_cannot_be_collected_is_undecided(tmp_path):
    result = scan_by_tests(
        write(tmp_path, {**PROJECT, "test_a.py": "import missing\nmissing.f()\n"}), PYTEST, "F401"
    )
    assert "passed no test" in result.problem.cause
    assert "No module named 'missing'" in result.problem.detail


def test_a_non_deterministic_command_shows_its_differing_lines(tmp_path):
    write(tmp_path, {"main.py": "import json, uuid\nprint('same')\nprint('id', uuid.uuid4())\n"})
    result = scan_by_tests(tmp_path, "python main.py", "F401")
    assert ("not deterministic" in result.problem.cause, result.runs) == (True, 2)
    assert [line[:3] for line in result.problem.detail.splitlines() if " id " in f" {line[1:]}"] == [
        "-id",
        "+id",
    ]


def test_timings_paths_addresses_and_moved_lines_are_no_difference(tmp_path):
    program = """
        import json
        import tempfile, time, warnings
        print(object(), tempfile.mkdtemp(), f"took {time.time() % 1:.6f}s")
        warnings.warn('old')
        raise ValueError('the same')
    """
    result = scan_by_tests(write(tmp_path, {"main.py": program}), "python main.py", "F401,Q000")
    assert (result.conclusion, len(result.safe_sites)) == (Conclusion.NO_DIFFERENCE, 3)


@pytest.mark.parametrize(
    ("link", "target", "setup"),
    [
        ("node_modules/shop", "../src/shop", None),
        ("node_modules/shop", "{root}/src/shop", None),
        ("linked/shop", "{root}/src/shop", None),
        (None, None, "mkdir node_modules && ln -s ../src/shop node_modules/shop"),
    ],
)
def test_without_a_sandbox_no_link_leads_back_to_the_checkout(tmp_path, link, target, setup):
    write(tmp_path, PROJECT)
    if link:
        (tmp_path / link).parent.mkdir()
        (tmp_path / link).symlink_to(target.format(root=tmp_path))
    program = "import sys; sys.path[:0] = ['node_modules', 'linked']; import main"
    result = scan_by_tests(tmp_path, f'python -c "{program}"', "F401", no_sandbox=True, setup=setup)
    assert blamed(result) == CULPRIT


def test_only_the_too_new_fixes_among_many_in_one_file_stay_out(tmp_path):
    lines = [f"print('line {number}')\n" for number in range(1, 41)]
    lines[6] = lines[30] = "print(list(zip('a', 'b')))\n"
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.8\n",
        "ruff.toml": 'target-version = "py311"\n',
        "main.py": "".join(lines),
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "Q000,B905", unsafe=True)
    assert [(each.site.rule, each.site.line) for each in result.undecided_sites] == [
        ("B905", 7),
        ("B905", 31),
    ]
    assert (len(result.safe_sites), result.runs, "strict" in result.safe_patch) == (42, 4, False)


def test_a_fix_that_needs_a_newer_runtime_than_declared_stays_out(tmp_path):
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.8\n",
        "ruff.toml": 'target-version = "py311"\n',
        "main.py": "import csv\nprint(list(zip('a', 'b')))\n",
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "F401,B905", unsafe=True)
    assert (result.findings, result.runs, "strict" in result.safe_patch) == ((), 4, False)
    assert [safe.site.rule for safe in result.safe_sites] == ["F401"]
    reason = "`zip(strict=)` needs Python 3.10, but setup.cfg declares support for 3.8"
    assert [(each.site.rule, each.reason) for each in result.undecided_sites] == [("B905", reason)]
    assert f"Left out of the safe patch, since {reason}: main.py:2." in result.notes


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_is_not_blamed_for_a_line_that_another_s_import_makes_too_new(tmp_path, newline):
    program = """\
from typing import Iterable
def first(items: Iterable[int], name='é'):
    from itertools import zip_longest as zip
    return zip(items, name)
print(list(zip('a', 'b')))
"""
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.8\n",
        "ruff.toml": 'target-version = "py311"\n',
        "main.py": program.replace("\n", newline).encode(),
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "UP035,Q000,B905", unsafe=True)
    assert [(each.site.rule, each.site.line) for each in result.undecided_sites] == [
        ("UP035", 1),
        ("B905", 5),
    ]
    assert [(each.site.rule, each.site.line) for each in result.safe_sites] == [
        ("Q000", 2),
        *[("Q000", 5)] * 2,
    ]


def test_a_fix_that_another_makes_up_for_is_not_blamed_for_its_syntax(tmp_path):
    program = """
        import csv
        def first(items: int = None, name='a'):
            return zip([items], name)
        print(list(first(1)))
    """
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.8\n",
        "ruff.toml": """
            target-version = "py311"
            lint.isort.required-imports = ["from __future__ import annotations"]
        """,
        "main.py": program,
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "F401,I002,RUF013,B905", unsafe=True)
    reasons = {each.site.rule: each.reason.partition(", but")[0] for each in result.undecided_sites}
    assert reasons == {
        "B905": "`zip(strict=)` needs Python 3.10",
        "RUF013": "the linter makes it only for a newer Python",
    }


OLD_WAYS = """
    import csv
    import functools, socket, sys
    @functools.lru_cache()
    def name():
        try:
            return "a"
        except socket.timeout:
            return "b"
    if sys.version_info < (3, 9):
        print("old")
    print(name())
"""


@pytest.mark.parametrize(
    ("declared", "target", "left_out"),
    [
        ("3.7", "py311", ["UP011", "UP041", "UP036"]),
        ("3.7", None, ["UP011", "UP041", "UP036"]),
        ("3.9", "py311", ["UP041"]),
        ("3.11", "py311", []),
    ],
)
def test_a_fix_that_the_linter_holds_back_for_the_declared_runtime_stays_out(
    tmp_path, declared, target, left_out
):
    files = {"setup.cfg": f"[options]\npython_requires = >={declared}\n", "main.py": OLD_WAYS}
    write(tmp_path, files | {"ruff.toml": f'target-version = "{target}"\n' if target else ""})
    result = scan_by_tests(tmp_path, "python main.py", "F401,UP011,UP036,UP041", unsafe=True)
    assert [each.site.rule for each in result.undecided_sites] == left_out
    assert (len(result.safe_sites), result.runs) == (4 - len(left_out), 4)


def test_a_fix_for_an_older_target_than_is_declared_stays_in(tmp_path):
    files = {
        "setup.cfg": "[options]\npython_requires = >=3.11\n",
        "ruff.toml": 'target-version = "py38"\n',
        "main.py": "def f(a: list[int]): ...\n",
    }
    result = scan_by_tests(write(tmp_path, files), "python main.py", "FA102", unsafe=True)
    assert [each.site.rule for each in result.safe_sites] == ["FA102"]
