"""Packages from npm that hunts and checks need beside the linter: its plug-ins, a parser, a compiler."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fixhunt.domain.result import OWN_BUILD
from fixhunt.errors import FixhuntError
from fixhunt.linters.registries import NPM_INSTALL
from fixhunt.linters.release import Release, install_into
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.template import expand
from fixhunt.settings import Settings

# A name in the registry, and never a path, a URL or an option.
_PLUGIN = re.compile(
    r"(?P<name>@?[a-z0-9][\w.-]*|@[a-z0-9][\w.-]*/[a-z0-9][\w.-]*)(?P<version>@\d[\w.+-]*)?", re.ASCII
)
# Without it, npm refuses a plug-in that has yet to declare its support for the linter's release.
_DESPITE_PEERS = "--force"


@dataclass(frozen=True, slots=True)
class Extras:
    folder: Path
    plugins: tuple[str, ...] = ()  # the packages in it that the linter is to load


def install_extras(
    spec: ToolSpec, release: Release, plugins: Sequence[str], settings: Settings
) -> Extras | None:
    """Install the spec's further packages, and the plug-ins that the user named."""
    wanted = dict(_plugin_package(spec, name) for name in plugins)
    # The registry may not have the version of somebody's own build.
    version = spec.release.default if release.origin == OWN_BUILD else release.version
    variables = {"version": version, "plugins": list(wanted)}
    packages = [*expand(spec.extras.packages if spec.extras else (), variables), *wanted.values()]
    return Extras(install_packages(packages, settings), tuple(wanted)) if packages else None


def _plugin_package(spec: ToolSpec, plugin: str) -> tuple[str, str]:
    """The package's name, and that with the version that was asked for."""
    if not (spec.extras and spec.extras.plugins):
        raise FixhuntError(f"fixhunt cannot load plug-ins into {spec.id}.", "Leave out --plugin.")
    parts = _PLUGIN.fullmatch(plugin)
    for pattern, package in spec.extras.plugins.items():
        match = parts and pattern.fullmatch(parts["name"])
        if parts and match:
            name = match.expand(package)
            return name, name + (parts["version"] or "")
    raise FixhuntError(f"{plugin} is not the name of a plug-in.", "Write it as PACKAGE or PACKAGE@X.Y.Z.")


def install_packages(packages: Sequence[str], settings: Settings) -> Path:
    """The folder in the cache that holds these packages. None of their own code is run."""
    folder = (
        settings.cache / "linters" / "extras" / sha256(" ".join(sorted(packages)).encode()).hexdigest()[:16]
    )
    if not folder.is_dir():
        install_into(
            folder,
            lambda scratch: [*NPM_INSTALL, _DESPITE_PEERS, f"--prefix={scratch}", *packages],
            f"Could not install {', '.join(packages)}.",
            "Check that each exists and that the package index can be reached.",
        )
    return folder


def install_command(packages: Sequence[str]) -> str:
    """How a person installs them into the current folder. A package.json would change what linters do."""
    return shlex.join(["npm", "install", "--no-save", _DESPITE_PEERS, "--prefix=.", *packages])
