"""The commands that may run a JavaScript or TypeScript project's tests, likeliest first."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fixhunt.languages import workflows
from fixhunt.languages.javascript.managers import Manager, members
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.scripts import ScriptStep, steps_of_line, steps_of_script, ways_to_test
from fixhunt.project import Project

_RUNNERS = {
    "vitest": "vitest run",
    "jest": "jest",
    "mocha": "mocha",
    "ava": "ava",
    "tap": "tap",
    "borp": "borp",
    "jasmine": "jasmine",
    "uvu": "uvu",
    "tape": "tape 'test/**/*.js'",
}
_TEST_FILES = (
    "test*.*[jt]s",
    "*.test.*[jt]s",
    "test*/**/*.*[jt]s",
    "spec/**/*.*[jt]s",
    "__tests__/*.*[jt]s",
    "src/**/*.test.*[jt]s",
)
_LONE_FILES = ("test.js", "test.[cm]js", "tests.js", "test/index.js", "test/test.js", "test/run.js")
_NO_TEST = re.compile(r"node_modules|bench|fixture")
_IN_EACH_WORKSPACE = re.compile(
    r"pnpm (?:run )?(?:-r|--recursive)(?: run| --[\w-]+)* test"
    r"|npm (?:run )?test (?:--workspaces|-ws)(?: --\S+)*"
    r"|yarn workspaces (?:foreach(?: -\S+)* )?run test|lerna run test(?: --[\w-]+)*"
)
_BUILDS = re.compile(
    r"build|compile|prepare|\b(?:tsc|tshy|tsup|tsdown|rollup|babel)\s|\b(?:tsc|tshy|tsup|tsdown)$"
)
_MAX_TEST_FILES = 200


@dataclass(frozen=True, slots=True)
class Package:
    """The package that is being scanned."""

    project: Project
    folder: Path
    manifest: PackageJson
    manager: Manager

    def test_commands(self) -> Iterator[str]:
        """One may come twice."""
        build = self._build_steps()
        for number, steps in enumerate(self._ways()):
            command = self._spelled(steps)
            choices = [command]
            if build and build[-1] not in steps and number < 2:
                choices.insert(0 if self._tests_import_a_build(steps) else 1, self._spelled(build + steps))
            yield from choices
        yield from self._bare_commands()

    def _ways(self) -> Iterator[list[ScriptStep]]:
        scripts = self.manifest.scripts
        for steps in ways_to_test(scripts):
            only_step = scripts[steps[0].text] if steps[0].is_script else steps[0].text
            if len(steps) == 1 and _IN_EACH_WORKSPACE.fullmatch(only_step):
                yield from self._members_without_checkers()
            yield steps
        if self._is_top_of_workspace:
            yield from self._members_without_checkers()
            yield [ScriptStep(self.manager.in_workspaces("test"), False, is_ready=True)]
        for job in [*workflows.workflow_jobs(self.project), workflows.make_steps(self.project, "test")]:
            lines = (shlex.join(step.words) for step in job if step.folder == ".")
            known = [line for line in lines if "$" not in line]
            if steps := steps_of_line(scripts, " && ".join(known)):
                yield steps

    @property
    def _is_top_of_workspace(self) -> bool:
        has_members = self.manifest.workspaces or members(self.project, self.folder)
        return self.folder == self.manager.folder and bool(has_members)

    def _members_without_checkers(self) -> Iterator[list[ScriptStep]]:
        """Each member's tests in turn, if the manager's own way to run them would also run a linter."""
        ways = {}
        for member in members(self.project, self.folder):
            scripts = PackageJson.parse(self.project.text(member / "package.json")).scripts
            if "test" in scripts:
                ways[member] = next(ways_to_test(scripts), [])
        if self.folder != self.project.directory or all(
            way == [ScriptStep("test", True)] for way in ways.values()
        ):
            return
        turns = [
            f"(cd {shlex.quote(str(member.relative_to(self.folder)))} && {self._spelled(way)}) || failed=1"
            for member, way in ways.items()
            if way
        ]
        if turns:
            yield [ScriptStep(f"{{ {'; '.join(turns)}; exit ${{failed:-0}}; }}", False, is_ready=True)]

    def _build_steps(self) -> list[ScriptStep]:
        scripts = self.manifest.scripts
        builders = [
            name for name in ("prepare", "prepack", "prepublish") if _BUILDS.search(scripts.get(name, ""))
        ]
        if name := next((name for name in ("build", "compile", *builders) if name in scripts), None):
            return steps_of_script(scripts, name)
        if self._is_top_of_workspace:
            return [ScriptStep(self.manager.in_workspaces("build"), False, is_ready=True)]
        return []

    def _spelled(self, steps: list[ScriptStep]) -> str:
        return " && ".join(map(self._spelled_step, steps))

    def _spelled_step(self, step: ScriptStep) -> str:
        if step.is_script:
            return self.manager.run_script(step.text)
        if step.is_ready or re.fullmatch(r"cd \S+|export .*", step.text):
            return step.text
        return self.manager.execute(step.text)

    def _bare_commands(self) -> Iterator[str]:
        launcher = "yarn" if self.manager.is_berry else "npx --no-install"
        for name in _RUNNERS:
            if name in self.manifest.dev_dependencies:
                yield f"{launcher} {_RUNNERS[name]}"
        tests = self._tests()
        if any("node:test" in text for text in tests):
            yield "node --test"
        if self.manager.name == "bun" and any("bun:test" in text for text in tests):
            yield self._spelled(steps_of_line({}, "bun test"))
        if lone := self.project.find(*_LONE_FILES):
            yield f"node {lone.relative_to(self.project.directory)}"

    def _tests_import_a_build(self, steps: list[ScriptStep]) -> bool:
        """The tests import what a build makes of the sources, and these steps don't build."""
        scripts = self.manifest.scripts
        line = " ".join(
            f"{scripts.get(f'pre{step.text}', '')} {scripts[step.text]}" if step.is_script else step.text
            for step in steps
        )
        if _BUILDS.search(line):
            return False
        has_sources = self.project.find("src", "source")
        output = r"(?:dist|distribution|build|out" + (r"|lib|cjs|esm?)\b" if has_sources else r")\b")
        imports = [rf"(?:\.\.?/)+{output}"]
        exported = rf'"(?:main|exports|default|import|require)": *"(?:\./)?{output}'
        if re.search(exported, self.project.text(self.folder / "package.json")):
            imports.append(r"(?:\.\./)*\.\.?/?['\"]")
            # A runner can map the package's own name to its sources.
            settings = "".join(
                self.project.text(file)
                for name in ("vite*", "jest")
                for file in self.project.glob(f"{name}.config.*")
            )
            if not re.search(r"alias|moduleNameMapper|[pP]aths", settings):
                imports.append(rf"{re.escape(self.manifest.name)}['\"]")
        built = re.compile(rf"(?:from |require\(|import\()['\"](?:{'|'.join(imports)})")
        return any(built.search(text) for text in self._tests())

    def _tests(self) -> list[str]:
        files = (
            file
            for pattern in _TEST_FILES
            for file in self.project.glob(pattern)
            if not _NO_TEST.search(str(file.relative_to(self.project.directory)))
        )
        return [self.project.text(file) for file in islice(files, _MAX_TEST_FILES)]
