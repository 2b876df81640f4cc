"""What differs between package registries: where a release is installed, pinned, and how to get one."""

import re
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fixhunt.linters.spec import Registry


@dataclass(frozen=True, slots=True)
class InstallLayout:
    """Where a registry's packages are installed and pinned. In each pattern, NAME stands for the package."""

    environments: tuple[str, ...]  # where a project installs its packages
    metadata: str  # a glob inside such a folder
    metadata_version: str
    programs: str  # the folder with its programs
    pins: dict[str, str]
    install: Callable[[str, str, Path], list[str]]  # runs none of the package's own code
    installed_programs: str
    latest: Callable[[str], list[str]]  # prints the latest stable version first
    borrowing: Callable[[str, str, str], str]  # a shell command, run with a release that is not installed

    def pin_patterns(self, package: str) -> dict[str, re.Pattern[str]]:
        return {
            file: re.compile(text.replace("NAME", re.escape(package))) for file, text in self.pins.items()
        }


NPM_INSTALL = (
    "npm",
    "install",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
)
_LOCKED = r'(?m)^name = "NAME"\nversion = "([^"]+)"'
_REQUIRED = r"""(?im)(?:^[ \t]*|["'])NAME\s*==\s*(\d[\w.]*\w)(?![\w.*])"""

LAYOUTS: dict[Registry, InstallLayout] = {
    "pypi": InstallLayout(
        environments=(".venv", "venv", ".env", "env"),
        metadata="lib/python*/site-packages/NAME-*.dist-info/METADATA",
        metadata_version=r"(?m)^Version: (\S+)",
        programs="bin",
        pins={
            **dict.fromkeys(["uv.lock", "poetry.lock", "pdm.lock", "pylock*.toml"], _LOCKED),
            "Pipfile.lock": r'"NAME": \{[^}]*"version": "==([^"]+)"',
            **dict.fromkeys(["*requirements*.txt", "requirements/*.txt", "pyproject.toml"], _REQUIRED),
        },
        install=lambda package, version, folder: [
            *(sys.executable, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
            *("--no-deps", "--only-binary=:all:", f"--target={folder}", f"{package}=={version}"),
        ],
        installed_programs="bin",
        latest=lambda package: [
            *(sys.executable, "-I", "-m", "pip", "index", "versions", "--disable-pip-version-check"),
            *("--only-binary=:all:", package),
        ],
        # After the variables that the command sets.
        borrowing=lambda package, version, command: re.sub(
            r"""^(?:\w+=(?:'[^']*'|\S*) )*""",
            lambda variables: f"{variables[0]}uv run --no-project --with {package}=={version} ",
            command,
        ),
    ),
    "npm": InstallLayout(
        environments=("node_modules",),
        metadata="NAME/package.json",
        metadata_version=r'"version":\s*"([^"]+)"',
        programs=".bin",
        pins={
            "package-lock.json": r'"node_modules/NAME": \{\s*"version": "([^"]+)"',
            "pnpm-lock.yaml": r"(?m)^  '?/?NAME@(\d[\w.-]*)",
            "yarn.lock": r'(?m)^"?NAME@.*\n\s+version:? "?([\w.-]+)',
            "package.json": r'"NAME":\s*"[~^]?(\d+\.\d+\.\d[\w.-]*)"',
        },
        install=lambda package, version, folder: [*NPM_INSTALL, f"--prefix={folder}", f"{package}@{version}"],
        installed_programs="node_modules/.bin",
        latest=lambda package: ["npm", "view", package, "version"],
        borrowing=lambda package, version, command: (
            f"npm exec --yes --package={package}@{version} -c {shlex.quote(command)}"
        ),
    ),
}


def with_dependencies(pip_install: list[str], python: str) -> list[str]:
    """pip decides a dependency's conditions by its own Python, so we name what older ones tend to need."""
    words = [word for word in pip_install if word != "--no-deps"]
    return [*words, f"--python-version={python}", "tomli", "typing_extensions"]
