"""What CI and the task runners would do to test a Python project, each as plain commands.

tox, nox, Hatch and the rest each have a way to say "install these, set those, run that". All of them are
translated into steps of a shell, such as `pip install` and `pytest`, so that one reader serves for all.
"""

import ast
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from fixhunt.languages.python.manifest import (
    PythonManifest,
    assigned_names,
    lines_of,
    literal,
    read_ini,
    read_toml,
    strings,
)
from fixhunt.languages.python.syntax import parse_or_raise
from fixhunt.languages.workflows import UNKNOWN, ShellStep, make_steps, steps_in, workflow_jobs
from fixhunt.project import table

_TASK_NAMES = (
    "test",
    "tests",
    "unit",
    "unittest",
    "unittests",
    "pytest",
    "test-unit",
    "run",
    "cov",
    "coverage",
)
_UNUSUAL_FACTOR = re.compile(r"main|master|dev|nightly|pre|tip|trunk|pypy|min|low|old|lint|docs|mypy|typ")
_MAX_ENVIRONMENTS = 500


def tasks(manifest: PythonManifest) -> Iterator[list[ShellStep]]:
    """The ways of testing that the project has written down, the most trustworthy first."""
    project = manifest.project
    for job in workflow_jobs(project):
        yield [inner for step in job for inner in _through_make(manifest, step)]
    yield from _tox_ini(manifest)
    yield from _tox_toml(read_toml(project, "tox.toml") or table(manifest.pyproject, "tool", "tox"))
    yield from _nox(project.text("noxfile.py"))
    yield from _hatch(read_toml(project, "hatch.toml") or table(manifest.pyproject, "tool", "hatch"))
    yield from _scripts(manifest)
    yield from (make_steps(project, target) for target in (*_TASK_NAMES, "check") if target != "run")


def _through_make(manifest: PythonManifest, step: ShellStep) -> list[ShellStep]:
    if step.words[0] != "make" or step.folder != ".":
        return [step]
    made = (inner for target in step.words[1:5] for inner in make_steps(manifest.project, target))
    return [ShellStep(inner.words, {**step.env, **inner.env}, inner.folder) for inner in made]


def _install(requirements: list[str], extras: list[str], groups: list[str]) -> ShellStep:
    words = [f".[{','.join(extras)}]"] * bool(extras) + [f"--group={group}" for group in groups]
    for line in requirements:
        words += line.split() if line.startswith("-") else [line]
    return ShellStep(("pip", "install", *words))


def _tox_ini(manifest: PythonManifest) -> Iterator[list[ShellStep]]:
    legacy = strings(table(manifest.pyproject, "tool", "tox").get("legacy_tox_ini"))
    sections = read_ini(manifest.project.text("tox.ini") or "".join(legacy)) or manifest.setup_cfg
    core = sections.get("tox") or sections.get("tox:tox", {})
    factors = _usual_factors(core.get("envlist") or core.get("env_list", ""))
    own = [name for name in sections if re.match(r"testenv:[{.]?(?:py(?!lint|right|up)|test|unit)", name)]
    for name in ("testenv", *own):
        section = sections.get("testenv", {}) | sections.get(name, {})
        values = {key.replace("_", ""): _tox_lines(text, sections, factors) for key, text in section.items()}
        extras, groups = (
            re.findall(r"[\w.-]+", " ".join(values.get(key, []))) for key in ("extras", "dependencygroups")
        )
        assignments = (line.partition("=") for line in values.get("setenv", []))
        env = {variable.strip(): value.strip() for variable, _, value in assignments}
        script = "\n".join([*values.get("commandspre", []), *values.get("commands", [])])
        folder = next(iter(values.get("changedir", [])), ".")
        yield [_install(values.get("deps", []), extras, groups), *steps_in(script, env, folder)]


def _usual_factors(envlist: str) -> set[str]:
    """The factors of the environment that suits this machine best, with the newest released libraries."""
    python = f"py3{sys.version_info.minor}"
    names = [
        re.sub(r"^(?:py)?3\.(?=\d)", "py3", name)
        for name in _alternatives(envlist)
        if not _UNUSUAL_FACTOR.search(name)
    ]
    suiting = [name for name in names if python in name.split("-")]
    suiting = suiting or [name for name in names if re.search(r"\bpy\d*\b", name)] or ["py"]
    return {"py", python, f"3.{sys.version_info.minor}", "linux", *suiting[-1].split("-")}


def _expanded(pattern: str) -> list[str]:
    """As in py{310,311}-django."""
    names = [""]
    for index, part in enumerate(re.split(r"[{}]", pattern)):
        choices = part.split(",") if index % 2 else [part]
        names = [name + choice.strip() for name in names for choice in choices][:_MAX_ENVIRONMENTS]
    return names


