"""The Python API does what docs/api.md promises."""

import doctest
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

import fixhunt
from tests.conftest import CHECKOUT
from tests.docs.reading import code, rows

# They choose how the result is shown or where it is written, and a function returns it.
FLAGS_FOR_OUTPUT = {"json", "exit_zero", "patch", "sarif", "evidence", "publish"}


def test_the_examples_run_in_a_thread_and_print_nothing_else(tmp_path, monkeypatch, capfd):
    """Outside the main thread, setting a signal handler would raise."""
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(
            doctest.testfile, str(CHECKOUT / "docs/api.md"), module_relative=False, verbose=False
        )
    assert capfd.readouterr() == ("", "")
    assert done.result().failed == 0 < done.result().attempted
    assert [file.name for file in tmp_path.iterdir()] == ["pay.py"]


def test_importing_loads_nothing_of_the_engine():
    program = "import sys, fixhunt; print(*sorted(name for name in sys.modules if 'fixhunt.' in name))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "fixhunt.errors\n"


@pytest.mark.parametrize("name", ["scan", "adopt", "check", "hunt"])
def test_the_keywords_are_the_flags_and_are_documented(name):
    keywords = inspect.signature(getattr(fixhunt, name)).parameters
    command = getattr(import_module(f"fixhunt.cli.{name}"), name)
    flags = {flag.opts[0][2:].replace("-", "_"): flag.to_info_dict() for flag in command.params}
    unused = {"write", "base", "fixer", "isolated"} if name == "adopt" else set()
    assert set(keywords) == set(flags) - FLAGS_FOR_OUTPUT - {"version"} - unused
    for keyword in keywords.values():
        if keyword.default is not keyword.empty:
            assert (keyword.default or None) == (flags[keyword.name]["default"] or None), keyword.name
    [row] = [row for row in rows("docs/api.md", "function") if code(row[0])[0].startswith(f"{name}(")]
    assert {keyword for keyword in keywords if keyword not in ("dir", "file", "rule")} == set(code(row[1]))


def test_the_documented_types_have_their_attributes():
    documented = {code(name)[0]: code(attributes) for name, attributes in rows("docs/api.md", "type")}
    assert {*documented, "FixhuntError", "scan", "adopt", "check", "hunt"} == set(fixhunt.__all__)
    for name, attributes in documented.items():
        assert set(attributes) <= set(dir(getattr(fixhunt, name)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fixhunt.scan("/no/such"), "dir: '/no/such' is not a folder"),
        (lambda: fixhunt.scan(""), "dir: '' is not a folder"),
        (lambda: fixhunt.scan(None), "Invalid value for dir"),
        (lambda: fixhunt.scan(run=["pytest"]), "run: it is a list, not a string"),
        (lambda: fixhunt.scan(rules=[]), "names no rule"),
        (lambda: fixhunt.scan(budget=0), "budget: it is not a whole number from 1 up"),
        (lambda: fixhunt.scan(timeout=float("nan")), "timeout: it is not a number"),
        (lambda: fixhunt.scan(env={"TZ": "UTC"}), "give only the name"),
        (lambda: fixhunt.scan(no_net=True, host_net=True), "contradict"),
        (lambda: fixhunt.check("/no/such.py", rule="F401"), "not a file"),
        (lambda: fixhunt.check(__file__, rule="F401", tool="ruf"), "no tool named ruf"),
        (lambda: fixhunt.hunt(" "), "rule: it is empty"),
        (lambda: fixhunt.hunt("F401", n=101), "from 0 to 100"),
        (lambda: fixhunt.hunt("F401", tool="ruf"), "no tool named ruf"),
    ],
)
def test_what_cannot_be_decided_is_an_error_and_no_clean_result(call, cause):
    with pytest.raises(fixhunt.FixhuntError, match=cause):
        call()
