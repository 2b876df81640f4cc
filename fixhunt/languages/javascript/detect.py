"""Detecting how a JavaScript or TypeScript project is set up and tested."""

import re
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fixhunt.languages.javascript.managers import OWN_FOLDER, Manager
from fixhunt.languages.javascript.manifest import Manifest
from fixhunt.languages.javascript.scripts import Step, steps_of_tests
from fixhunt.languages.language import Recipe, Situation
from fixhunt.project import Project

_RUNNERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha", "tape": "tape 'test/**/*.js'"}
_TEST_FILES = (
    "test*.*[jt]s",
    "*.test.*[jt]s",
    "test*/**/*.*[jt]s",
    "__tests__/*.*[jt]s",
    "src/**/*.test.*[jt]s",
)
_NO_TEST = re.compile(r"node_modules|bench|fixture")
_MAX_TEST_FILES = 200


def recipes(situation: Situation) -> Iterator[Recipe]:
    yield detect(situation)


def detect(situation: Situation) -> Recipe:
    project = situation.project
    if not (found := project.find("package.json", upwards=True)):
        return Recipe(None if situation.run else _bare_runner(project, Manifest(), ""))
    manifest, manager = Manifest.parse(project.text(found)), Manager.of(project, found.parent)
    installs = situation.setup is None and _needs_packages(situation, manifest, manager, found.parent)
    present = manager.name == "npm" or situation.succeeds(manager.presence_check)
    plug_and_play = manager.is_berry and not (manager.folder / "node_modules").exists()
    fetches = not present and situation.setup is None and (installs or plug_and_play)
    if not (present or fetches):
        manager = Manager("npm", "", manager.folder, False)  # it runs scripts in anyone's node_modules
    setup = " && ".join([manager.fetch] * fetches + [manager.install(project.directory)] * installs)
    run = situation.run or _test_command(project, manifest, manager, found.parent)
    return Recipe(run, setup or None, f"{OWN_FOLDER}/node_modules/.bin" if fetches else None)


def _needs_packages(situation: Situation, manifest: Manifest, manager: Manager, package: Path) -> bool:
    if not (
        manifest.dependencies or manifest.dev_dependencies or manifest.has_workspaces or manager.name != "npm"
    ):
        return manager.folder != package and not (manager.folder / "node_modules").exists()
    if not situation.own:
        return True
    for folder in {package, manager.folder}:
        # Tools leave their caches in a node_modules that holds no package.
        if any(folder.glob("node_modules/[!.]*")) or (folder / ".pnp.cjs").exists():
            return False
    return bool(manifest.dependencies) or not re.match(r"node\s", situation.run or "")


def _test_command(project: Project, manifest: Manifest, manager: Manager, package: Path) -> str | None:
    if not (steps := steps_of_tests(manifest.scripts)):
        is_top = package == manager.folder
        if is_top and (manifest.has_workspaces or project.text(package / "pnpm-workspace.yaml")):
            return manager.test_workspaces
        return _bare_runner(project, manifest, "yarn" if manager.is_berry else "npx --no-install")
    if _needs_a_build(project, manifest):
        steps = [Step("build", True), *(step for step in steps if step != Step("build", True))]
    return " && ".join(_spelled(step, manager) for step in steps)


def _spelled(step: Step, manager: Manager) -> str:
    if step.is_script:
        return f"{manager.name} {'test' if step.text == 'test' else f'run {shlex.quote(step.text)}'}"
    if re.fullmatch(r"cd \S+|export .*", step.text):
        return step.text
    return f"{'yarn exec' if manager.is_berry else 'npm exec -c'} {shlex.quote(step.text)}"


def _bare_runner(project: Project, manifest: Manifest, launcher: str) -> str | None:
    if runner := next((_RUNNERS[name] for name in _RUNNERS if name in manifest.dev_dependencies), None):
        return f"{launcher} {runner}"
    return "node --test" if any("node:test" in text for text in _tests(project)) else None


def _needs_a_build(project: Project, manifest: Manifest) -> bool:
    """The tests import what a build makes of the sources, and their script doesn't build."""
    scripts = manifest.scripts
    line = f"{scripts.get('pretest', '')} {scripts.get('test', '')}"
    if (
        "build" not in scripts
        or not project.find("src", "source")
        or re.search(r"build|compile|\btsc\b(?! --noEmit)", line)
    ):
        return False
    built = rf"(?:\.\.?/)+(?:dist|lib|build|out)\b|(?:\.\./?|{re.escape(manifest.name)})['\"]"
    output = rf"(?:from |require\(|import\()['\"](?:{built})"
    return any(re.search(output, text) for text in _tests(project))


def _tests(project: Project) -> list[str]:
    files = (
        file
        for pattern in _TEST_FILES
        for file in project.glob(pattern)
        if not _NO_TEST.search(str(file.relative_to(project.directory)))
    )
    return [project.text(file) for file in islice(files, _MAX_TEST_FILES)]