def _tox_lines(text: str, sections: Mapping[str, Mapping[str, str]], factors: set[str]) -> list[str]:
    text = re.sub(r"\{\[([^\]]+)\](\w+)\}", lambda use: sections.get(use[1], {}).get(use[2], ""), text)
    lines = []
    for line in lines_of(text.replace("\\\n", " ")):
        conditional = re.fullmatch(r"([\w!{},.-]+(?:, [\w!{},.-]+)*) ?:\s+(.*)", line)
        if not conditional:
            lines.append(line)
        elif any(_holds(name, factors) for name in _alternatives(conditional[1])):
            lines.append(conditional[2])
    return [_substituted(line.removeprefix("- ")) for line in lines]


def _alternatives(condition: str) -> list[str]:
    return [name for part in re.findall(r"(?:\{[^{}]*\}|[^\s,{}])+", condition) for name in _expanded(part)]


def _holds(condition: str, factors: set[str]) -> bool:
    return all((factor.lstrip("!") in factors) != factor.startswith("!") for factor in condition.split("-"))


def _substituted(text: str) -> str:
    """Fills in the placeholders of tox, Hatch and PDM with their defaults."""

    def value(use: re.Match[str]) -> str:
        kind = use[1].replace("_", "").partition(":")[0]
        if kind in ("posargs", "args"):
            return use[1].partition(":")[2]
        if kind == "env":
            return "".join(use[1].split(":", 2)[2:])
        known = {"toxinidir": ".", "toxroot": ".", "root": ".", "envpython": "python", "/": "/", "tty": ""}
        return ":" if use[1] == ":" else known.get(kind, UNKNOWN)

    for _ in range(3):  # they nest
        text = re.sub(r"\{([^{}]*)\}", value, text)
    return text.replace("[]", "")


def _tox_toml(tox: dict[str, Any]) -> Iterator[list[ShellStep]]:
    for own in ({}, *(table(tox, "env", name) for name in _TASK_NAMES if name in table(tox, "env"))):
        section = table(tox, "env_run_base") | own
        deps, extras, groups = (strings(section.get(key)) for key in ("deps", "extras", "dependency_groups"))
        steps = [_install([_substituted(line) for line in deps], extras, groups)]
        env = _variables(section.get("set_env"))
        commands = section.get("commands")
        for command in commands if isinstance(commands, list) else ():
            parts = command if isinstance(command, list) else []
            words = [word for part in parts for word in strings(table(part).get("default", part))]
            steps += steps_in(_substituted(shlex.join(words)), env)
        yield steps


def _variables(declared: object) -> dict[str, str]:
    return {name: _substituted(value) for name, value in table(declared).items() if isinstance(value, str)}


def _nox(source: str) -> Iterator[list[ShellStep]]:
    try:
        tree = parse_or_raise(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    sessions = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.decorator_list]
    for session in sorted(sessions, key=lambda function: function.name not in _TASK_NAMES):
        names = assigned_names([*tree.body, *ast.walk(session)])
        steps = []
        for call in sorted((n for n in ast.walk(session) if isinstance(n, ast.Call)), key=lambda n: n.lineno):
            method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
            words = tuple(w if isinstance(w, str) else UNKNOWN for w in literal(ast.List(call.args), names))
            env: object = next(
                (literal(named.value, names) for named in call.keywords if named.arg == "env"), {}
            )
            if method == "install":
                steps.append(ShellStep(("pip", "install", *words)))
            elif words and method in ("run", "run_install", "run_always"):
                steps.append(ShellStep(words, _variables(env)))
        yield steps


def _hatch(hatch: dict[str, Any]) -> Iterator[list[ShellStep]]:
    environments = table(hatch, "envs")
    for name in (name for name in ("hatch-test", "test", "tests", "default") if name in environments):
        section = table(environments, "default") if name != "hatch-test" else {}
        section = section | table(environments, name)
        packages = strings(section.get("dependencies")) + strings(section.get("extra-dependencies"))
        install = _install(
            packages, strings(section.get("features")), strings(section.get("dependency-groups"))
        )
        scripts = [table(section, "scripts").get(task) for task in _TASK_NAMES]
        lines = [line for script in scripts for line in strings(script)]
        if name != "default":
            lines.append(shlex.join(["pytest", *strings(section.get("default-args"))]))
        yield [install, *steps_in(_substituted("\n".join(lines)), _variables(section.get("env-vars")))]


def _scripts(manifest: PythonManifest) -> Iterator[list[ShellStep]]:
    """Those of PDM, Poe, taskipy, Rye and Pipenv."""
    places = [("pdm", "scripts"), ("poe", "tasks"), ("taskipy", "tasks"), ("rye", "scripts")]
    tables = [table(manifest.pyproject, "tool", *place) for place in places]
    for scripts in (*tables, table(read_toml(manifest.project, "Pipfile"), "scripts")):
        for script in (scripts[name] for name in _TASK_NAMES if name in scripts):
            command = table(script).get("cmd") or table(script).get("shell") or script
            line = command if isinstance(command, str) else shlex.join(strings(command))
            yield steps_in(_substituted(line), _variables(table(script).get("env")))
