"""Choosing, from a package's scripts, the part that runs its tests."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import pairwise

_TEST_SCRIPTS = (
    "test",
    "tests-only",
    "test-only",
    "test:only",
    "test:unit",
    "test-unit",
    "unit",
    "test:run",
    "test:node",
    "test:ci",
)
_LAUNCHER = (
    r"(?:\w+=\S* +|cross-env +|npx +(?:-\S+ +)*|bunx +|(?:pnpm|yarn|bun) +(?:run +|exec +|dlx +)?"
    r"|\S*/\.bin/)*"
)
# These judge the source's text, its types, its size or its dependencies, and not what it does.
_CHECKER = re.compile(
    rf"{_LAUNCHER}(?:eslint|biome|oxlint|oxfmt|prettier|xo|(?:semi|ts-)?standard|tslint|jshint|jscs|dprint|rome"
    r"|[\w-]*lint[\w-]*|editorconfig-checker|cspell|knip|attw|size-limit|bundlesize"
    r"|remark|evalmd|aud|depcheck|dependency-check|installed-check|ls-engines|sherif|madge|depcruise|ultracite"
    r"|tsd|tstyche|check-dts|type-coverage|svelte-check|flow"
    r"|(?:(?:vue-)?tsc|tsgo) (?:.* )?--no[eE]mit(?! false)"
    r"|cat \S+ *\| *\S*(?:codecov|coveralls)\S*|(?:pnpm|yarn) audit|(?:turbo|lerna|-r) run lint"
    r"|(?!npm|pnpm|yarn)[\w-]+ lint|node \S*/eslint(?:\.js)?|gts check|npm(?:@\S+)? audit|audit"
    r"|(?:nyc|c8|istanbul) check-coverage|codecov|coveralls)(?:@\S+)?(?:\s|$)"
)
_CHECKER_SCRIPT = re.compile(r"(?:^|[:_-])(?:\w*lint|format|fmt|prettier|style|audit)(?:$|[:_-])")
# These need a browser or another runtime, which a sandbox rarely has.
_ELSEWHERE = re.compile(
    rf"{_LAUNCHER}(?:karma|playwright|playwright-test|pw-test|cypress|wdio|zuul|airtap|wtr|web-test-runner|testem"
    r"|testling|mochify|browserstack\S*|phantomjs|mocha-(?:phantomjs|chrome|headless-chrome)|polendina|deno"
    r"|start-server-and-test|jasmine-browser-runner|vitest .*--browser(?![.\w]*[= ]false)\S*)(?:\s|$)"
)
_ELSEWHERE_SCRIPT = re.compile(r"(?:^|[:_-])(?:e2e|deno|bun|electron)(?:$|[:_-])")
_RUNNER = re.compile(
    r"(?<![\w.:-])(?:jest|vitest|_?mocha|ava|tap|tape|uvu|borp|jasmine|qunit|lab|nodeunit|brittle|poku|bnt)"
    r"(?![\w:/-])|\b(?:node|tsx|ts-node|babel-node)\b.*(?:test|spec)"
    r"|\b(?:turbo|nx|lerna|make|grunt|gulp|bun|[\w-]+-scripts)\b.* test\b"
)
_NOT_FOR_A_SCAN = re.compile(
    r"watch|debug|dev|update|snap|bench|perf|fuzz|\bui\b|^pre|^post|release|publish|version"
)
_CALL = re.compile(
    r"(?:npm|pnpm|yarn|node|bun(?= +run))(?: +(?:run-script|run|--run|-s|--silent))*"
    r" +([\w:.-]+)(?: +(?:-s|--silent))?"
)
_CALL_MANY = re.compile(r"(?:run-[sp]|npm-run-all2?) +(.+)")
# No group is repeated and few characters are, so that a stranger's pattern can't take long.
_CALL_MATCHING = re.compile(
    r"""pnpm(?: +(?:run|--[\w=-]+))+ +["']?/([\w:^$|()!-]{0,80}(?:\.[*+])?[\w:$|()-]{0,80})/["']?"""
)
_CONCURRENTLY_OPTION = re.compile(r"-[ncpsml]|--(?:names|prefix|prefix-colors|success|max-processes)")
_TASKS = re.compile(rf"{_LAUNCHER}(?:turbo|nx) .*\btest\b.*")
_CHECKER_TASK = re.compile(r" (?:[\w:]*lint|format|typecheck|check-types)(?= |$)|(?<=[= ,])lint,|,lint\b")
_BUN_REPORT = " --reporter=junit --reporter-outfile=fixhunt-junit.xml"
_WATCH = re.compile(
    r" --watch(?:All)?(?:=true)?(?= |$)|(?<=vitest) (?:watch|dev|--ui)(?= |$)|(?<=mocha) -w(?= |$)"
)
_STEP = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<!&)&(?!&)|[^&;])+""")
_MAX_SCRIPTS = 100
_MAX_LINE = 5000


@dataclass(frozen=True, slots=True)
class ScriptStep:
    text: str
    is_script: bool  # `text` names a script that can run as it is; otherwise it is a shell command
    is_ready: bool = False  # the command needs none of the packages' programs on PATH


class _Keep(Enum):
    """Which steps stay. Checkers never do."""

    ALL = auto()
    UNDER_NODE = auto()
    RUNNERS = auto()


_Kept = tuple[list[ScriptStep], bool]  # the steps to keep, and whether that is all of them, unchanged


def ways_to_test(scripts: Mapping[str, str]) -> Iterator[list[ScriptStep]]:
    """The steps of each script that may run the tests, likeliest first. One may come twice."""
    usual = [
        name for name in _TEST_SCRIPTS if "no test specified" not in scripts.get(name, "no test specified")
    ]
    others = [name for name in scripts if name not in _TEST_SCRIPTS and not _NOT_FOR_A_SCAN.search(name)]
    others.sort(key=lambda name: "test" not in name)
    last_resorts = []
    for name in [*usual, *others[:_MAX_SCRIPTS]]:
        # Its `pre` and `post` scripts alone are no tests.
        every, under_node, runners = (_Expander(scripts, keep).commands(scripts[name])[0] for keep in _Keep)
        # What is left of a script without its browser step may be a mere build.
        if runners or (name in usual and every and every == under_node):
            ways = (_Expander(scripts, keep).script(name)[0] for keep in (_Keep.UNDER_NODE, _Keep.RUNNERS))
            yield from filter(None, ways)
        elif name in usual and every:
            last_resorts.append(_Expander(scripts, _Keep.ALL).script(name)[0])
    yield from filter(None, last_resorts)


def steps_of_script(scripts: Mapping[str, str], name: str) -> list[ScriptStep]:
    """A script's steps without its checkers."""
    return _Expander(scripts, _Keep.ALL).script(name)[0]


