"""The build, type checks and formatters that a JavaScript or TypeScript project uses."""

import re
from collections.abc import Iterator, Mapping

from fixhunt.domain.fix import Changes
from fixhunt.languages.javascript.managers import Manager
from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.javascript.scripts import steps_of_script
from fixhunt.languages.language import Read
from fixhunt.languages.own_tools import Checker, Formatter, OwnTools, ToolPackage, task_text
from fixhunt.project import Project

_TYPESCRIPT = ToolPackage("npm", "typescript", "tsc", "5.9.3")
_PRETTIER = ToolPackage("npm", "prettier", "prettier", "3.10.3", ("mirrors-prettier",))
_BIOME = ToolPackage("npm", "@biomejs/biome", "biome")

_SOURCES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
_ERROR = re.compile(
    r"(?m)^(?P<file>[^:\n]+?)[(:](?P<line>\d+)[,:]\d+(?:\):| -) error (?P<code>TS\d+): (?P<message>.*)"
)
# After an error in its options or in any file's syntax, tsc checks no types.
_BLOCKING = re.compile(
    r"(?m)^error TS|\.json[(:][\d,:]+(?:\):| -) error TS(?!502[345])|\berror TS(?:100[235]|1109|1128|1161):"
)
_COMPILER = re.compile(r"(?:(?:vue-)?tsc|tsgo)(?: |$)")
# These check the declarations that the package ships, which its build may write.
_TYPE_TESTS = re.compile(r"(?:tsd|tstyche|check-dts|svelte-check|flow check)(?: |$)")
_CHECKING_SCRIPT = re.compile(r"test|type|check|lint|tsc")
_ENDLESS = re.compile(r" (?:--watch|-w)\b")
_TYPE_SCRIPT = re.compile(r"type-?check|check[-:]types?|(?:test|lint):(?:types?|tsc)")


def _checkers(project: Project, changes: Changes, read: Read) -> list[Checker]:
    scripts = PackageJson.parse(project.text("package.json")).scripts
    manager = Manager.of(project, project.directory)
    in_build = list(_commands(scripts, "build", set()))
    build = "" if any(map(_ENDLESS.search, in_build)) else _build_command(scripts, manager)
    compiled = [command for command in in_build if build and _COMPILER.match(command)]
    found = []
    if build:
        package = _TYPESCRIPT if compiled else None
        checker = Checker(
            name="the project's build",
            commands=(build,),
            error=_ERROR,
            blocking=_BLOCKING,
            package=package,
            is_build=True,
        )
        found.append(checker)
    # A build that had to be taken apart has lost its checks.
    is_whole = build == manager.run_script("build")
    checks = _type_checks(scripts, manager)
    if project.find("tsconfig.json") and all(map(_TYPE_TESTS.match, checks)):
        has_parts = '"references"' in project.text("tsconfig.json")
        checks.append("tsc --build --force" if has_parts else "tsc --noEmit")
    for command in checks:
        program = command.split()[0]
        is_script = not (_COMPILER.match(command) or _TYPE_TESTS.match(command))
        # Built files that lie in the checkout are those of the unfixed code.
        after_build = [f"{build} && {command}"] if build and _TYPE_TESTS.match(command) else []
        checker = Checker(
            name=f"the project's own {'type check' if is_script else program}",
            commands=(*after_build, command),
            error=_ERROR,
            blocking=_BLOCKING,
            package=_TYPESCRIPT if program == "tsc" else None,
            extensions=(*_SOURCES, ".json", ".vue", ".svelte"),
            part_of=build if is_whole and command in in_build else "",
            launcher="" if is_script else "npm exec -c",
        )
        found.append(checker)
    return found


def _build_command(scripts: Mapping[str, str], manager: Manager) -> str:
    """The build without any lint that it starts, whose remarks are no errors."""
    steps = steps_of_script(scripts, "build") if "build" in scripts else []
    return " && ".join(
        manager.run_script(step.text)
        if step.is_script
        else step.text
        if re.match("cd |export ", step.text)
        else manager.execute(step.text)
        for step in steps
    )


def _type_checks(scripts: Mapping[str, str], manager: Manager) -> list[str]:
    """The steps that check types, which a detected test command leaves out."""
    names = [name for name in scripts if _CHECKING_SCRIPT.search(name) or name == "build"]
    commands = dict.fromkeys(command for name in names for command in _commands(scripts, name, set()))
    checks = [command for command in commands if _COMPILER.match(command) or _TYPE_TESTS.match(command)]
    # Such a script may start its checks in another way, as in each package of a workspace.
    for name in filter(_TYPE_SCRIPT.fullmatch, scripts):
        own = list(_commands(scripts, name, set()))
        if set(own).isdisjoint(checks) and not any(map(_ENDLESS.search, own)):
            checks.append(manager.run_script(name))
    return [command for command in checks if not _ENDLESS.search(command)]


def _commands(scripts: Mapping[str, str], name: str, seen: set[str]) -> Iterator[str]:
    """The commands of a script and of those that it calls, as far as they run in the project's folder."""
    if name in seen or len(seen) > 100:
        return
    seen.add(name)
    for line in (scripts.get(f"{hook}{name}", "") for hook in ("pre", "", "post")):
        for command in map(str.strip, re.split("&&|;", line)):
            if command.startswith("cd "):
                break
            call = re.fullmatch(r"(?:npm|pnpm|yarn|bun)(?: run)? (\S+)", command)
            if call and call[1] in scripts:
                yield from _commands(scripts, call[1], seen)
            elif command:
                yield re.sub(r"^(?:npx|pnpm exec|pnpm|yarn) ", "", command)


def _formatters(project: Project) -> list[Formatter]:
    tasks = task_text(project)
    has_settings = project.find(".prettierrc*", "prettier.config.*", upwards=True)
    if has_settings or re.search(r'"prettier"\s*:\s*\{|\bprettier +[-.]|id: *prettier\b', tasks):
        return [Formatter(command="prettier --write", package=_PRETTIER, extensions=_SOURCES)]
    if project.find("biome.json", "biome.jsonc", upwards=True):
        # Its formatter is on unless it is turned off, also in a project that only lints with it.
        is_used = re.search(r"\bbiome +(?:format|check|ci)\b|biome-(?:format|check|ci)", tasks)
        command = "biome format --write --no-errors-on-unmatched"
        return [Formatter(command=command, package=_BIOME, extensions=_SOURCES, is_presumed=not is_used)]
    if re.search(r'"prettier"\s*:', tasks):
        return [
            Formatter(command="prettier --write", package=_PRETTIER, extensions=_SOURCES, is_presumed=True)
        ]
    return []


OWN_TOOLS = OwnTools(_checkers, _formatters)
