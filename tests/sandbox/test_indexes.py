"""The user's package indexes go in, and their credentials do not."""

import tomllib
from pathlib import Path

import pytest

from fixhunt.sandbox.indexes import read_indexes
from fixhunt.sandbox.policy import Endpoint
from fixhunt.sandbox.variables import without_credentials

SETTINGS = {
    ".config/pip/pip.conf": """\
[global]
index_url = https://me:planted@Pip.example/simple  # password: planted
proxy = http://me:planted@proxy.example

[install]
extra-index-url =
    https://one.example:8443/simple
    http://planted@two.example/simple?token=planted
""",
    ".config/uv/uv.toml": """\
publish-url = "https://publish.example"

[[index]]
url = "https://me:planted@uv.example/simple"
default = true
""",
    ".npmrc": """\
; registry=https://old.example
registry = "https://npm.example/" ; token: planted
@scope:registry=https://scope.example/@scope/
//npm.example/:_authToken=planted
""",
}


@pytest.mark.parametrize(
    ("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "BOM and CRLF"]
)
def test_settings_are_rewritten_without_credentials(home, write, monkeypatch, start, newline):
    for name, text in SETTINGS.items():
        write(home / name, start + text.replace("\n", newline))
    monkeypatch.setenv("UV_INDEX", "corp=https://me:planted@env.example/simple")
    monkeypatch.setenv("UV_INDEX_CORP_PASSWORD", "planted")
    monkeypatch.setenv("npm_config__auth", "planted")
    indexes = read_indexes()
    assert "planted" not in repr(indexes)
    assert indexes.variables == {"UV_INDEX": "corp=https://env.example/simple"}
    assert {endpoint for endpoint in indexes.endpoints if endpoint.host.endswith(".example")} == {
        *(Endpoint(f"{name}.example", 443) for name in ("pip", "uv", "npm", "scope", "env")),
        Endpoint("one.example", 8443),
        Endpoint("two.example", 80),
    }
    uv = tomllib.loads(indexes.files[Path("/etc/uv/uv.toml")].decode())
    assert uv["index"] == [{"url": "https://uv.example/simple", "default": True}]
    assert b"@scope:registry = https://scope.example/@scope/\n" in indexes.files[Path("/etc/npmrc")]


def test_broken_settings_are_passed_over(home, write, monkeypatch):
    clean = read_indexes()
    for name in SETTINGS:
        write(home / name, "[[ not a setting")
    monkeypatch.setenv("PIP_INDEX_URL", "https://[broken")
    broken = read_indexes()
    assert (broken.files, broken.endpoints) == (clean.files, clean.endpoints)


@pytest.mark.parametrize(
    ("url", "clean"),
    [
        ("https://me:p@ss@host/simple", "https://host/simple"),
        ("https://me:p/s?s@host/simple", "https://host/simple"),
        ("https://host:8080/@scope/", "https://host:8080/@scope/"),
        ("http://[::1]:8080/@scope/", "http://[::1]:8080/@scope/"),
    ],
)
def test_credentials_are_dropped_from_a_url(url, clean):
    assert without_credentials(url) == clean
