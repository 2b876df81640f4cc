"""Running a project's own tools in a copy, in the release that the project uses."""

import re
import shlex
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fixhunt.domain.observation import Observation
from fixhunt.languages.own_tools import ToolPackage
from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.registries import LAYOUTS
from fixhunt.linters.release import (
    Installable,
    Release,
    choose_release,
    for_python,
    install,
    installed_release,
    supported,
)
from fixhunt.linters.spec import ReleaseSpec, ToolSpec
from fixhunt.linters.specs import load_specs
from fixhunt.project import Project
from fixhunt.proof.runner import ProgramRunner
from fixhunt.sandbox.command import Mount, Network
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.workspace import Copy

TIMEOUT_SECONDS = 600
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_VERSION = re.compile(r"(\d+\.\d[\w.]*)")


@dataclass(frozen=True, slots=True)
class _Tool:
    id: str
    name: str
    release: ReleaseSpec
    version_variables: Mapping[str, str] = field(default_factory=dict)


class Toolbox:
    """Any thread may use it. What can't be installed raises a FixhuntError."""

    def __init__(self, runner: ProgramRunner) -> None:
        self._runner = runner
        self._environment = runner.environment
        self._plan = runner.environment.plan
        self._releases: dict[ToolPackage, Release] = {}
        self._lock = threading.Lock()
        self.specs = list(load_specs(self._plan.settings, self._plan.tool_file).values())

    def linter(self, spec: ToolSpec) -> Linter:
        """The project's own release, whichever the scan takes its fixes from."""
        plan, workspace = self._plan, self._environment.workspace
        if spec.loads_packages and self._environment.set_up():
            workspace.programs = self._environment.recipe.programs  # such as the Node.js that it needs
        if has_launcher(spec, plan.project):
            with workspace.copy({}) as copy:
                return Linter(spec, launched_release(spec, plan.project, copy, plan.settings, None))
        release = self._choose(spec)
        install(spec, release)
        return Linter(spec, release)

    def run(
        self,
        copy: Copy,
        command: str,
        package: ToolPackage | None,
        env: Mapping[str, str] | None = None,
        mounts: Sequence[Mount] = (),
    ) -> Observation:
        """Run a shell command that finds the package's program, and those of the project's environment."""
        shell = replace(self._environment.shell, network=Network.OFF, skips_lint=False)
        top = copy.inside(PROJECT)
        folders = [top / each.relative_to(self._plan.project.root) for each in self._plan.project.folders]
        path = [copy.cwd / self._runner.programs] if self._runner.programs else []
        path += [
            folder / layout.environments[0] / layout.programs
            for layout in LAYOUTS.values()
            for folder in folders
        ]
        if package:
            release = self._release(package)
            command = _definition(package, release, copy.cwd) + command
            mounts = [*mounts, *([Mount(release.cached, release.cached)] if release.cached else [])]
            # A script of the project's may start the program, too.
            path += [(copy.cwd / release.program).parent] if package.registry == "npm" else []
        variables = {"PATH": ":".join([*map(str, path), shell.environment(copy)["PATH"]]), **(env or {})}
        done = shell.run(copy, command, timeout=TIMEOUT_SECONDS, env=variables, mounts=mounts)
        stdout, stderr = (
            _COLOR.sub("", stream.decode(errors="backslashreplace")).replace(str(copy.cwd), ".")
            for stream in (done.stdout, done.stderr)
        )
        return Observation(done.exit, stdout, stderr, done.timed_out, done.seconds)

    def for_a_person(self, command: str, package: ToolPackage | None, launcher: str) -> str:
        """The command as it works without fixhunt's cache."""
        if package and self._release(package).cached:
            return LAYOUTS[package.registry].borrowing(package.name, self._release(package).version, command)
        return f"{launcher} {shlex.quote(command)}" if launcher else command

    def _release(self, package: ToolPackage) -> Release:
        with self._lock:
            if package not in self._releases:
                tool = self._tool(package)
                if package.pinned_on_pypi:
                    wrapper = self._choose(self._tool(replace(package, registry="pypi")))
                    version = wrapper.version.partition(".post")[0]
                    release = choose_release(
                        tool, self._plan.project, self._plan.settings, version, own=False
                    )
                else:
                    release = self._choose(tool)
                if package.needs_python and release.cached:
                    release = for_python(release, self._python_version())
                install(tool, release)
                self._releases[package] = release
            return self._releases[package]

    def _choose(self, tool: Installable) -> Release:
        plan, prepared = self._plan, self._environment.set_up()
        if prepared:
            root = prepared / PROJECT
            if installed := installed_release(tool, Project(root, root / plan.project.subfolder)):
                return supported(tool, installed, plan.settings)
        return choose_release(tool, plan.project, plan.settings, own=plan.is_own)

    def _tool(self, package: ToolPackage) -> Installable:
        if not package.default:
            return next(spec for spec in self.specs if spec.release.package == package.name)
        configs = self._plan.project.glob(".pre-commit-config.y*ml", upwards=True)
        hooks = "".join(map(self._plan.project.text, configs))
        release = {
            "registry": package.registry,
            "package": package.name,
            "program": package.program,
            "default": package.default,
            "version_pattern": _VERSION,
            "pre_commit": next((hook for hook in package.hooks if f"/{hook}" in hooks), None),
        }
        return _Tool(package.name, package.name, ReleaseSpec.model_validate(release))

    def _python_version(self) -> str:
        with self._environment.workspace.copy({}) as copy:
            found = re.match(r"Python (\d+\.\d+)", self.run(copy, "python3 --version", None).stdout)
        return found[1] if found else "3"


def _definition(package: ToolPackage, release: Release, cwd: Path) -> str:
    """A shell function of the program's name, which starts this release."""
    start = shlex.quote(str(cwd / release.program))
    if release.python:
        start = (
            f'PYTHONPATH={shlex.quote(str(release.cached))}"${{PYTHONPATH:+:$PYTHONPATH}}" python3 {start}'
        )
    return f'{package.program}() {{ {start} "$@"; }}\n'


def why_it_failed(run: Observation) -> str:
    """A clause for a note."""
    if run.exit is None:
        return "it was stopped at a limit"
    lines = [line.strip() for line in f"{run.stdout}\n{run.stderr}".splitlines() if line.strip()]
    # A count of errors says less than an error does.
    complaints = (line for line in lines if re.search(r"(?i)(?<!\d )error\b|not found", line))
    telling = next(complaints, "".join(lines[-1:]))
    return f"it ends with status {run.exit}" + (f" ({telling[:200]})" if telling else "")
