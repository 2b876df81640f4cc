"""The allow-list of environment variables."""

import os
import re
from collections.abc import Sequence

from fixhunt.errors import FixhuntError

_ALLOWED = re.compile(
    r"LANG|LANGUAGE|LC_[A-Z]+|TZ|USER|LOGNAME|CC|CXX|PYTHONUTF8|PYTHONIOENCODING"
    r"|(PYENV|RBENV|NODENV|ASDF_\w+|MISE_\w+)_VERSION|RUSTUP_TOOLCHAIN"
)
PROXY_VARIABLES = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
NO_PROXY_VARIABLES = ("no_proxy", "NO_PROXY")


def inherited_variables() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if _ALLOWED.fullmatch(name)}
    return {"LANG": "C.UTF-8", "TERM": "dumb", **inherited}


def requested_variables(names: Sequence[str]) -> dict[str, str]:
    for name in names:
        if "=" in name:
            name = name.partition("=")[0]
            raise FixhuntError("--env takes a name, not a value.", f"Export {name}, and pass --env {name}.")
        if name not in os.environ:
            raise FixhuntError(f"--env {name}: that variable is not set.", "Export it, or leave it out.")
    return {name: os.environ[name] for name in names}


def host_proxy_variables() -> dict[str, str]:
    """The user's own proxy, for a command that shares the host's network."""
    names = (*PROXY_VARIABLES, *NO_PROXY_VARIABLES)
    return {name: re.sub(r"^(\w+://)?.*@", r"\1", os.environ[name]) for name in names if name in os.environ}


def without_credentials(text: str) -> str:
    """Drop the user, password and query from each URL in `text`."""
    login = r"[^/\s:\[]*:(?!\d+/)\S*@|[^/\s]*@"  # a password may be typed with a slash in it
    return re.sub(rf"(?<=://)(?:{login})?([^?\s]*)\S*", r"\1", text)
