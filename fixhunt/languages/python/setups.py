"""The commands that give a Python project a virtual environment with what its tests need."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from fixhunt.languages.python.manifest import PythonManifest, lines_of, name_of, read_toml
from fixhunt.languages.python.needs import Needs, without_tools
from fixhunt.project import table

_INSTALL = "uv pip install --python .venv"
_FIND = "uv python find --no-project --no-config --no-python-downloads"
_ACTIVATE = ". .venv/bin/activate"
# The user's own folder of uv's Pythons is read-only in the sandbox.
_DOWNLOADING = "UV_PYTHON_INSTALL_DIR=~/.local/share/fixhunt-pythons "
# A version that is taken from git can't be told in an archive, and is too low in a clone without tags.
_ANY_VERSION = (
    "SETUPTOOLS_SCM_PRETEND_VERSION=999 PDM_BUILD_SCM_VERSION=999 POETRY_DYNAMIC_VERSIONING_BYPASS=999"
)
# Poetry and PDM take longer to install than most projects do, so their locks are read as constraints.
# A package that is locked twice, for different Pythons, stays free.
_PINS = (
    """awk -F'"' '/^name =/{n=$2} /^version =/{v[n]=$2; c[n]++} """
    """END{for(n in v) if(c[n]==1) print n"=="v[n]}'"""
)
_OWN_PROJECT = re.compile(r"(?m)^(?:-e +)?\.(?:\[([\w, .-]+)\])?$")
_MAX_WRITTEN_OUT = 40
_WITHOUT_COMPILING = {"psycopg2": "psycopg2-binary"}


@dataclass(frozen=True, slots=True)
class Setup:
    command: str | None
    programs: str | None = ".venv/bin"
    python: str = "python"

    def adding(self, packages: Sequence[str]) -> "Setup":
        if not packages:
            return self
        environment = shlex.quote(os.path.dirname(self.programs or ""))
        return self.then(f"uv pip install --python {environment} {shlex.join(packages)}")

    def then(self, command: str) -> "Setup":
        return Setup(f"{self.command} && {command}", self.programs)


@dataclass(frozen=True, slots=True)
class Interpreter:
    request: str = ""  # as uv takes it; empty for the default one
    is_here: bool = True

    def choosing(self, command: str) -> str:
        """Makes a command of uv's use this Python."""
        option = f" --python {shlex.quote(self.request)}" * bool(self.request)
        return _DOWNLOADING * (not self.is_here) + command + option


def interpreter_for(manifest: PythonManifest, succeeds: Callable[[str], bool]) -> Interpreter:
    """The pinned release if it is here, else any that the project accepts, else one for uv to download."""
    project = manifest.project
    pins = [project.text(file) for file in project.glob(".python-version", upwards=True)]
    pins += [str(table(read_toml(project, "Pipfile"), "requires").get("python_version", ""))]
    pinned = re.findall(r"(?m)^(?:cpython[-@])?(3\.\d+)", "\n".join(pins))[:1]
    requests = [*pinned, *filter(None, [manifest.python])]
    for request in requests:
        if succeeds(f"{_FIND} {shlex.quote(request)}"):
            return Interpreter(request)
    return Interpreter(requests[0], is_here=False) if requests else Interpreter()


def other_interpreter(manifest: PythonManifest, succeeds: Callable[[str], bool]) -> Interpreter | None:
    """The newest release that the project says it was tested with, of those that are here."""
    project = manifest.project
    patterns = (".github/workflows/*.y*ml", ".travis.yml", "pyproject.toml", "setup.*", "runtime.txt")
    text = "\n".join(project.text(file) for pattern in patterns for file in project.glob(pattern))
    places = re.findall(r"(?i)Python :: 3\.\d+|python(?:-version)?[:-].*(?:\n\s*- .*)*", text)
    minors = {int(minor) for minor in re.findall(r"(?<![\d.])3\.(\d\d?)\b", " ".join(places))}
    for minor in sorted((minor for minor in minors if minor >= 8), reverse=True):
        accepted = SpecifierSet(manifest.python).contains(f"3.{minor}.99")
        if accepted and succeeds(f"{_FIND} 3.{minor}"):
            return Interpreter(f"3.{minor}")
    return None


