"""Which package manager a project uses, and how to install with it."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.project import Project

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_PNPM_BY_LOCK = {"5": "7", "6": "8"}
# Since release 2, Yarn ignores the usual variables, and the sandbox's proxy is the only way out.
_BERRY_PROXY = "YARN_HTTP_PROXY=$http_proxy YARN_HTTPS_PROXY=$https_proxy "
QUIET = "--no-audit --no-fund"
# Each manager's flags for a strict install with a lock file, for any strict one, and for a lenient one.
_FLAGS = {
    "npm": ("", "--engine-strict", "--force"),
    "pnpm": (
        "--frozen-lockfile",
        "--config.engine-strict=true",
        "--no-frozen-lockfile --config.strict-peer-dependencies=false",
    ),
    "yarn": ("--frozen-lockfile", "", "--ignore-engines"),
    "berry": ("--immutable", "", "--no-immutable"),
    "bun": ("--frozen-lockfile", "", "--no-save"),
}
_MAX_MEMBERS = 200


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
        declared = PackageJson.parse(project.text(folder / "package.json")).package_manager
        if pinned := re.match(r"(npm|pnpm|yarn|bun)@(\d[\w.-]*)", declared):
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
    def package(self) -> str:
        return f"{'@yarnpkg/cli-dist' if self.is_berry else self.name}@{self.version}"

    def run_script(self, name: str) -> str:
        # `bun test` is Bun's own runner, and not the script.
        is_short = name == "test" and self.name != "bun"
        return f"{self.name} {'test' if is_short else f'run {shlex.quote(name)}'}"

    def execute(self, command: str) -> str:
        """Runs a shell command with the packages' programs on PATH."""
        launcher = (
            "yarn exec" if self.is_berry else "pnpm exec sh -c" if self.name == "pnpm" else "npm exec -c"
        )
        return f"{launcher} {shlex.quote(command)}"

    def in_workspaces(self, script: str) -> str:
        if self.is_berry:
            return f"yarn workspaces foreach -A{'t' * (script != 'test')} run {script}"
        if self.name == "pnpm":
            return f"pnpm -r --no-bail {script}"
        # Yarn 1 would stop at the first package that has no tests, or a failing one.
        return f"npm {'run ' * (script != 'test')}{script} --workspaces --if-present"

    def install(self, directory: Path, *, strict: bool, scripts: bool) -> str:
        """`strict` holds to the lock file, and fails if a package wants other peers or another Node.js."""
        frozen, checked, lenient = _FLAGS["berry" if self.is_berry else self.name]
        words = [f"{_BERRY_PROXY * self.is_berry}{self.name} install"]
        if self.name == "npm":
            locked = "npm ci" if strict else "npm install --no-save"
            words = [locked if self.locked else "npm install --no-package-lock", QUIET]
        words += [frozen * self.locked, checked] if strict else [lenient]
        if not scripts:
            words.append("--mode=skip-build" if self.is_berry else "--ignore-scripts")
        way_up = f"cd {shlex.quote(os.path.relpath(self.folder, directory))} && "
        return way_up * (self.folder != directory) + " ".join(filter(None, words))


def members(project: Project, folder: Path) -> list[Path]:
    """The folders of the workspace whose top is `folder`."""
    listed = re.search(r"(?m)^packages:(.*(?:\n[ #-].*|\n$)*)", project.text(folder / "pnpm-workspace.yaml"))
    in_yaml = re.findall(r"[!\w.*@][\w.*@/-]*", re.sub("#.*", "", listed[1])) if listed else []
    top = Project(project.root, folder)
    found: dict[Path, None] = {}
    for glob in [*PackageJson.parse(project.text(folder / "package.json")).workspaces, *in_yaml][
        :_MAX_MEMBERS
    ]:
        # `**` would walk through node_modules.
        pattern = re.sub(r"\*+", "*", glob).strip("/")
        if pattern and ".." not in pattern:
            found |= dict.fromkeys(file.parent for file in top.glob(f"{pattern}/package.json"))
    return [member for member in found if member != folder][:_MAX_MEMBERS]


def _locks(project: Project, folder: Path) -> dict[str, str]:
    texts = [(manager, project.text(folder / name)) for name, manager in _LOCKS.items()]
    return {manager: text for manager, text in texts if text}


def _is_workspace(project: Project, folder: Path) -> bool:
    manifest = PackageJson.parse(project.text(folder / "package.json"))
    return bool(manifest.workspaces or project.text(folder / "pnpm-workspace.yaml"))