def steps_of_line(scripts: Mapping[str, str], line: str) -> list[ScriptStep]:
    """The steps of a shell command that start a test runner."""
    return _Expander(scripts, _Keep.RUNNERS).commands(line)[0]


class _Expander:
    """Follows a script into those that it calls."""

    def __init__(self, scripts: Mapping[str, str], keep: _Keep) -> None:
        self._scripts = scripts
        self._keep = keep
        self._seen: set[str] = set()

    def script(self, name: str) -> _Kept:
        if self._drops_script(name) or name in self._seen or len(self._seen) > _MAX_SCRIPTS:
            return [], False
        self._seen.add(name)
        parts = [self.commands(self._scripts.get(f"{hook}{name}", "")) for hook in ("pre", "", "post")]
        if all(whole for _, whole in parts):
            return [ScriptStep(name, True)], True
        return _joined(parts)

    def commands(self, line: str) -> _Kept:
        commands = (command.strip() for command in _STEP.findall(line[:_MAX_LINE]))
        return _joined([self._command(command) for command in commands if command])

    def _command(self, command: str) -> _Kept:
        call = _CALL.match(command)
        called = call[1] if call and call[1] in self._scripts else None
        if called and _CALL.fullmatch(command):
            return self.script(called)
        if names := self._called_together(command):
            return _joined([self.script(name) for name in names])
        if command.startswith("concurrently "):
            steps, whole = _joined([self._command(each) for each in _concurrent(command)])
            # Unless one of them is left out, they may be a server and its tests.
            return ([ScriptStep(command, False)], True) if whole else (steps, False)
        if self._drops_script(call[1] if call else "") or self._drops(
            self._scripts[called] if called else command
        ):
            return [], False
        adapted = _adapted(command)
        return [ScriptStep(adapted, False)], adapted == command

    def _called_together(self, command: str) -> list[str]:
        if many := _CALL_MANY.fullmatch(command):
            patterns = [word.strip("'\"") for word in many[1].split()]
            return [name for pattern in patterns for name in self._scripts if _matches(name, pattern)]
        if matching := _CALL_MATCHING.fullmatch(command):
            with suppress(re.error):
                return [name for name in self._scripts if re.search(matching[1], name[:100])]
        return []

    def _drops_script(self, name: str) -> bool:
        is_elsewhere = self._keep is not _Keep.ALL and _ELSEWHERE_SCRIPT.search(name)
        return bool(is_elsewhere or _CHECKER_SCRIPT.search(name))

    def _drops(self, command: str) -> bool:
        if _CHECKER.match(command) and "&&" not in command and not _TASKS.fullmatch(command):
            return True
        if self._keep is not _Keep.ALL and _ELSEWHERE.match(command):
            return True
        is_install = re.match(r"(?:npm|pnpm|yarn|bun) (?:i|install|add|ci|rm|remove|uninstall)\b", command)
        return self._keep is _Keep.RUNNERS and bool(is_install or not _RUNNER.search(command))


def _joined(parts: list[_Kept]) -> _Kept:
    return [step for steps, _ in parts for step in steps], all(whole for _, whole in parts)


def _matches(name: str, pattern: str) -> bool:
    """As npm-run-all matches: only `**` goes past a colon."""
    return fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":"))


def _concurrent(command: str) -> list[str]:
    """The commands that `concurrently` starts."""
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    commands = [
        word
        for before, word in pairwise(words)
        if not word.startswith(("-", "concurrently")) and not _CONCURRENTLY_OPTION.fullmatch(before)
    ]
    return [re.sub(r"^(?:npm|pnpm|yarn|bun):([^(]+).*", _as_call, each) for each in commands]


def _as_call(shorthand: re.Match[str]) -> str:
    return f"run-s {shorthand[1].replace('*', '**')}"


def _adapted(command: str) -> str:
    """The command so that it runs once, lints nothing, and reports each test."""
    command = _WATCH.sub("", command)
    if re.search(r"(?:react-scripts|craco) test", command) and not re.search(r"CI=|watchAll", command):
        return f"{command} --watchAll=false"
    if _TASKS.fullmatch(command):
        return _CHECKER_TASK.sub("", command)
    return re.sub(r"\bbun test(?= |$)", rf"\g<0>{_BUN_REPORT}", command)
