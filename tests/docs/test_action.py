"""action.yml passes actionlint, does its scan step for real, and matches docs/ci.md."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from fixhunt.cli.action import base_of_event
from fixhunt.errors import FixhuntError
from tests.cli.driving import CHECK, make_shop
from tests.conftest import CHECKOUT
from tests.docs.reading import blocks, code, rows
from tests.standin.repository import Repository

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
ACTIONLINT = shutil.which("actionlint") or shutil.which(CHECKOUT / ".cache/actionlint/bin/actionlint")

pytestmark = pytest.mark.usefixtures("migrated")


@pytest.mark.skipif(
    not ACTIONLINT, reason="needs actionlint, or micromamba for script/bootstrap to install it"
)
def test_actionlint_passes_the_documented_workflows_and_the_steps(tmp_path):
    shutil.copy(CHECKOUT / "action.yml", tmp_path)
    (tmp_path / ".git").mkdir()
    (folder := tmp_path / ".github/workflows").mkdir(parents=True)
    workflows = [text.replace("OWNER/fixhunt@COMMIT", "./") for text in blocks("docs/ci.md", "yaml")]
    # actionlint doesn't look into a composite action's steps, so they also stand as a workflow's.
    job = {
        "runs-on": "ubuntu-24.04",
        "steps": STEPS,
        "outputs": {name: output["value"] for name, output in ACTION["outputs"].items()},
    }
    called = {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}
    workflows.append(yaml.safe_dump({"on": {"workflow_call": called}, "jobs": {"steps": job}}))
    for number, text in enumerate(workflows):
        (folder / f"{number}.yml").write_text(text)

    def complaints():
        ended = subprocess.run([ACTIONLINT], cwd=tmp_path, capture_output=True, text=True)
        return ended.returncode, ended.stdout + ended.stderr

    assert complaints() == (0, "")
    (folder / "1.yml").write_text(workflows[1].replace("mode:", "mood:"))
    assert 'input "mood" is not defined in action "fixhunt"' in complaints()[1]


def test_no_expression_is_pasted_into_a_script():
    assert [step["name"] for step in STEPS if "${{" in step["run"]] == []


@pytest.mark.parametrize("part", ["input", "output"])
def test_the_docs_list_what_the_action_has(part):
    assert {name for row in rows("docs/ci.md", part) for name in code(row[0])} == set(ACTION[f"{part}s"])


def scan_step(folder, inputs):
    """As the runner does it: the status, the log, the outputs and the summary."""
    [step] = [step for step in STEPS if step.get("id") == "scan"]
    values = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()} | inputs
    environ = os.environ | {
        "GITHUB_ACTION_PATH": str(CHECKOUT),
        "GITHUB_OUTPUT": str(folder / "outputs"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        "RUNNER_TEMP": str(folder),
        **{
            name: values[re.fullmatch(r"\${{ inputs\.(\S+) }}", text)[1]]
            for name, text in step["env"].items()
        },
    }
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    ended = subprocess.run(command, cwd=folder, env=environ, capture_output=True, text=True, timeout=120)
    outputs = dict(line.split("=", 1) for line in (folder / "outputs").read_text().splitlines())
    assert set(outputs) == set(ACTION["outputs"])
    token = ended.stdout.splitlines()[0].removeprefix("::stop-commands::")
    assert (ended.stdout.splitlines()[-1], ended.stderr) == (f"::{token}::", "")
    return ended.returncode, ended.stdout, outputs, (folder / "summary").read_text()


def test_the_scan_step_reports_a_finding_and_leaves_an_accepted_one_out_of_the_sarif(tmp_path):
    shop = make_shop(tmp_path / "my $(shop)")
    (shop / "shop.py").write_text("import this\n" + (shop / "shop.py").read_text())
    (shop / ".github").mkdir()
    (shop / ".github/fixhunt.yml").write_text("accept: [F401]\n")
    inputs = {"dir": shop.name, "tool": "ruff", "run": f"{CHECK}\n", "rules": "F401, F541\nRUF005"}

    status, log, outputs, summary = scan_step(tmp_path, inputs | {"unsafe": "True", "args": "--no-upstream"})

    assert (status, outputs["conclusion"], outputs["findings"]) == (1, "finding", "1")
    assert all("RUF005" in text and "kind: tuple" in text for text in (log, summary))
    assert "`/fixhunt" not in summary
    result = json.loads(Path(outputs["json-file"]).read_text())
    assert [finding["rule"] for finding in result["accepted"]] == ["F401"]
    assert Path(outputs["patch-file"]).read_text() == result["safe_patch"] != ""
    [run] = json.loads(Path(outputs["sarif-file"]).read_text())["runs"]
    assert [found["ruleId"] for found in run["results"]] == ["RUF005"]


def test_a_bad_input_fails_the_step_in_spite_of_exit_zero_and_is_not_expanded(tmp_path):
    status, _, outputs, summary = scan_step(
        tmp_path, {"exit-zero": "true", "args": '--limit "$(touch made)"'}
    )
    assert (status, outputs["conclusion"], outputs["sarif-file"]) == (2, "undecided", "")
    assert "touch made" in summary
    assert "/fixhunt" not in summary
    assert not (tmp_path / "made").exists()


def test_verify_tries_only_the_pull_requests_own_hunks_in_any_checkout(tmp_path, monkeypatch):
    hosted = Repository(tmp_path, "", 1, "shop", {"shop.py": "print(1)\n"})
    start, pull = hosted.tip("main"), hosted.open_pull_request({"shop.py": "print(2)\n"})
    later = hosted.commit({"other.py": "gained = True\n"})
    hosted.merge(pull)
    event = tmp_path / "event.json"
    event.write_text(json.dumps({"pull_request": {"base": {"sha": start}, "head": {"sha": pull.head_sha}}}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(event))

    def clone(branch, depth):
        folder = tmp_path / f"{branch}-{depth}"
        hosted.git("clone", f"--depth={depth}", f"--branch={branch}", hosted.folder.as_uri(), folder)
        return folder

    inputs = {"mode": "verify", "dir": clone("main", 2).name, "run": CHECK, "tests-only": "true"}
    status, _, outputs, _ = scan_step(tmp_path, inputs | {"args": "--no-upstream"})
    assert (status, outputs["findings"]) == (1, "1")
    assert json.loads(Path(outputs["json-file"]).read_text())["base"] == later
    assert base_of_event(os.environ, clone(pull.branch, 9)) == start
    with pytest.raises(FixhuntError, match="lacks"):
        base_of_event(os.environ, clone("main", 1))
    hosted.git("checkout", later)  # as under pull_request_target
    with pytest.raises(FixhuntError, match="lacks"):
        base_of_event(os.environ, hosted.folder)
    with pytest.raises(FixhuntError, match="not for a pull request"):
        base_of_event({}, hosted.folder)


def test_a_fixers_unproven_hunk_can_be_asked_for(tmp_path):
    shop = make_shop(tmp_path / "shop")
    (shop / "check.sh").write_text("echo  one\n")
    fixer = "echo 'echo one' > check.sh"
    inputs = {"dir": shop.name, "run": "sh check.sh", "fixer": fixer, "args": "--no-upstream"}
    status, _, outputs, _ = scan_step(tmp_path, inputs | {"include-unproven": "true"})
    assert (status, "+echo one" in Path(outputs["patch-file"]).read_text()) == (0, True)


def test_adopt_sorts_the_rules_and_can_write_its_patch(tmp_path):
    shop = make_shop(tmp_path / "shop")
    (shop / "ruff.toml").write_text('[lint]\nselect = ["E9"]\n')
    inputs = {"mode": "adopt", "dir": shop.name, "run": CHECK, "rules": "F541"}
    status, log, outputs, summary = scan_step(tmp_path, inputs | {"args": "--no-upstream --write"})
    result = json.loads(Path(outputs["json-file"]).read_text())
    assert (status, outputs["sarif-file"], result["rules"][0]["state"]) == (0, "", "fixable")
    assert Path(outputs["patch-file"]).read_text() == result["patch"]
    assert all("F541" in text for text in (log, summary, (shop / "ruff.toml").read_text()))