def from_lock_file(
    manifest: PythonManifest, needs: Needs, interpreter: Interpreter, run: str
) -> Setup | None:
    """The locked releases. `run` is the user's own command."""
    project = manifest.project
    lock = project.find("uv.lock", "poetry.lock", upwards=True) or project.find("pdm.lock", "Pipfile.lock")
    if not lock:
        return None
    extras = [extra for extra in needs.extras if extra in manifest.extras]
    if lock.name == "uv.lock":
        options = [f"--extra {shlex.quote(extra)}" for extra in extras]
        standard = table(manifest.pyproject, "dependency-groups")
        options += [f"--group {shlex.quote(group)}" for group in needs.groups if group in standard]
        options += ["--all-packages"] * ("workspace" in table(manifest.pyproject, "tool", "uv"))
        programs = os.path.relpath(lock.parent / ".venv/bin", project.directory)
        setup = Setup(interpreter.choosing(" ".join(["uv sync --frozen", *options])), programs)
    elif lock.name == "Pipfile.lock":
        pinned = replace(needs, packages=[*needs.packages, *without_tools(manifest.locked_by_pipenv)])
        return as_declared(manifest, pinned, interpreter, run)
    elif "[package.source]" in project.text(lock):  # a path, a repository or an index that Poetry knows
        groups = [group for group in needs.groups if group != "dev"]
        options = [f" --with {shlex.quote(group)}" for group in groups]
        install = "uv tool run poetry install --compile --all-extras" + "".join(options)
        setup = Setup(_new_environment(interpreter)).then(_ACTIVATE).then(install)
    else:
        pins = f"{_PINS} {shlex.quote(os.path.relpath(lock, project.directory))} > .venv/locked.txt"
        arguments = [*_arguments(manifest, needs), "-c", ".venv/locked.txt"]
        return _with_tool(Setup(_new_environment(interpreter)).then(pins).adding(arguments), run)
    locked = set(map(name_of, Needs([], [], extras, needs.groups).listed(manifest)))
    return _with_tool(setup.adding([line for line in needs.packages if name_of(line) not in locked]), run)


def as_declared(manifest: PythonManifest, needs: Needs, interpreter: Interpreter, run: str) -> Setup:
    """Everything in one go, at the newest releases that fit together."""
    return _with_tool(Setup(_new_environment(interpreter)).adding(_arguments(manifest, needs)), run)


def _arguments(manifest: PythonManifest, needs: Needs) -> list[str]:
    """For `uv pip install`. A short list that mixes in linters and the like is written out without them."""
    extras, files, packages = list(needs.extras), [], []
    for extra in needs.extras:
        listed = manifest.extras.get(extra, [])
        if not manifest.is_package or without_tools(listed) != listed:
            extras.remove(extra)
            packages += without_tools(listed)
    for file in needs.files:
        lines = [line for line in lines_of(manifest.project.text(file)) if not _OWN_PROJECT.fullmatch(line)]
        is_plain = len(lines) <= _MAX_WRITTEN_OUT and all(map(name_of, lines))
        if is_plain and without_tools(lines) != lines and manifest.is_package:
            packages += without_tools(lines)
            extras += re.findall(r"[\w.-]+", ",".join(_OWN_PROJECT.findall(manifest.project.text(file))))
        else:
            files += ["-r", file]
    packages += without_tools(line for group in needs.groups for line in manifest.groups[group])
    if manifest.is_package:
        own = ["-e", f".[{','.join(extras)}]" if extras else "."]
    else:
        own = [*manifest.dependencies, *(word for part in manifest.parts for word in ("-e", part))]
        # Under its own name, the index may have a stranger's package.
        packages = [line for line in packages if name_of(line) != manifest.name]
    return [*own, *files, *dict.fromkeys([*packages, *needs.packages])]


def piecemeal(manifest: PythonManifest, needs: Needs, interpreter: Interpreter, run: str) -> Setup:
    """Whatever can be installed: a package that can't is tried without its version, and then left out."""
    listed = manifest.from_the_index(
        [*without_tools(needs.listed(manifest)), *manifest.dependencies, *needs.packages]
    )
    by_name = {name_of(line): line for line in reversed(listed) if name_of(line) not in ("", manifest.name)}
    packages = [_WITHOUT_COMPILING.get(name, line) for name, line in reversed(by_name.items())]
    # The runner must install, or a network that is down would leave an empty environment in the cache.
    setup = Setup(_new_environment(interpreter)).adding(["pytest"])
    if packages:
        # A URL stays on: without it, the name would mean whatever the index has.
        install = f'{_INSTALL} "$p" || {_INSTALL} "${{p%%[<>=~!]*}}" || true'
        setup = setup.then(f"for p in {shlex.join(packages)}; do {install}; done")
    if manifest.is_package:
        setup = setup.then(f"({_ANY_VERSION} {_INSTALL} -e . || {_INSTALL} --no-deps -e . || true)")
    return _with_tool(setup, run)


def with_required_uv(setup: Setup, manifest: PythonManifest) -> Setup:
    """uv refuses to work in a project that asks for another release of it."""
    settings = read_toml(manifest.project, "uv.toml") or table(manifest.pyproject, "tool", "uv")
    wanted = "uv" + re.sub(r"^(?=\d)", "==", str(settings.get("required-version", "")))
    if not name_of(wanted) or Requirement(wanted).specifier.contains(version("uv")):
        return setup
    function = f'uv() {{ command uv tool run --from {shlex.quote(wanted)} uv "$@"; }}'
    return Setup(f"{function}; {setup.command}", setup.programs)


def _new_environment(interpreter: Interpreter) -> str:
    return interpreter.choosing("uv venv --clear .venv")


def _with_tool(setup: Setup, run: str) -> Setup:
    """The user's own command may go through a project manager, which has no place in the environment."""
    tool = re.search(r"\b(poetry|pdm|pipenv) run\b", run)
    return setup.then(f"uv tool install {tool[1]}") if tool else setup
