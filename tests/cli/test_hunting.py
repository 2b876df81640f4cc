import json
import shutil
import signal
import subprocess

import pytest

from fixhunt.settings import load_settings
from fixhunt.store.bank_rows import found_here
from fixhunt.store.database import open_database
from fixhunt.store.shipped import FOLDER
from tests.cli.driving import fixhunt, fixhunt_json, in_process, in_process_json
from tests.hunting.specs import shallow_ruff_spec
from tests.projects import write

pytestmark = pytest.mark.usefixtures("migrated")

OLD = ["--tool", "ruff", "--tool-version", "0.9.0"]


def test_what_check_finds_goes_into_the_bank_once_and_risk_lists_it_where_it_is_enabled(tmp_path):
    write(tmp_path, {"a.py": "x = ''u'a'\n", "ruff.toml": 'lint.select = ["UP025", "W292"]\n'})
    status, risk = in_process_json("risk", *OLD, "--dir", tmp_path)
    assert (status, risk["rules"], "never have been swept" in risk["notes"][0]) == (0, [], True)
    for flags in ([], ["--publish"]):
        status, checked = in_process_json(
            "check", *OLD, "--rule", "UP025", "--file", tmp_path / "a.py", *flags
        )
        assert (status, checked["outcome"]) == (1, "fix-breaks-syntax")
        assert len(found_here(open_database(load_settings()), "ruff", with_private=False)) == len(flags)
    status, risk = in_process_json("risk", *OLD, "--dir", tmp_path)
    assert (status, [(rule["rule"], rule["findings"]) for rule in risk["rules"]]) == (1, [("UP025", 1)])
    assert "only what was found here" in risk["notes"][0]
    write(tmp_path, {"ruff.toml": 'lint.select = ["W292"]\n'})
    assert in_process("risk", *OLD, "--dir", tmp_path).returncode == 0


def test_risk_knows_the_shipped_findings_on_the_first_day(tmp_path):
    shipped = json.loads((FOLDER / "ruff.json").read_text())
    rules = sorted({finding["rule"] for finding in shipped["findings"]})[:3]
    write(tmp_path, {"a.py": "", "ruff.toml": f"lint.select = {rules}\npreview = true\n"})
    _, risk = fixhunt_json("risk", "--dir", tmp_path, "--tool-version", shipped["release"], "--no-sandbox")
    assert [rule["rule"] for rule in risk["rules"]] == rules


def test_a_hunt_writes_a_sheet_whose_program_is_the_findings(tmp_path):
    status, result = fixhunt_json("hunt", *OLD, "--rule", "UP025", "--no-upstream", "--evidence", tmp_path)
    finding = result["findings"][0]
    assert (status, finding["safe"], finding["grade"], finding["upstream"]) == (1, True, None, None)
    assert any(
        finding["program"] in sheet.read_text() and "ruff@0.9.0" in sheet.read_text()
        for sheet in tmp_path.iterdir()
    )


@pytest.fixture
def shallow(tmp_path):
    """Flags for a sweep of ruff with few mutants."""
    return ["--tool-file", shallow_ruff_spec(tmp_path), "--rounds", "1", "--no-upstream"]


def test_an_own_build_fails_only_on_what_is_new(tmp_path, shallow):
    build = shutil.copy(shutil.which("ruff"), tmp_path / "my ruff")
    sweep = ["sweep", *shallow, "--tool-path", build, "--rules", "FURB142"]
    status, result = in_process_json(*sweep, "--against", "0.17.8", "--fail-on-new")
    assert (status, {finding["standing"] for finding in result["findings"]}) == (0, {"still-there"})
    assert result["notes"] == ["New, compared with ruff 0.17.8: nothing."]
    newer = in_process(*sweep, "--against", "0.2.1", "--fail-on-new")
    assert (newer.returncode, "with ruff 0.2.1: FURB142." in newer.stdout) == (1, True)
    assert "new since 0.2.1" in " ".join(newer.stdout.split())
    assert found_here(open_database(load_settings()), "ruff") == []


def test_what_the_shipped_sweep_dismissed_is_not_new(shallow):
    """Sorting imports changes the order of their effects, as the rule intends."""
    assert "I001" in json.loads((FOLDER / "ruff.json").read_text())["dismissed"]
    status, result = in_process_json("sweep", *shallow, "--rules", "I001", "--fail-on-new")
    assert (status, {finding["rule"] for finding in result["findings"]}) == (0, {"I001"})


def test_a_program_that_prints_accents_runs_under_an_ascii_locale(tmp_path, shallow, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    write(tmp_path, {"a.py": 'def f():\n    """hi é."""\nprint(f.__doc__)\n'.encode()})
    _, result = fixhunt_json("sweep", *shallow, "--rules", "D403", "--examples", tmp_path)
    assert [finding["after"]["stdout"].strip() for finding in result["apart"]] == ["Hi é."]


def test_an_empty_rule_is_bad_usage():
    done = in_process("hunt", "--tool", "ruff", "--rule", " ")
    assert (done.returncode, "names no rule" in done.stderr) == (2, True)


def test_risk_says_which_fix_is_labelled_unsafe(tmp_path):
    write(tmp_path, {"a.py": "print(1)\n", "ruff.toml": 'lint.select = ["T201"]\n'})
    fixhunt("check", *OLD, "--rule", "T201", "--unsafe", "--file", tmp_path / "a.py")
    assert "labelled unsafe" in in_process("risk", *OLD, "--dir", tmp_path).stdout


def test_an_interrupted_sweep_goes_on_where_it_stopped(fixhunt_home, shallow):
    sweep = ["sweep", *shallow, "--rules", "FURB142,SIM300", "--jobs", "1"]
    with subprocess.Popen(["fixhunt", *sweep], stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("found"))
        first.send_signal(signal.SIGINT)
        assert "The same command goes on" in first.stderr.read()
    second = in_process(*sweep)
    assert (first.returncode, second.returncode) == (130, 1)
    assert "with 1 rule done" in second.stderr
    assert "FURB142" in second.stdout
    assert not list(fixhunt_home.glob("sweeps/*"))
