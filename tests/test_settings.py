from pathlib import Path

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.settings import load_settings


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("FIXHUNT_CONFIG", str(tmp_path / "my settings.toml"))
    return tmp_path / "my settings.toml"


def test_a_variable_wins_over_the_file_unless_it_is_empty(file, monkeypatch):
    file.write_text('public_url = "https://file.example/"\n[github]\napp_id = 1\n')
    monkeypatch.setenv("GITHUB_APP_ID", "2")
    monkeypatch.setenv("FIXHUNT_PUBLIC_URL", "")
    settings = load_settings()
    assert (settings.github.app_id, settings.public_url) == ("2", "https://file.example")


def test_a_file_saved_on_windows_reads_the_same(file):
    file.write_bytes('\ufefftools = "~/spécs"\r\n\r\n[github]\r\napp_id = 7\r\n'.encode())
    settings = load_settings()
    assert (settings.tools, settings.github.app_id) == ((Path.home() / "spécs").resolve(), "7")


def test_secrets_are_looked_up_and_never_shown(tmp_path, monkeypatch):
    (tmp_path / "key.pem").write_text("from-a-file\n")
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", f"file://{tmp_path}/key.pem")
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "env://ELSEWHERE")
    monkeypatch.setenv("ELSEWHERE", "from-a-variable")
    github = load_settings().github
    assert github.private_key.get_secret_value() == "from-a-file"
    assert github.webhook_secret.get_secret_value() == "from-a-variable"
    assert "from-a" not in repr(github)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        (
            "GITHUB_WEBHOOK_SECRET",
            "env://NEVER_SET",
            "GITHUB_WEBHOOK_SECRET: the variable NEVER_SET is not set",
        ),
        ("GITHUB_PRIVATE_KEY", "file:///no/such.pem", "GITHUB_PRIVATE_KEY: cannot read /no/such.pem"),
        ("GITHUB_API_URL", "example.com", "Bad setting GITHUB_API_URL"),
        ("FIXHUNT_CONFIG", "/no/such.toml", "/no/such.toml, which is not a file"),
    ],
)
def test_a_bad_variable_is_named(monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with pytest.raises(FixhuntError, match=cause):
        load_settings()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("home = \n", "Cannot read .*line 1"),
        ("hoem = 'x'", "hoem in .*my settings"),
        ("github = 3", "github in "),
    ],
)
def test_a_bad_file_is_named(file, text, cause):
    file.write_text(text)
    with pytest.raises(FixhuntError, match=cause):
        load_settings()


def test_only_the_service_reads_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "fixhunt.toml").write_text('public_url = "https://here.example"')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FIXHUNT_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    assert load_settings().public_url is None
    assert load_settings(working_directory=True).public_url == "https://here.example"
