"""Finding out how a Python project is set up and tested, as a person would.

The first guess is what the project has written down. Each later one answers the last failure: a missing
package is installed, a set-up that fails gives way to a more forgiving one, and a command that runs no test
to the next command.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from fixhunt.languages.language import Failure, Recipe, Situation
from fixhunt.languages.python import setups
from fixhunt.languages.python.commands import RunnerCommand
from fixhunt.languages.python.manifest import name_of
from fixhunt.languages.python.needs import (
    everything,
    folder_of,
    installed_by,
    packages_for,
    plugins_for,
    without_tools,
)
from fixhunt.languages.python.setups import Interpreter, Setup
from fixhunt.languages.python.survey import ProjectSurvey

_UV_CHOICE = (
    r"--(?:extra|group|only-group|no-group|package|python)[ =][\w.-]+|--(?!with|module|script)[a-z-]+"
)
_TASK_RUNNER = re.compile(r"(\S*/|python3? -m )?(tox|nox|hatch)\b([\w ,.=:-]*)")
_MISSING_MODULE = re.compile(r"No module named '?(\w+)")
_LACKS_SOMETHING = re.compile(
    r"No module named|No package metadata|DistributionNotFound|: (?:command )?not found"
    r"|unrecognized arguments|fixture '\w+' not found|suitable plugin|make.*: No such file"
)
_LACKS_A_VARIABLE = re.compile(r"ImproperlyConfigured|UndefinedValueError|KeyError: '[A-Z_]+'|Field required")
_WRONG_PYTHON = re.compile(
    r"SyntaxError|cannot import name|has no attribute|Failed to build|No module named '(?:imp|cgi|asyncore)'"
)


def recipes(situation: Situation) -> Iterator[Recipe]:
    if situation.run and situation.setup is not None:
        return _for_given_commands(situation)
    search = _Search(situation)
    return search.for_given_command(situation.run) if situation.run else search.for_any_command()


def _for_given_commands(situation: Situation) -> Iterator[Recipe]:
    """A set-up may make a virtual environment, which the command then expects to be active."""
    yield Recipe()
    lacks_something = any(_LACKS_SOMETHING.search(failure.output) for failure in situation.failures)
    if lacks_something and re.search(r"\.venv|\buv (?:venv|sync)", situation.setup or ""):
        yield Recipe(programs=".venv/bin")


class _Search:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.project = situation.project
        self.survey = ProjectSurvey(situation)
        self.manifest = self.survey.manifest
        self.added: list[str] = []  # packages that failures showed to be missing

    def for_any_command(self) -> Iterator[Recipe]:
        commands = list(self.survey.commands)
        if not commands:
            yield Recipe()
            return
        given = self.situation.setup is not None
        ways = iter([Setup(None, python="python3")]) if given else self._setups()
        setup, command = next(ways), commands.pop(0)
        folders: list[str] = []
        while True:
            yield Recipe(command.line(setup.python), setup.command, setup.programs)
            failure = self._last_failure
            if better := self._mended(setup, failure):
                setup = better
            elif plugin := _broken_plugin(failure, command):
                command = replace(command, arguments=(*command.arguments, "-p", f"no:{plugin}"))
            elif folder := self._unseen_folder(failure, folders):
                folders.append(folder)
                command, *commands = [each.importing_from(folder) for each in (command, *commands)]
            elif other := _other_setup(ways, setup, failure, was_last_command=not commands):
                setup = other
            elif commands and not failure.in_setup and not failure.passed:
                command = commands.pop(0)
                if command.uses_pytest and setup.command and not self.survey.has_pytest:
                    setup = setup.adding(self._new(["pytest"]))
            else:
                return

    def for_given_command(self, run: str) -> Iterator[Recipe]:
        """The user's own checkout is tried as it is first, since that costs nothing."""
        situation = self.situation
        if uv_run := re.search(rf"\buv run((?: +(?:{_UV_CHOICE}))*)", run):
            # Runs may not change their environment, so set-up lets uv bring a private copy of it up to date.
            wants_more = re.search("extra|group|package|dev|python", uv_run[1])
            yield Recipe(
                setup=f"uv run{uv_run[1]} true" if wants_more or not self.survey.ready_venv else None
            )
        elif task_runner := _TASK_RUNNER.fullmatch(run):
            yield self._for_task_runner(*task_runner.groups(""))
            return
        elif situation.own and ("poetry run" not in run or situation.succeeds("poetry env info --path")):
            yield Recipe()
        if situation.failures and not self._could_supply(self._last_failure):
            return
        for way in self._setups():
            setup: Setup | None = way
            while setup:
                yield Recipe(None, setup.command, setup.programs)
                setup = self._mended(setup, self._last_failure)
            if not self._could_supply(self._last_failure):
                return

    def _could_supply(self, failure: Failure) -> bool:
        """Whether the failure is for want of something, and the project has something to install."""
        if not (failure.in_setup or _LACKS_SOMETHING.search(failure.output)):
            return False
        lacking = re.findall(r"No module named '?(\w+)|(\w+): (?:command )?not found", failure.output)
        lacks_runner = any(
            module in self.survey.runners or name in self.survey.runners for module, name in lacking
        )
        declared = set(everything(self.manifest).listed(self.manifest) + self.survey.needs.packages)
        return bool(lacks_runner or self.manifest.is_package or declared - set(self.survey.runners))

    def _for_task_runner(self, prefix: str, tool: str, arguments: str) -> Recipe:
        """They make their own environments. tox keeps its, so it can make them once for all runs."""
        program, steps = prefix + tool, []
        is_here = self.situation.succeeds(f"{program} --version")
        if not is_here:
            steps.append(f"uv venv --clear .venv && uv pip install --python .venv {tool}")
        if tool == "tox":
            # An environment that can't be made is for the run to report.
            steps.append(f"({program}{arguments.partition(' -- ')[0]} --notest || true)")
        return Recipe(None, " && ".join(steps) or None, None if is_here else ".venv/bin")

    def _setups(self) -> Iterator[Setup]:
        """Environments that are there already, then ever more forgiving ways to make one."""
        situation, manifest, run = self.situation, self.manifest, self.situation.run or ""
        if programs := self.survey.ready_venv:
            yield Setup(None, programs, f"{programs}/python")
        elif (
            not (run and situation.failures) and "poetry run" not in run and self.survey.global_python_serves
        ):
            yield Setup(None, None, "python3")
        interpreter = setups.interpreter_for(manifest, situation.succeeds)
        if locked := setups.from_lock_file(manifest, self.survey.needs, interpreter, run):
            yield self._finished(locked)
        if not locked or self._last_failure.in_setup:
            yield self._finished(setups.as_declared(manifest, self.survey.needs, interpreter, run))
        if not interpreter.is_here and self._last_failure.in_setup:
            if manifest.python:
                return
            interpreter = Interpreter(">=3")  # a pin alone may be no more than its author's habit
        wrong_python = _WRONG_PYTHON.search(self._last_failure.output)
        other = setups.other_interpreter(manifest, situation.succeeds) if wrong_python else None
        if other:
            yield self._finished(setups.as_declared(manifest, self.survey.needs, other, run))
        if self._last_failure.in_setup:
            yield self._finished(setups.piecemeal(manifest, self.survey.needs, interpreter, run))
        widest = replace(everything(manifest), packages=self.survey.needs.packages)
        if set(widest.listed(manifest)) - set(self.survey.needs.listed(manifest)):
            yield self._finished(setups.piecemeal(manifest, widest, interpreter, run))

    def _finished(self, setup: Setup) -> Setup:
        setup = setups.with_required_uv(setup.adding(self.added), self.manifest)
        settings = (*self.project.glob("*/settings.py"), *self.project.glob("*/settings/base.py"))
        if self.project.find("manage.py") and any("ManifestStatic" in self.project.text(f) for f in settings):
            # No page renders until the static files are listed.
            return setup.then(f"({setup.programs}/python manage.py collectstatic --noinput || true)")
        return setup

    def _mended(self, setup: Setup, failure: Failure) -> Setup | None:
        """The same set-up with what the failure shows to be missing, if the project tells where to get it."""
        if failure.in_setup or not setup.command:
            return None
        names = _MISSING_MODULE.findall(failure.output) + re.findall(r"fixture '(\w+)' not", failure.output)
        mentioned = [
            line for steps in self.survey.tasks for line in installed_by(self.manifest, steps).packages
        ]
        missing = packages_for(names, self.manifest, mentioned) + plugins_for(failure.output)
        if "unrecognized arguments" in failure.output or "suitable plugin" in failure.output:
            declared = everything(self.manifest).listed(self.manifest) + mentioned
            missing += [line for line in declared if name_of(line).startswith("pytest-")]
        installed = set(without_tools(self.survey.needs.listed(self.manifest)))
        new = self._new([line for line in missing if line not in installed])
        if new:
            return setup.adding(new)
        sample = self.project.find(".env.example", ".env.sample", ".env.template", ".env.dist", "env.example")
        if sample and _LACKS_A_VARIABLE.search(failure.output) and "cp -n" not in setup.command:
            return setup.then(f"(cp -n {sample.name} .env || true)")
        return None

    def _new(self, packages: list[str]) -> list[str]:
        new = {name_of(line): line for line in packages if name_of(line) not in map(name_of, self.added)}
        self.added += new.values()
        return list(new.values())

    def _unseen_folder(self, failure: Failure, tried: list[str]) -> str | None:
        """Where one of the project's own modules lies that the tests could not import."""
        modules = [] if failure.in_setup else re.findall(r"No module named '(\w+)'", failure.output)
        for folder in filter(None, (folder_of(module, self.manifest) for module in dict.fromkeys(modules))):
            in_a_package = (self.project.directory / folder / "__init__.py").exists()
            if folder not in (*tried, ".", "src") and (not in_a_package or folder.startswith("test")):
                return folder
        return None

    @property
    def _last_failure(self) -> Failure:
        return self.situation.failures[-1] if self.situation.failures else Failure("", in_setup=False)


def _other_setup(
    ways: Iterator[Setup], setup: Setup, failure: Failure, *, was_last_command: bool
) -> Setup | None:
    """The next way to set up, if this one is to blame or nothing else is left to try."""
    return next(ways, None) if _blames_setup(setup, failure) or was_last_command else None


def _broken_plugin(failure: Failure, command: RunnerCommand) -> str | None:
    """A plug-in that no longer fits pytest stops it from starting, though the tests may not need it."""
    broken = re.search(r"PluginValidationError: Plugin '([\w.-]+)'", failure.output)
    return (
        broken[1] if broken and command.uses_pytest and f"no:{broken[1]}" not in command.arguments else None
    )


def _blames_setup(setup: Setup, failure: Failure) -> bool:
    """Whether another environment is likelier to help than another command."""
    if failure.in_setup or failure.passed:
        return True
    if not setup.command:
        return not re.search(r"Ran 0 tests|no tests ran", failure.output)
    # Where only some files can't be loaded, the next command runs the rest.
    is_broken = _MISSING_MODULE.search(failure.output) or _WRONG_PYTHON.search(failure.output)
    return bool(is_broken) and "during collection" not in failure.output
