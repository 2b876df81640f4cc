"""Choosing, from a package's scripts, the part that runs its tests."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

_TEST_SCRIPTS = (
    "test",
    "tests-only",
    "test-only",
    "test:only",
    "test:unit",
    "test-unit",
    "unit",
    "test:run",
    "test:ci",
)
_LAUNCHER = r"(?:\w+=\S* +|cross-env +|npx +(?:-\S+ +)*|(?:pnpm|yarn) +(?:exec +|dlx +)?|\S*/\.bin/)*"
# These judge the source's text, its size or its dependencies, so they would see every fix as a change.
_CHECKER = re.compile(
    rf"{_LAUNCHER}(?:eslint|biome|oxlint|oxfmt|prettier|xo|(?:semi|ts-)?standard|tslint|jshint|jscs|dprint|rome"
    r"|[\w-]*lint[\w-]*|editorconfig-checker|cspell|knip|attw|size-limit|bundlesize"
    r"|remark|evalmd|aud|depcheck"
    r"|(?!npm|pnpm|yarn)[\w-]+ lint|node \S*/eslint(?:\.js)?|gts check|npm(?:@\S+)? audit|audit"
    r"|(?:nyc|c8|istanbul) check-coverage|codecov|coveralls)(?:@\S+)?(?:\s|$)"
)
_CHECKER_SCRIPT = re.compile(r"(?:^|[:_-])(?:\w*lint|format|fmt|prettier|style|audit)(?:$|[:_-])")
_CALL = re.compile(
    r"(?:npm|pnpm|yarn|node)(?: +(?:run-script|run|--run|-s|--silent))* +([\w:.-]+)(?: +(?:-s|--silent))?"
)
_CALL_MANY = re.compile(r"(?:run-[sp]|npm-run-all2?) +(.+)")
_CONCURRENTLY = re.compile(r"""concurrently(?: +(?:-[\w-]+|["']?p?npm:[\w:.*-]+["']?))+""")
_WATCH = re.compile(
    r" --watch(?:All)?(?:=true)?(?= |$)|(?<=vitest) (?:watch|dev|--ui)(?= |$)|(?<=mocha) -w(?= |$)"
)
_STEP = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<!&)&(?!&)|[^&;])+""")
_MAX_SCRIPTS = 100


@dataclass(frozen=True, slots=True)
class Step:
    text: str
    is_script: bool  # `text` names a script that can run as it is; otherwise it is a shell command


def steps_of_tests(scripts: Mapping[str, str]) -> list[Step]:
    for name in (
        name for name in _TEST_SCRIPTS if "no test specified" not in scripts.get(name, "no test specified")
    ):
        # Its `pre` and `post` scripts alone are no tests.
        if _Expander(scripts).commands(scripts[name])[0]:
            return _Expander(scripts).script(name)[0]
    return []


class _Expander:
    """Each method gives the steps to keep, and whether that is all of them, unchanged."""

    def __init__(self, scripts: Mapping[str, str]) -> None:
        self._scripts = scripts
        self._seen: set[str] = set()

    def script(self, name: str) -> tuple[list[Step], bool]:
        if _CHECKER_SCRIPT.search(name) or name in self._seen or len(self._seen) > _MAX_SCRIPTS:
            return [], False
        self._seen.add(name)
        parts = [self.commands(self._scripts.get(f"{hook}{name}", "")) for hook in ("pre", "", "post")]
        if all(whole for _, whole in parts):
            return [Step(name, True)], True
        return [step for steps, _ in parts for step in steps], False

    def commands(self, line: str) -> tuple[list[Step], bool]:
        parts = [part for command in _STEP.findall(line) for part in self._command(command.strip())]
        return [step for steps, _ in parts for step in steps], all(whole for _, whole in parts)

    def _command(self, command: str) -> list[tuple[list[Step], bool]]:
        if (call := _CALL.fullmatch(command)) and call[1] in self._scripts:
            return [self.script(call[1])]
        patterns = []
        if many := _CALL_MANY.fullmatch(command):
            patterns = [word.strip("'\"") for word in many[1].split()]
        elif _CONCURRENTLY.fullmatch(command):
            patterns = re.findall(r"npm:([\w:.*-]+)", command)
        names = [name for pattern in patterns for name in self._scripts if fnmatchcase(name, pattern)]
        # Without a checker among them, concurrent scripts may be a server and its tests.
        if many or any(_CHECKER_SCRIPT.search(name) for name in names):
            return [self.script(name) for name in names]
        call = _CALL.match(command)
        if _CHECKER.match(command) or (call and _CHECKER_SCRIPT.search(call[1])):
            return [([], False)]
        once = _WATCH.sub("", command)
        if re.search(r"(?:react-scripts|craco) test", once) and not re.search(r"CI=|watchAll", once):
            once += " --watchAll=false"
        return [([Step(once, False)], once == command)] if command else []
