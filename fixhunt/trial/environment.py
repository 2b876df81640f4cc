"""Choosing the commands, and getting the workspace ready for them."""

import hashlib
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from fixhunt.domain.fix import Changes
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Failure, Language, Recipe, Situation
from fixhunt.planning.config import FILE
from fixhunt.planning.plan import CheckoutPlan, Origin
from fixhunt.sandbox.command import Completed, Network
from fixhunt.trial.layer import read_layer
from fixhunt.trial.prepare import SetupError, cached_environment, prepare
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.remedies import remedy_for
from fixhunt.trial.shell import Shell
from fixhunt.trial.workspace import Workspace

MAX_RECIPES = 6
_QUESTION_SECONDS = 60


@dataclass
class Environment:
    """The set-up and test commands of a project, tried recipe by recipe until one works.

    Each step is done on first use, so that a scan with nothing to try runs nothing.
    """

    plan: CheckoutPlan
    language: Language
    workspace: Workspace
    record: ResultBuilder[Any]
    # The files of dependencies as the fixes leave them. Set-up gets these, so that new packages are there.
    new_dependencies: Changes = field(default_factory=dict)
    _lacks_old_packages: bool = False  # set up that way, the unmodified project did not work
    _is_set_up: bool = False  # for the present recipe
    _errors: dict[Recipe, FixhuntError] = field(default_factory=dict)
    _failures: list[Failure] = field(default_factory=list)
    _folders: dict[str, Path] = field(default_factory=dict)  # what each set-up command made
    _spared: Collection[str] = ()
    _failed_setups: dict[str, str] = field(default_factory=dict)

    @cached_property
    def recipe(self) -> Recipe:
        """The likeliest one that has not failed."""
        return self._announced(next(self._recipes, Recipe(self.plan.run.given, self.plan.setup.given)))

    def give_up_recipe(self, error: FixhuntError, failure: Failure) -> None:
        """Move on to the next recipe, or raise the most telling error when none is left."""
        if self._setup_changes and self.recipe.setup:
            self._lacks_old_packages = True
            self._failed_setups.clear()
            self._folders.clear()
            self.record.progress.chose("retry", "set-up", "with the dependencies from before the change")
            self.use(self.recipe)
            return
        self._errors[self.recipe] = error
        self._failures.append(failure)
        untried = (r for r in self._recipes if r not in self._errors and r.setup not in self._failed_setups)
        recipe = next(untried, None) if len(self._errors) < MAX_RECIPES else None
        if not recipe:
            raise self._last_word()
        self.record.progress.chose("retry", error.cause.partition(": ")[0], "trying another way")
        self.use(recipe)

    @property
    def _setup_changes(self) -> Changes:
        return {} if self._lacks_old_packages else self.new_dependencies

    def use(self, recipe: Recipe) -> None:
        self.recipe = self._announced(recipe)
        self.workspace.layer = self.workspace.snapshot
        self._is_set_up = False

    def _last_word(self) -> FixhuntError:
        """A failed set-up explains what followed. Otherwise, the obstacle that no recipe got past does."""
        last = self._errors[self.recipe]
        recipe, error = min(
            self._errors.items(),
            key=lambda pair: (
                pair[0].is_tentative and isinstance(pair[1], SetupError),
                not isinstance(pair[1], SetupError),
                pair[1].remedy != last.remedy,
            ),
        )
        self.record_commands(recipe)
        if len(self._errors) == 1:
            return error
        tried = [
            f"{number}. {_both_commands(each)}\n   {its_error.cause.partition(': ')[0]}"
            for number, (each, its_error) in enumerate(self._errors.items(), 1)
        ]
        detail = "\n".join([error.detail.rstrip(), "", "What was tried:", *tried]).lstrip()
        return FixhuntError(error.cause, error.remedy, detail)

    @cached_property
    def _recipes(self) -> Iterator[Recipe]:
        run, setup = self.plan.run.given, self.plan.setup.given
        situation = Situation(
            self.workspace.project,
            run,
            setup,
            self.plan.is_own,
            lambda command: self._ask(command).exit == 0,
            self._failed_setups,
            self._failures,
        )
        return (
            replace(detected, run=run or detected.run, setup=setup or detected.setup)
            for detected in self.language.recipes(situation)
        )

    def _announced(self, recipe: Recipe) -> Recipe:
        self.record_commands(recipe)
        for what, command, choice in [
            ("set-up", recipe.setup, self.plan.setup),
            ("tests", recipe.run, self.plan.run),
        ]:
            if command:
                self.record.progress.chose(what, command, choice.origin if choice.value else Origin.DETECTED)
        return recipe

    def record_commands(self, recipe: Recipe) -> None:
        self.record.update(command=recipe.run, setup=recipe.setup)

    def require_command(self) -> str:
        """The test command. Ask for it before set-up, which would be for nothing without one."""
        if not self.recipe.run:
            raise FixhuntError(
                "Could not tell how to run the tests.",
                f"Name the command with --run, or with `run` in {FILE}.",
            )
        return self.recipe.run

    @property
    def shell(self) -> Shell:
        return Shell(self.plan.network.value, self.recipe.programs, skips_lint=not self.plan.run.value)

    @property
    def runtime(self) -> str:
        """Such as "Python 3.11.7": the one that comes first on the command's PATH. Empty if none answers."""
        command = self.language.runtime_command
        with self.workspace.copy({}) as copy:
            done = Shell(Network.OFF, self.recipe.programs).run(copy, command, timeout=_QUESTION_SECONDS)
        line = done.stdout.decode(errors="replace").strip().partition("\n")[0] if done.exit == 0 else ""
        return f"{command.split()[0]} {line}" if re.match(r"v?\d", line) else line

    def set_up(self) -> Path | None:
        """Run set-up once, or take its result from the cache. Gives the folder that holds it, if any."""
        while not self._is_set_up:
            try:
                self._try_setup()
                self._is_set_up = True
            except SetupError as error:
                if error.was_stopped:  # another try would take as long
                    raise
                if self.shell.network is not Network.OFF:
                    error.remedy = remedy_for(f"{error.cause}\n{error.detail}") or error.remedy
                self._failed_setups[self.recipe.setup or ""] = error.detail
                self.give_up_recipe(error, Failure(error.detail, in_setup=True))
        return self._folders.get(self.recipe.setup or "")

    def _try_setup(self) -> None:
        setup = self.recipe.setup
        if not setup:
            return
        if setup not in self._folders:
            self._folders[setup] = self._folder_made_by(setup)
        self.workspace.layer = self.workspace.snapshot | read_layer(self._folders[setup])
        self._require_spared()

    def set_up_sparing(self, files: Collection[str]) -> None:
        """Run set-up. Neither it nor a later recipe's may rewrite these files, which have fixes to try."""
        prepared = self.set_up()
        self._spared = set(files) - self.new_dependencies.keys()  # an installer may tidy a lock file
        if prepared:
            self._require_spared()

    def _require_spared(self) -> None:
        rewritten = sorted(filter(self.workspace.rewritten_by_setup, self._spared))
        if rewritten:
            raise FixhuntError(
                f"The set-up command rewrites {', '.join(rewritten[:5])}, where there are fixes to try.",
                "Let set-up only install dependencies, or have the linter ignore generated files.",
            )

    def _folder_made_by(self, setup: str) -> Path:
        self.record.progress.stage("Setting up")
        make = partial(prepare, self.workspace, self.shell, setup, self._setup_changes)
        if not self.workspace.placement.has_lasting_paths:
            folder = self.workspace.scratch / f"prepared-{len(self._folders)}-{len(self._setup_changes)}"
            make(folder)
            return folder
        folder, reused = cached_environment(
            self.plan.settings.cache, self._cache_key(setup), self.workspace, make, fresh=self.plan.fresh
        )
        if reused:
            self.record.progress.chose("set-up", "reused from the cache", "--fresh runs it again")
        return folder

    def _cache_key(self, setup: str) -> list[object]:
        workspace, project, service = self.workspace, self.workspace.project, self.plan.service
        files = {file for glob in self.language.dependency_files for file in project.glob(glob, upwards=True)}
        # Such as the script in `sh setup.sh`.
        files |= {project.directory / word for word in re.findall(r"[\w./-]{1,200}", setup)}
        own_environments = [*workspace.snapshot.environments.values(), *workspace.sandbox.environments]
        return [
            service.cache_scope if service else str(project.directory),
            setup,
            self._ask(self.language.runtime_command).stdout,
            [
                (str(f.relative_to(project.root)), _digest(project.text(f)))
                for f in sorted(files)
                if f.is_relative_to(project.root)
            ],
            [self._setup_changes.get(file, workspace.read(file)) for file in self.new_dependencies],
            [(name, workspace.sandbox.environ.get(name)) for name in ("PATH", *self.plan.env)],
            (self.shell.network, self.shell.programs),
            # Without mounts, set-up's files name its copy, and only a path as long can take its place.
            None if workspace.sandbox.can_mount else len(bytes(workspace.scratch)),
            [] if service else [(str(folder), _last_change(folder)) for folder in own_environments],
            *sorted(service.stored_elsewhere.items() if service else []),  # set-up may have built from them
        ]

    def _ask(self, command: str) -> Completed:
        with self.workspace.copy({}) as copy:
            return Shell(Network.OFF).run(copy, command, timeout=_QUESTION_SECONDS)


def _both_commands(recipe: Recipe) -> str:
    setup = [textwrap.shorten(recipe.setup, 200)] if recipe.setup else []
    return "; then ".join([*setup, recipe.run or ""])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _last_change(environment: Path) -> int:
    """Installing a package changes the folder that holds the packages."""
    folders = [environment, *environment.glob("lib/*/site-packages")]
    return max((folder.stat().st_mtime_ns for folder in folders if folder.exists()), default=0)
