"""Reads the package indexes and certificates that the user's pip, uv and npm use, without credentials."""

import configparser
import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from fixhunt.sandbox.policy import Endpoint, endpoint_of
from fixhunt.sandbox.variables import without_credentials
from fixhunt.sandbox.view import read_text

_PIP = re.compile(
    r"(extra-)?index-url|no-index|find-links|trusted-host|cert|(default-)?timeout|retries"
    r"|disable-pip-version-check"
)
_UV = re.compile(
    r"(default-)?index|(extra-)?index-url|no-index|find-links|index-strategy|(allow-)?insecure-host"
    r"|native-tls|system-certs|http-timeout"
)
_NPM = re.compile(r"(@[\w.-]+:)?registry|cafile|strict-ssl")
_OTHER_VARIABLES = re.compile(
    r"SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|NIX_SSL_CERT_FILE"
    r"|COREPACK_NPM_REGISTRY"
)
# The clients' built-in indexes, which a company's name server may point at a mirror of its own.
_BUILT_IN = ("pypi.org", "files.pythonhosted.org", "registry.npmjs.org")


@dataclass(frozen=True, slots=True)
class Indexes:
    variables: Mapping[str, str]
    files: Mapping[Path, bytes]  # system-wide settings inside, which a project's own still override
    file_variables: Mapping[str, str]  # where the clients find `files`
    endpoints: frozenset[Endpoint]
    paths: Sequence[Path]  # certificates and folders of packages


def read_indexes() -> Indexes:
    variables = {name: without_credentials(value) for name, value in os.environ.items() if _is_setting(name)}
    config = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
    texts = {
        Path("/etc/pip.conf"): "[global]\n" + _lines(_pip_settings(config)),
        Path("/etc/uv/uv.toml"): _lines(_uv_settings(config)),
        Path("/etc/npmrc"): _lines(_npm_settings()),
    }
    words = re.split(r"""[\s"=,]+""", " ".join((*variables.values(), *texts.values())))
    endpoints = {Endpoint(host, 443) for host in _BUILT_IN}
    for url in (word for word in words if word.startswith(("http://", "https://"))):
        with suppress(ValueError):
            endpoints.add(endpoint_of(url))
    # A whole value may be one path with spaces in it.
    whole = re.findall(r'(?:= |")(/[^"\n]*)', "".join(texts.values()))
    names = [unquote(w.removeprefix("file://")) for w in (*words, *variables.values(), *whole)]
    paths = [Path(name) for name in dict.fromkeys(names) if name.startswith("/") and os.path.exists(name)]
    files = {path: os.fsencode(text) for path, text in texts.items()}
    return Indexes(variables, files, {"NPM_CONFIG_GLOBALCONFIG": "/etc/npmrc"}, frozenset(endpoints), paths)


def _is_setting(variable: str) -> bool:
    name = variable.lower().replace("_", "-")
    clients = (("pip-", _PIP), ("uv-", _UV), ("npm-config-", _NPM))
    return bool(_OTHER_VARIABLES.fullmatch(variable)) or any(
        name.startswith(prefix) and keys.fullmatch(name.removeprefix(prefix)) for prefix, keys in clients
    )


def _lines(settings: Iterator[tuple[str, str]]) -> str:
    """A later setting overrides an earlier one."""
    return "".join(f"{key} = {value}\n" for key, value in dict(settings).items())


def _pip_settings(config: Path) -> Iterator[tuple[str, str]]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    system = ("/etc/xdg/pip/pip.conf", "/etc/pip.conf")
    user = () if os.path.exists(chosen) else ("~/.pip/pip.conf", config / "pip/pip.conf")
    site = [Path(prefix, "pip.conf") for prefix in [os.environ.get("VIRTUAL_ENV")] if prefix]
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#", ";"))
    for file in (*system, *user, *site, chosen) if chosen != os.devnull else ():
        with suppress(configparser.Error):  # pip says what is wrong with it
            parser.read_string(read_text(Path(os.path.expanduser(file))))
    for section in filter(parser.has_section, ("global", "install")):
        for key, value in parser.items(section):
            name = key.replace("_", "-")
            if _PIP.fullmatch(name):
                yield name, without_credentials(" ".join(value.split()))


def _uv_settings(config: Path) -> Iterator[tuple[str, str]]:
    chosen = os.environ.get("UV_CONFIG_FILE")
    for file in [Path(chosen)] if chosen else [Path("/etc/uv/uv.toml"), config / "uv/uv.toml"]:
        with suppress(ValueError):
            settings = tomllib.loads(read_text(file))
            yield from ((key, _toml(value)) for key, value in settings.items() if _UV.fullmatch(key))
            pip = settings.get("pip")
            if isinstance(pip, dict):
                yield "pip", _toml({key: value for key, value in pip.items() if _UV.fullmatch(key)})


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    plain = without_credentials(value) if isinstance(value, str) else value
    return json.dumps(plain, ensure_ascii=False, default=str)


def _npm_settings() -> Iterator[tuple[str, str]]:
    chosen = {name.lower(): value for name, value in os.environ.items()}
    system = (
        "/etc/npmrc",
        "/usr/etc/npmrc",
        "/usr/local/etc/npmrc",
        chosen.get("npm_config_globalconfig", ""),
    )
    for file in (*system, chosen.get("npm_config_userconfig", "~/.npmrc")):
        for line in read_text(Path(os.path.expanduser(file))).splitlines():
            key, _, value = (part.strip() for part in re.split(r"\s[#;]", line)[0].partition("="))
            if _NPM.fullmatch(key):
                yield key, without_credentials(value.strip("\"'"))
