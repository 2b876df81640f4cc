"""Which package manager a project uses, and how to install with it."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from fixhunt.languages.javascript.manifest import Manifest
from fixhunt.project import Project

# Where set-up puts a manager that the machine lacks. Scripts call it by name, so it has to be on PATH.
OWN_FOLDER = ".cache/fixhunt-manager"

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_PNPM_BY_LOCK = {"5": "7", "6": "8"}
# Since release 2, Yarn ignores the usual variables, and the sandbox's proxy is the only way out.
_BERRY_PROXY = "YARN_HTTP_PROXY=$http_proxy YARN_HTTPS_PROXY=$https_proxy "
_QUIET = "--no-audit --no-fund"


@dataclass(frozen=True, slots=True)
class Manager:
    name: str
    version: str  # or just its first number
    folder: Path  # the top of the workspace
    locked: bool

    @classmethod
    def of(cls, project: Project, package: Path) -> "Manager":
        folders = project.folders[project.folders.index(package) :]
        folder = next((f for f in folders if _locks(project, f) or _is_workspace(project, f)), package)
        if not _is_workspace(project, folder):
            folder = package
        locks = _locks(project, folder)
        declared = Manifest.parse(project.text(folder / "package.json")).package_manager
        if pinned := re.match(r"(npm|pnpm|yarn)@(\d[\w.-]*)", declared):
            return cls(pinned[1], pinned[2], folder, pinned[1] in locks)
        name = next(iter(locks), "pnpm" if project.text(folder / "pnpm-workspace.yaml") else "npm")
        if name == "pnpm":
            written = re.search(r"lockfileVersion: '?(\d+)", locks.get(name, ""))
            return cls(name, _PNPM_BY_LOCK.get(written[1] if written else "", "10"), folder, bool(locks))
        berry = re.search(r"__metadata:\s+version: (\d+)", locks.get(name, ""))
        return cls(name, "1" if not berry else "3" if int(berry[1]) < 7 else "4", folder, bool(locks))

    @property
    def is_berry(self) -> bool:
        return self.name == "yarn" and not self.version.startswith(("0", "1"))

    @property
    def presence_check(self) -> str:
        return f"{self.name} --version | grep -q '^{self.version.partition('.')[0]}[.]'"

    @property
    def fetch(self) -> str:
        package = "@yarnpkg/cli-dist" if self.is_berry else self.name
        return f"npm install {_QUIET} --no-save --prefix {OWN_FOLDER} {package}@{self.version}"

    @property
    def test_workspaces(self) -> str:
        if self.is_berry:
            return "yarn workspaces foreach -A run test"
        # Yarn 1 would stop at the first package that has no tests, or a failing one.
        return "pnpm -r --no-bail test" if self.name == "pnpm" else "npm test --workspaces --if-present"

    def install(self, directory: Path) -> str:
        if self.name == "npm":
            command = f"npm {'ci' if self.locked else 'install --no-package-lock'} {_QUIET}"
        else:
            frozen = " --immutable" if self.is_berry else " --frozen-lockfile"
            command = f"{_BERRY_PROXY * self.is_berry}{self.name} install{frozen * self.locked}"
        return (
            f"cd {shlex.quote(os.path.relpath(self.folder, directory))} && " * (self.folder != directory)
            + command
        )


def _locks(project: Project, folder: Path) -> dict[str, str]:
    return {manager: text for name, manager in _LOCKS.items() if (text := project.text(folder / name))}


def _is_workspace(project: Project, folder: Path) -> bool:
    manifest = Manifest.parse(project.text(folder / "package.json"))
    return manifest.has_workspaces or bool(project.text(folder / "pnpm-workspace.yaml"))
