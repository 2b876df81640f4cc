"""Finds the folders and variables that make the user's commands work in a sandbox."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fixhunt.sandbox import pythons
from fixhunt.sandbox.command import Mount
from fixhunt.sandbox.view import SYSTEM, View, absolute, entries, listing, real, secrets_in, spellings

# Each manager's variable, its default folder in the home, and the parts to show ("" is all of it).
_MANAGERS = {
    "PYENV_ROOT": (".pyenv", ("",)),
    "RBENV_ROOT": (".rbenv", ("",)),
    "NODENV_ROOT": (".nodenv", ("",)),
    "NVM_DIR": (".nvm", ("",)),
    "ASDF_DATA_DIR": (".asdf", ("",)),
    "MISE_DATA_DIR": (".local/share/mise", ("",)),
    "VOLTA_HOME": (".volta", ("bin", "tools")),
    "RUSTUP_HOME": (".rustup", ("toolchains", "settings.toml")),
    "UV_PYTHON_INSTALL_DIR": (".local/share/uv/python", ("",)),
}
_ENVIRONMENT_STORES = {
    "POETRY_VIRTUALENVS_PATH": ".cache/pypoetry/virtualenvs",
    "WORKON_HOME": ".local/share/virtualenvs",
}
_ACTIVE = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "share", "Cellar", "opt")
_VERSION_FILES = (".python-version", ".tool-versions", ".nvmrc", ".node-version", ".ruby-version")


@dataclass(frozen=True, slots=True)
class Toolchain:
    home: Path
    mounts: Sequence[Mount]
    concealed: Sequence[Path]  # covered up wherever a mount would show them
    variables: Mapping[str, str]
    environments: Sequence[Path]
    python: Path  # an interpreter that runs inside


def find_toolchain(
    project: Path | None, hidden: Sequence[Path], extras: Sequence[Path], *, service: bool
) -> Toolchain:
    home = absolute(os.path.expanduser("~"))
    if home == Path("/"):
        home = Path("/home/fixhunt")
    forbidden = [*hidden, *([project] if project else [])]
    search = _Search(home, project, View(home, forbidden))
    search.add_managers()
    search.add_path()
    # fixhunt may itself be installed in the project or in a hidden folder.
    candidates = [
        real(path) for path in (sys.executable, f"{sys.base_prefix}/bin/python3", "/usr/bin/python3")
    ]
    python = next(filter(search.view.admits, candidates), candidates[0])
    search.add_program(python)
    if not service:
        search.add_users_packages()
    for extra in extras:
        search.view.show(extra, named=True)
    mounts = search.view.mounts()
    prefixes = map(Path, ("/usr", "/usr/local", os.environ.get("CARGO_HOME") or home / ".cargo"))
    folders = {*prefixes, *search.environments, *(mount.source for mount in mounts)}
    secrets = {real(secret) for folder in folders for secret in secrets_in(folder)}
    secrets -= set(map(real, (*extras, *search.environments)))  # a virtualenv may be called .env
    concealed = sorted({real(home), *map(real, forbidden), *secrets})
    environments = [path for path in dict.fromkeys(search.environments) if search.view.admits(path)]
    return Toolchain(home, mounts, concealed, search.variables, environments, python)


class _Search:
    def __init__(self, home: Path, project: Path | None, view: View) -> None:
        self.home, self.project, self.view = home, project, view
        self.variables = {"HOME": str(home)}
        self.environments: list[Path] = []
        self._seen: set[Path] = set()

    def add_managers(self) -> None:
        for variable, (default, parts) in _MANAGERS.items():
            root = absolute(os.environ.get(variable) or self.home / default)
            if os.path.isdir(root):
                self.variables[variable] = str(root)
                for part in parts:
                    self.view.show(root / part, named=True)
        for variable in ("JAVA_HOME", "GOROOT", "ASDF_DIR"):
            for folder in self._pass(variable):
                self.view.show(folder)
        for folder in (self.home, *(absolute(self.project).parents if self.project else ())):
            for name in _VERSION_FILES:
                self.view.show(folder / name)

    def add_path(self) -> None:
        folders = self._pass("PATH", os.defpath)
        user_bin = self.home / ".local/bin"
        for folder in folders:
            self._add_programs_in(folder)
        active = [folder.parent for folder in folders if pythons.is_environment(folder.parent)]
        self.environments += map(real, active[:1])
        if user_bin in folders:
            self.environments.append(user_bin)
        else:
            # What set-up installs comes before the system's programs, and after an active environment's.
            path = self.variables["PATH"].split(os.pathsep)
            path.insert(path.index(str(active[0] / "bin")) + 1 if active else 0, str(user_bin))
            self.variables["PATH"] = os.pathsep.join(path)

    def add_users_packages(self) -> None:
        active = [folder for variable in _ACTIVE for folder in self._pass(variable)]
        for variable, default in _ENVIRONMENT_STORES.items():
            self._pass(variable)
            store = absolute(os.environ.get(variable) or self.home / default)
            own = [e for e in entries(store) if pythons.belongs_to(e, self.project)] if self.project else []
            if own:
                active += own
                self.view.show(store / "envs.toml")
        for environment in filter(pythons.is_environment, active):
            self._add_environment(environment)
            self.environments.append(real(environment))
        versions = entries(Path(self.variables.get("PYENV_ROOT", self.home / ".pyenv"), "versions"))
        for prefix in dict.fromkeys(
            (*self.environments, *versions, self.home / ".local", Path("/usr/local"))
        ):
            for source in filter(pythons.holds_modules, pythons.editable_sources(prefix)):
                self.view.show(source)
        if self.project:
            self._add_environments_inside(self.project)
        user_sites = pythons.site_folders(self.home / ".local")
        self.environments += user_sites
        searched = (self._pass(variable) for variable in ("PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH"))
        for folder in (*user_sites, *(folder for folders in searched for folder in folders)):
            self.view.show(folder)

    def _add_environments_inside(self, project: Path) -> None:
        """A stranger may have made them, so one that is not active gets nothing from outside but a Python."""
        for environment in pythons.environments_in(project):
            is_elsewhere = not real(environment).is_relative_to(real(project))
            if real(environment) in self.environments or (
                is_elsewhere and not pythons.serves(environment, project)
            ):
                continue
            self.view.show(environment)
            self.environments.append(real(environment))
            for spelling in (
                each for path in pythons.base_interpreters(environment) for each in spellings(path)
            ):
                if pythons.is_installed(spelling) and not any(map(spelling.is_relative_to, SYSTEM)):
                    self.view.show(spelling.parent)
                    self.view.show(spelling.parent.parent / "lib")
                    self.view.show(spelling.parent.parent / "include")

    def add_program(self, program: Path) -> None:
        if os.path.isfile(program) and os.access(program, os.X_OK):
            for spelling in spellings(program):
                if not any(map(spelling.is_relative_to, SYSTEM)):
                    self.view.show(spelling.parent if spelling.parent.name == "bin" else spelling)
                    self._add_installation(spelling.parent)

    def _add_programs_in(self, folder: Path) -> None:
        self.view.show(folder)
        self._add_installation(folder)
        if self.view.admits(folder) and real(folder) not in self._seen:
            self._seen.add(real(folder))
            for program in listing(folder):
                if program.is_symlink() and not os.path.realpath(program).startswith("/usr/"):
                    self.add_program(Path(program))

    def _add_installation(self, folder: Path) -> None:
        """Show what the programs in `folder` load from around it."""
        prefix = folder.parent
        if "node_modules" in folder.parts:
            self.view.show(Path(*folder.parts[: folder.parts.index("node_modules") + 1]))
        elif pythons.is_environment(prefix):
            self._add_environment(prefix)
        elif folder.is_relative_to("/opt") and len(folder.parts) > 2:
            self.view.show(Path(*folder.parts[:3]))
        elif folder.name == "bin" and prefix == self.home / ".local":
            self.view.show(prefix / "lib/node_modules")
        elif folder.name == "bin" and prefix not in (self.home, Path("/")):
            for name in _BESIDE_BIN:
                self.view.show(prefix / name)

    def _add_environment(self, environment: Path) -> None:
        if environment not in self._seen:
            self._seen.add(environment)
            self.view.show(environment)
            for interpreter in pythons.base_interpreters(environment):
                self.add_program(interpreter)

    def _pass(self, variable: str, default: str = "") -> list[Path]:
        """Pass on a variable that lists folders, and return the absolute ones."""
        value = os.environ.get(variable, default)
        if not value:
            return []
        folders = list(dict.fromkeys(self._spelled_for_copy(value.split(os.pathsep))))
        self.variables[variable] = os.pathsep.join(folders)
        return [Path(folder) for folder in folders if os.path.isabs(folder)]

    def _spelled_for_copy(self, folders: Iterable[str]) -> Iterable[str]:
        """The copy is only at the project's own path, and not behind a link to it."""
        for folder in map(os.path.expanduser, folders):
            if not os.path.isabs(folder):
                yield folder
            elif self.project and real(folder).is_relative_to(real(self.project)):
                yield str(absolute(self.project) / real(folder).relative_to(real(self.project)))
            else:
                yield str(absolute(folder))
