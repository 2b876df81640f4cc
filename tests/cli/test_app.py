import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from fixhunt.cli.app import LazyCommand, main
from fixhunt.cli.scan import scan
from fixhunt.planning.options import ScanOptions, scan_options
from fixhunt.sandbox.command import Network
from tests.cli.driving import fixhunt


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments, extra=None):
        monkeypatch.setattr(sys, "argv", ["fixhunt", *arguments])
        with pytest.raises(SystemExit) as raised:
            main(extra or {})
        return raised.value.code or 0, *capsys.readouterr()

    return run


def options_for(*arguments):
    flags = scan.make_context("scan", list(arguments)).params
    for name in ["patch_file", "sarif_file", "evidence_folder", "exit_zero", "as_json"]:
        del flags[name]
    return scan_options(**flags)


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = fixhunt("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert all(
        f"\n  {name} " in done.stdout for name in ["scan", "apply", "tools", "catalog", "doctor", "serve"]
    )
    assert "click" in imported
    assert not imported & {"rich", "pydantic", "sqlalchemy", "flask", "httpx"}


@pytest.mark.parametrize("command", [[], ["scan"], ["tools"]])
def test_version(run, command):
    assert run(*command, "--version") == (0, f"fixhunt {version('fixhunt')}\n", "")


def test_flags_not_given_are_left_for_the_project_to_fill(tmp_path):
    assert options_for("--dir", str(tmp_path)) == ScanOptions(tmp_path)


def test_rules_as_people_type_them():
    options = options_for("--rules", " F401, UP006 ,,F401,", "--rules", "I001 E713", "--exclude", "")
    assert (options.rules, options.exclude) == (("F401", "UP006", "I001", "E713"), ())


def test_base_and_fresh_reach_the_engine():
    options = options_for("--base", "main", "--fresh")
    assert (options.base, options.fresh) == ("main", True)


def test_flags_that_change_their_name():
    assert options_for("--no-net").network is Network.OFF
    assert options_for("--host-net").network is Network.HOST
    assert options_for("--no-minimize").minimize is False


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scn"], "Did you mean 'scan'?"),
        (["scan", "--nonsense"], "--nonsense"),
        (["scan", "--dir", "/no/such"], "does not exist"),
        (["scan", "--no-net", "--host-net"], "contradict"),
        (["scan", "--rules", " , "], "names no rule"),
        (["scan", "--run", " "], "empty"),
        (["scan", "--budget", "0"], "--budget"),
        (["scan", "--timeout", "nan"], "not a number"),
        (["scan", "--timeout", "inf"], "--timeout"),
        (["scan", "--env", "TOKEN=hunter2"], "only the name"),
        (["apply", "--patch", "/no/such/safe.patch"], "/no/such is not a folder"),
        (["scan", "--sarif", "/no/such/out.sarif"], "/no/such is not a folder"),
        (["scan", "--sarif", ""], "names no file"),
        (["scan", "--sarif", "out", "--patch", "./out"], "the same file"),
        (["apply", "--base", "main"], "already applied"),
        (["scan", "--base", " "], "empty"),
        (["scan", "--base", "main", "--rules", "F401"], "leave out --rules"),
        (["scan", "--base", "main", "--exclude", "F401", "--limit", "1"], "--exclude and --limit"),
    ],
)
def test_bad_usage_is_one_json_object_and_exit_2(run, arguments, cause):
    status, out, err = run(*arguments, "--json")
    assert (status, json.loads(out)["schema"]) == (2, 1)
    assert cause in json.loads(out)["error"]
    assert "hunter2" not in out + err


def test_without_json_an_error_goes_to_stderr_alone(run):
    status, out, err = run("scan", "--limit", "many")
    assert (status, out) == (2, "")
    assert "fixhunt scan --help" in err


def test_a_crash_is_not_mistaken_for_a_finding(run):
    status, _, err = run("gone", extra={"gone": LazyCommand("no.such.module:command", "")})
    assert status == 2
    assert "fixhunt itself failed" in err


@pytest.mark.parametrize("arguments", [["tools"], ["tools", "--json"]])
def test_a_closed_pipe_changes_nothing(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["fixhunt", *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
