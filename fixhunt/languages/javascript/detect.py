"""Detecting how a JavaScript or TypeScript project is set up and tested."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from fixhunt.languages.javascript.commands import Package
from fixhunt.languages.javascript.managers import QUIET, Manager
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.node_release import (
    RECENT,
    NodeRelease,
    demanded_in,
    node_packages,
    oldest_accepted,
    pinned_major,
)
from fixhunt.languages.language import Recipe, Situation

# Where set-up puts a manager or a Node.js that the machine lacks. Scripts call them by name, from PATH.
_OWN_FOLDER = ".cache/fixhunt-manager"
_OLDER_FOLDER = ".cache/fixhunt-older-node"  # apart, so that the linter keeps the Node.js that it began with

_WRONG_ENGINE = re.compile(r"error code EBAD(?:DEV)?ENGINE|UNSUPPORTED_ENGINE|The engine \"node\"")
_FAILED_SCRIPT = re.compile(
    r"(?i)ELIFECYCLE|command failed|script from .* exited|couldn't be built|IGNORED_BUILDS"
)
_NO_NODE = re.compile(r"(?:version found for |error .*https?://\S*/)node-(?:bin-)?(?:linux|darwin)-")
_NOT_TO_BE_HAD = re.compile(r"\b404\b|_404\b|No matching version found|ls-remote|unable to access")
# As in `'name@1.2.3'`, `for name@1`, `/name/-/name-1.2.3.tgz`, `/name: Not Found` and `/name.git`.
_PACKAGE_NAME = re.compile(r"(?<=['/ ])((?:@[\w.-]+/)?[\w.-]+?)(?:@[^g]|/-/|: Not|\.git\b)")
_MAX_COMMANDS = 6


@dataclass(frozen=True, slots=True)
class _Plan:
    """One way to set the project up."""

    manager: Manager
    installs: bool
    managers_package: str | None = None  # if it has to be fetched
    node: int | None = None  # the release to fetch
    may_fetch_node: bool = True
    is_older: bool = False  # than the machine's
    is_strict: bool = True  # about the lock file, peers and engines
    runs_scripts: bool = True
    without: tuple[str, ...] = ()  # development packages that can't be had

    def recipe(self, run: str | None, directory: Path) -> Recipe:
        tools = node_packages(self.node) if self.node else []
        tools += [self.managers_package] if self.managers_package else []
        folder = _OLDER_FOLDER if self.is_older else _OWN_FOLDER
        steps = []
        if tools:
            check = " --engine-strict" * (not self.node)
            steps.append(f"npm install {QUIET}{check} --no-save --prefix {folder} {' '.join(tools)}")
        if self.installs:
            install = self.manager.install(directory, strict=self.is_strict, scripts=self.runs_scripts)
            steps.append(_leaving_out(self.without, install) if self.without else install)
        programs = f"{folder}/node_modules/.bin" if tools else None
        return Recipe(
            run, " && ".join(steps) or None, programs, is_tentative=self.is_strict and not self.node
        )


def _leaving_out(packages: Sequence[str], install: str) -> str:
    """No manager can skip a package, so package.json lacks it for as long as the install takes."""
    keys = shlex.join(f"devDependencies[{name}]" for name in packages)
    keep, restore = "kept=$(mktemp) && cp package.json $kept", "cp $kept package.json"
    return f"{keep} && npm pkg delete {keys} && ({install}) && {restore}"


def _unobtainable(output: str, manifest: PackageJson) -> list[str]:
    """The development packages that the registry or a git host did not give. The tests may not need them."""
    failures = [line for line in output.splitlines() if _NOT_TO_BE_HAD.search(line)]
    words = {word for line in failures for word in _PACKAGE_NAME.findall(unquote(line))}
    return [name for name in manifest.dev_dependencies if name in words]


def recipes(situation: Situation) -> Iterator[Recipe]:
    """First finds a set-up that works, then tries the test commands, and other releases of Node.js."""
    project = situation.project
    found = project.find("package.json", upwards=True)
    folder = found.parent if found else project.directory
    manifest = PackageJson.parse(project.text(folder / "package.json"))
    plan = _first_plan(situation, manifest, folder)
    # The manager is settled only with the set-up, and spells the commands.
    while True:
        runs = _runs(situation, Package(project, folder, manifest, plan.manager))
        recipe = plan.recipe(runs[0], project.directory)
        yield recipe
        if situation.setup in situation.failed_setups:
            return
        if not recipe.setup or recipe.setup not in situation.failed_setups:
            break
        mended = _mended(plan, situation.failed_setups[recipe.setup], situation, manifest)
        if not mended:
            return
        plan = mended
    # Another Node.js comes before the later commands, which may run only a part of the tests.
    yield from (plan.recipe(run, project.directory) for run in runs[1:2])
    if found and not situation.run and situation.setup is None:
        for other in _with_other_nodes(plan, situation, manifest):
            yield other.recipe(runs[0], project.directory)
    yield from (plan.recipe(run, project.directory) for run in runs[2:])


def _runs(situation: Situation, package: Package) -> Sequence[str | None]:
    if situation.run:
        return [situation.run]
    return [*dict.fromkeys(package.test_commands())][:_MAX_COMMANDS] or [None]


def _first_plan(situation: Situation, manifest: PackageJson, folder: Path) -> _Plan:
    project = situation.project
    if not project.find("package.json", upwards=True):
        return _Plan(Manager("npm", "", folder, False), installs=False)
    manager = Manager.of(project, folder)
    sets_up = situation.setup is None
    installs = sets_up and _needs_packages(situation, manifest, manager, folder)
    present = manager.name == "npm" or situation.succeeds(manager.presence_check)
    # Scripts that call the manager by name need it too, as do packages that lie in no node_modules.
    is_called = not situation.run and any(f"{manager.name} " in line for line in manifest.scripts.values())
    plug_and_play = manager.is_berry and not (manager.folder / "node_modules").exists()
    fetches = not present and sets_up and (installs or plug_and_play or is_called)
    if not (present or fetches):
        manager = Manager("npm", "", manager.folder, False)  # it runs scripts in anyone's node_modules
    plan = _Plan(manager, installs, manager.package if fetches else None)
    oldest = oldest_accepted(project, manifest) if sets_up else None
    if not oldest or situation.succeeds(oldest.presence_check):
        return plan
    is_pinned = oldest.major == pinned_major(project, manifest)
    return replace(plan, node=oldest.major if is_pinned else oldest.maintained_major)


def _mended(plan: _Plan, output: str, situation: Situation, manifest: PackageJson) -> _Plan | None:
    """The next plan after one whose set-up failed with this output. None if nothing is left to try."""
    if plan.node and _NO_NODE.search(output):
        return replace(plan, node=None, may_fetch_node=False, is_older=False, is_strict=False)
    demanded = demanded_in(output)
    if demanded and plan.may_fetch_node and not plan.is_older:
        has_it = plan.node >= demanded.major if plan.node else situation.succeeds(demanded.presence_check)
        if not has_it:
            return replace(plan, node=demanded.maintained_major)
    if not plan.installs:
        return None
    if plan.runs_scripts and _FAILED_SCRIPT.search(output):
        # Such as one that downloads a browser, or installs git hooks.
        return replace(plan, runs_scripts=False)
    lacking = [name for name in _unobtainable(output, manifest) if name not in plan.without]
    if lacking:
        return replace(plan, is_strict=False, without=(*plan.without, *lacking))
    if plan.is_strict:
        return replace(plan, is_strict=False)
    if _WRONG_ENGINE.search(output) and not plan.node:
        return next((other for other in _with_other_nodes(plan, situation, manifest) if other.is_older), None)
    if plan.manager.locked or plan.manager.name != "npm":
        # The lock file may name a registry that is out of reach.
        return replace(plan, manager=Manager("npm", "", plan.manager.folder, False))
    return replace(plan, runs_scripts=False) if plan.runs_scripts else None


def _with_other_nodes(plan: _Plan, situation: Situation, manifest: PackageJson) -> Iterator[_Plan]:
    if not plan.may_fetch_node:
        return
    if plan.node and not plan.installs:
        yield replace(plan, node=None)  # the checkout's packages may be compiled for the machine's
    pinned = pinned_major(situation.project, manifest)
    if pinned and pinned >= 8 and situation.succeeds(NodeRelease(pinned + 1).presence_check):
        yield replace(plan, node=pinned, is_older=True, is_strict=False)
    elif (plan.node or 0) < RECENT and not situation.succeeds(NodeRelease(RECENT).presence_check):
        yield replace(plan, node=RECENT)


def _needs_packages(situation: Situation, manifest: PackageJson, manager: Manager, package: Path) -> bool:
    if not (
        manifest.dependencies or manifest.dev_dependencies or manifest.workspaces or manager.name != "npm"
    ):
        return manager.folder != package and not (manager.folder / "node_modules").exists()
    if not situation.own:
        return True
    for folder in {package, manager.folder}:
        # Tools leave their caches in a node_modules that holds no package.
        if any(folder.glob("node_modules/[!.]*")) or (folder / ".pnp.cjs").exists():
            return False
    return bool(manifest.dependencies) or not re.match(r"node\s", situation.run or "")
