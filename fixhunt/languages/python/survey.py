"""What can be learned about a Python project's tests before anything is tried."""

import os
import re
import shlex
from functools import cached_property

from fixhunt.languages.language import Situation
from fixhunt.languages.python.commands import (
    RunnerCommand,
    candidates,
    command_of,
    pytest_settings,
    texts_of_tests,
)
from fixhunt.languages.python.manifest import PythonManifest, name_of
from fixhunt.languages.python.needs import (
    Needs,
    folder_of,
    installed_by,
    needs_of,
    packages_for,
    plugins_for,
    without_tools,
)
from fixhunt.languages.python.tasks import tasks
from fixhunt.languages.workflows import ShellStep

_HAS_PACKAGES = "import sys, importlib.metadata as m; [m.version(name) for name in sys.argv[1:]]"


class ProjectSurvey:
    """Each answer is worked out on first use, since a checkout that is set up already needs few of them."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.project = situation.project
        self.manifest = PythonManifest(situation.project)

    @cached_property
    def tasks(self) -> list[list[ShellStep]]:
        return list(tasks(self.manifest))

    @cached_property
    def _testing_tasks(self) -> list[tuple[RunnerCommand, list[ShellStep]]]:
        found = []
        for steps in self.tasks:
            commands = filter(None, (command_of(step, self.project) for step in steps))
            usable = [command for command in commands if not _is_side_show(command)]
            found += [(command, steps) for command in usable[:1]]
        return found

    @cached_property
    def _tests(self) -> list[str]:
        return texts_of_tests(self.project)

    @cached_property
    def commands(self) -> list[RunnerCommand]:
        declared = next((command for command, _ in self._testing_tasks), None)
        return candidates(self.manifest, declared, self._tests)

    @property
    def has_pytest(self) -> bool:
        return "pytest" in map(name_of, self.needs.listed(self.manifest))

    @cached_property
    def runners(self) -> list[str]:
        """The packages without which the command can't even start."""
        line = self.situation.run or "".join(command.line("python") for command in self.commands[:1])
        signs = {
            "pytest": "pytest",
            "django": r"manage\.py|-m django|django-admin",
            "coverage": "coverage run",
        }
        return [package for package, sign in signs.items() if re.search(sign, line)]

    @cached_property
    def needs(self) -> Needs:
        manifest = self.manifest
        installing = (steps for _, steps in self._testing_tasks if installed_by(manifest, steps) != Needs())
        needs = needs_of(manifest, next(installing, []))
        imported = re.findall(r"(?m)^(?:from|import) (\w+)", "\n".join(self._tests))
        modules = [module for module in dict.fromkeys(imported) if not folder_of(module, manifest)]
        implied = [*self.runners, *packages_for(modules, manifest, ())]
        if "pytest" in self.runners:
            line = self.situation.run or self.commands[0].line("python").replace("_MODULE=", "_MODULE\n--ds=")
            implied += plugins_for("\n".join([pytest_settings(self.project), line, *self._tests]))
        named = set(map(name_of, [*without_tools(needs.listed(manifest)), *manifest.dependencies]))
        needs.packages += [line for line in dict.fromkeys(implied) if name_of(line) not in named]
        return needs

    @cached_property
    def ready_venv(self) -> str | None:
        """The programs of the checkout's own environment, if it has what the tests need."""
        venv = self.project.find(".venv/pyvenv.cfg", "venv/pyvenv.cfg", upwards=True)
        if not (venv and self.situation.own):
            return None
        programs = os.path.relpath(venv.parent / "bin", self.project.directory)
        return programs if self._has_packages(f"{programs}/python") else None

    @property
    def global_python_serves(self) -> bool:
        """A lock file wins over whatever a global interpreter has, but not over an activated environment."""
        locked = self.project.find("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", upwards=True)
        is_usable = not locked or self.situation.succeeds('test -n "$VIRTUAL_ENV$CONDA_PREFIX"')
        return is_usable and self._has_packages("python3")

    def _has_packages(self, python: str) -> bool:
        manifest, needs = self.manifest, needs_of(self.manifest, [])
        sources = (needs.files, needs.extras, needs.groups)
        surely = Needs([], *([name for name in names if "dev" not in name] for names in sources))
        # Of the tools for development, the tests surely need only the runner's plug-ins.
        plugins = [line for line in needs.listed(manifest) if line.lower().startswith("pytest")]
        names = [name_of(line) for line in (*surely.listed(manifest), *plugins) if ";" not in line]
        wanted = dict.fromkeys(filter(None, [*names, *self.runners]))
        return self.situation.succeeds(shlex.join([python, "-c", _HAS_PACKAGES, *wanted]))


def _is_side_show(command: RunnerCommand) -> bool:
    """A run of only the documentation or the examples is no substitute for the suite."""
    places = [command.folder, *command.arguments]
    has_tests = any(place.startswith("test") for place in places) and command.folder == "."
    return not has_tests and any(re.match(r"README|docs?\b|example", place) for place in places)
