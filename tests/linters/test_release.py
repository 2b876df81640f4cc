import pytest

from fixhunt.errors import FixhuntError
from fixhunt.linters.release import choose_release, find_release
from fixhunt.linters.specs import load_specs
from fixhunt.project import Project
from fixhunt.settings import load_settings
from tests.projects import commit, scan_folder, write

HOOK = "repos:\r\n- repo: https://example.test/astral-sh/ruff-pre-commit\r\n  # pinned\r\n  rev: {}\r\n"
INSTALLED = {
    ".venv/bin/ruff": "",
    ".venv/lib/python3.11/site-packages/ruff-0.8.1.dist-info/METADATA": "Version: 0.8.1\n",
}


def release_in(folder):
    settings = load_settings()
    release = find_release(load_specs(settings)["ruff"], folder, settings)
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
    result = scan_folder(tmp_path, "python a.py")
    assert (result.tool.version, len(result.safe_sites)) == ("0.9.0", 1)
