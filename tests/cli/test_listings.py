import os
import sys
from importlib.metadata import version
from pathlib import Path

from tests.cli.driving import fixhunt, fixhunt_json, in_process_json


def checks(document):
    return {check["name"]: check for check in document["checks"]}


def test_tools_names_the_release_that_the_project_pins(tmp_path):
    (tmp_path / "uv.lock").write_text('[[package]]\nname = "ruff"\nversion = "0.4.1"\n')
    status, document = in_process_json("tools", cwd=tmp_path)
    [ruff] = [tool for tool in document["tools"] if tool["id"] == "ruff"]
    assert (status, ruff["version"], ruff["origin"]) == (0, "0.4.1", "pinned in uv.lock")


def test_tools_works_in_the_home_folder(tmp_path):
    done = fixhunt("tools", cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})
    assert done.returncode == 0
    assert "ruff" in done.stdout


def test_catalog_lists_the_real_rules(tmp_path):
    status, document = fixhunt_json("catalog", "--tool", "ruff", cwd=tmp_path)
    fixes = {rule["rule"]: rule["fix"] for rule in document["rules"]}
    assert (status, document["tool"]) == (0, {"id": "ruff", "version": version("ruff")})
    assert (fixes["F401"], fixes["E501"]) == ("sometimes", "none")


def test_doctor_is_content_without_the_app_and_shows_no_secret(tmp_path):
    environ = os.environ | {"GITHUB_WEBHOOK_SECRET": "hunter2"}
    done = fixhunt("doctor", cwd=tmp_path, env=environ)
    assert done.returncode == 0
    assert "Not set: GITHUB_APP_ID, GITHUB_PRIVATE_KEY." in done.stdout
    assert "hunter2" not in done.stdout


def test_doctor_gives_a_remedy_for_each_thing_that_is_wrong(tmp_path):
    (tmp_path / "file").touch()
    environ = os.environ | {
        "PATH": str(Path(sys.executable).parent),
        "FIXHUNT_HOME": str(tmp_path / "file/home"),
    }
    status, document = fixhunt_json("doctor", cwd=tmp_path, env=environ)
    assert status == 2
    assert "git" in document["error"]
    assert "apt-get install git" in checks(document)["git"]["remedy"]
    assert "FIXHUNT_HOME" in checks(document)["database"]["remedy"]
    assert checks(document)["redis-server"]["state"] == "missing"
