import os
import shutil

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import choose_release
from fixhunt.linters.specs import load_specs
from fixhunt.project import Project
from fixhunt.settings import load_settings
from fixhunt.trial.opening import opened
from tests.linters.driving import linting
from tests.projects import commit, scan_by_tests, write

HOOK = "repos:\r\n- repo: https://example.test/astral-sh/ruff-pre-commit\r\n  # pinned\r\n  rev: {}\r\n"
INSTALLED = {
    ".venv/bin/ruff": "",
    ".venv/lib/python3.11/site-packages/ruff-0.8.1.dist-info/METADATA": "Version: 0.8.1\n",
}


def release_in(folder):
    settings = load_settings()
    release = choose_release(load_specs(settings)["ruff"], Project.at(folder), settings)
    return release.version, release.origin


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "uv.lock",
            '[[package]]\nname = "a-ruff"\nversion = "1"\n[[package]]\nname = "ruff"\nversion = "0.9.0"\n',
        ),
        ("poetry.lock", '[[package]]\r\nname = "ruff"\r\nversion = "0.9.0"\r\n'),
        ("requirements-dev.txt", "\ufeffRuff == 0.9.0  # lint\n"),
        ("pyproject.toml", '[dependency-groups]\ndev = ["pytest-ruff==1.0", "ruff==0.9.0"]\n'),
        (
            "pyproject.toml",
            '[tool.black]\nrequired-version = "24"\n[tool.ruff]\nrequired-version = "==0.9.0"\n',
        ),
        (".pre-commit-config.yaml", HOOK.format("v0.9.0")),
        (".pre-commit-config.yaml", HOOK.format("1a2b3c  # frozen: v0.9.0")),
    ],
)
def test_a_pin_is_found_from_a_subfolder(tmp_path, file, text):
    commit(write(tmp_path, {file: text.encode(), "sub/a.py": ""}))
    assert release_in(tmp_path / "sub") == ("0.9.0", f"pinned in {file}")


def test_the_installed_release_comes_before_a_pin(tmp_path):
    assert release_in(write(tmp_path, {**INSTALLED, "requirements.txt": "ruff==0.9.0"})) == (
        "0.8.1",
        "installed in .venv",
    )


def test_without_any_the_default_goes_into_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    assert release_in(tmp_path)[1] == "fixhunt's default"


def test_a_version_is_nothing_but_a_version(tmp_path):
    settings = load_settings()
    with pytest.raises(FixhuntError, match="is not a version"):
        choose_release(load_specs(settings)["ruff"], Project.at(tmp_path), settings, "1 @ file:///x")


def test_a_scan_uses_the_pinned_release(tmp_path):
    write(
        tmp_path,
        {
            "requirements-lint.txt": "ruff==0.9.0\n",
            "ruff.toml": 'required-version = ">=0.9,<0.10"',
            "a.py": "import os\n",
        },
    )
    result = scan_by_tests(tmp_path, "python a.py")
    assert (result.tool.version, len(result.safe_sites)) == ("0.9.0", 1)


def test_a_release_that_is_too_old_is_refused_if_asked_for_and_replaced_if_pinned(tmp_path):
    settings = load_settings()
    spec, project = (
        load_specs(settings)["ruff"],
        Project.at(write(tmp_path, {"requirements.txt": "ruff==0.0.280"})),
    )
    release = choose_release(spec, project, settings)
    assert release.version == "0.1.0"
    assert "0.0.280 (pinned in requirements.txt) is too old" in release.note
    with pytest.raises(FixhuntError, match="too old") as caught:
        choose_release(spec, project, settings, "0.0.280")
    assert caught.value.remedy == "Pass --tool-version 0.1.0."


def test_a_group_passes_over_removed_rules_and_keeps_deprecated_ones(tmp_path):
    files = {"a.py": "isinstance(1, (int, str))\n", "ruff.toml": "target-version = 'py311'"}
    options = {"tool_version": "0.12.0", "rules": "UP", "unsafe": True}
    result = scan_by_tests(write(tmp_path, files), "python a.py", **options)
    assert [row.rule for row in result.rules] == ["UP038"]
    # In preview mode, ruff refuses a deprecated rule's own code.
    result = scan_by_tests(write(tmp_path, {"ruff.toml": "preview = true"}), "python a.py", **options)
    assert result.problem is None


def test_rubocop_comes_from_the_bundle_that_holds_its_plugin(tmp_path):
    files = {
        "Gemfile": 'gem "rubocop"\ngem "house", path: "house"\n',
        "house/house.gemspec": 'Gem::Specification.new("house", "1") { |it| it.summary = it.author = "a" }',
        "house/lib/house.rb": "",
        ".rubocop.yml": "require: house\nAllCops: {DisabledByDefault: true}\nStyle/Not: {Enabled: true}\n",
        "a.rb": "p(1)\n",
    }
    result = scan_by_tests(write(tmp_path, files), "ruby a.rb")
    assert (result.problem, result.tool.origin) == (None, "in the project's bundle")


def test_a_catalog_is_remembered_until_its_program_is_replaced(tmp_path, monkeypatch):
    with linting("ruff@0.2.1", tmp_path / "project", {"a.py": ""}) as bench:
        old = bench.linter.release.program
    new, program = shutil.which("ruff"), tmp_path / "bin" / "ruff"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("FIXHUNT_CACHE", str(tmp_path / "cache"))
    settings = load_settings()
    spec = load_specs(settings)["ruff"]

    def has_a_new_rule_and_runs():
        linter = Linter(spec, choose_release(spec, Project.at(tmp_path / "project"), settings))
        with opened(None, settings) as workspace, workspace.copy({}) as copy:
            return "UP045" in {rule.id for rule in linter.catalog(copy)}, workspace.runs

    shutil.copy(old, program)
    assert [has_a_new_rule_and_runs(), has_a_new_rule_and_runs()] == [(False, 1), (False, 0)]
    shutil.copy(new, program)
    assert has_a_new_rule_and_runs() == (True, 1)
