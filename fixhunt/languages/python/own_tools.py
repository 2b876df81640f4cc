"""The type checkers and formatters that a Python project uses."""

import ast
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read
from fixhunt.languages.own_tools import Checker, Formatter, OwnTools, ToolPackage, has_text, task_text
from fixhunt.languages.python.syntax import parse_or_raise
from fixhunt.languages.workflows import steps_in
from fixhunt.project import Project

_MYPY = ToolPackage("pypi", "mypy", "mypy", "2.5.0", ("mirrors-mypy",), needs_python=True)
_PYRIGHT = ToolPackage("npm", "pyright", "pyright", "1.1.414", ("pyright-python",), pinned_on_pypi=True)
_TY = ToolPackage("pypi", "ty", "ty", "1.5.0", ("ty-pre-commit",))
_RUFF = ToolPackage("pypi", "ruff", "ruff")
_BLACK = ToolPackage(
    "pypi", "black", "black", "26.12.0", ("black-pre-commit-mirror", "black"), needs_python=True
)
_ISORT = ToolPackage("pypi", "isort", "isort", "9.0.2", ("mirrors-isort", "isort"), needs_python=True)

_SOURCES = (".py", ".pyi")
_MYPY_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_MYPY_ERROR = re.compile(
    r"(?m)^(?P<file>[^:\n]+):(?P<line>\d+)(?::\d+)*: error: (?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?$"
)
_PYRIGHT_ERROR = re.compile(
    r"(?m)^ *(?P<file>[^:\n]+):(?P<line>\d+):\d+ - error: (?P<message>.*?)"
    r"(?:\n[ \xa0]{3}.*?)*(?: \((?P<code>report\w+)\))?$"
)
_TY_ERROR = re.compile(
    r"(?m)^(?P<file>[^:\n]+):(?P<line>\d+):\d+: error\[(?P<code>[\w-]+)\]:? (?P<message>.*)"
)
# The start of a command in a script, or of a task's value.
_STARTS = r"""(?:^[ \t]*@?|run: *|&& *|\w *= *["']?(?=\w+ )|\b(?:run|uvx|-m) +(?:--\S+ +)*|/bin/)"""
_DIRECTIVE = re.compile(rb"# *(?:type|mypy|pyright|ty):")


def _checkers(project: Project, changes: Changes, read: Read) -> list[Checker]:
    sources = [file for file in changes if file.endswith(_SOURCES)]
    if all(_is_layout(read(file), changes[file]) for file in sources):
        return []
    as_users = (_users_checker(project, file, read(file), changes[file]) for file in sources)
    return [*_configured_checkers(project), *filter(None, as_users)]


def _configured_checkers(project: Project) -> Iterator[Checker]:
    tasks = task_text(project)
    calls = _calls("mypy", tasks, project)
    if calls or has_text(project, r"\[(?:tool\.)?mypy\]", *_MYPY_FILES) or "mirrors-mypy" in tasks:
        # Without a target, mypy takes those of its configuration, or stops at once.
        packages = [file.parent.name for file in project.glob("*/__init__.py")]
        modules = [file.name for file in project.glob("*.py") if file.name != "setup.py"]
        guesses = [["."], ["src"] if project.find("src") else packages, modules]
        ways = [*calls, [], *guesses]
        yield _mypy("the project's own mypy", *(shlex.join(["mypy", "--no-pretty", *way]) for way in ways))
    calls = _calls("pyright", tasks, project)
    if (
        calls
        or project.find("pyrightconfig.json")
        or has_text(project, r"\[tool\.pyright\]", "pyproject.toml")
    ):
        yield Checker(
            name="the project's own pyright",
            commands=tuple(dict.fromkeys(shlex.join(["pyright", *way]) for way in [*calls, []])),
            error=_PYRIGHT_ERROR,
            package=_PYRIGHT,
            extensions=_SOURCES,
            gives_up=(2, 3, 4),
        )
    calls = _calls("ty check", tasks, project)
    if calls or project.find("ty.toml") or has_text(project, r"\[tool\.ty[.\]]", "pyproject.toml"):
        check = ["ty", "check", "--output-format=concise"]
        yield Checker(
            name="the project's own ty",
            commands=tuple(dict.fromkeys(shlex.join([*check, *way]) for way in [*calls, []])),
            error=_TY_ERROR,
            package=_TY,
            extensions=_SOURCES,
            gives_up=(2, 101),
        )


def _mypy(name: str, *commands: str) -> Checker:
    return Checker(
        name=name,
        commands=tuple(dict.fromkeys(commands)),
        error=_MYPY_ERROR,
        package=_MYPY,
        extensions=_SOURCES,
        gives_up=(2,),
        cache_variable="MYPY_CACHE_DIR",
    )


def _calls(program: str, tasks: str, project: Project) -> list[list[str]]:
    """The arguments with which the project's tasks first start this program, if they do."""
    for call in re.finditer(rf"""(?m){_STARTS}{program}(?=[ \t]|$)(?![ \t]*[=<>~;\[])([^"'\n]*)""", tasks):
        line = re.sub(r"\{posargs:?([^}]*)\}", r"\1", call[1])
        words = list(steps_in(f"program {line}")[0].words[1:])
        is_about_output = re.search(r"[${]|--(?:verifytypes|version|install-types|watch|output)", line)
        has_target = any((project.directory / word[:200]).exists() for word in words)
        if not is_about_output and (has_target or not words or words[0].startswith("-")):
            return [words]
    return []


def _users_checker(project: Project, file: str, old: bytes | None, new: bytes | None) -> Checker | None:
    """A package with `py.typed` promises its exports to its users' checkers, which its own doesn't test."""
    exported = _reexports(old)
    if new is None or exported <= _reexports(new):
        return None
    path = PurePosixPath(file).with_suffix("")
    typed = [folder for folder in path.parents[:-1] if project.find(f"{folder}/py.typed")]
    if not typed:
        return None
    root = typed[-1].parent
    parts = path.relative_to(root).parts
    if not all(part.isidentifier() and not re.match("_(?!_)", part) for part in parts):
        return None
    program = f"from {'.'.join(parts).removesuffix('.__init__')} import {', '.join(sorted(exported))}"
    words = ["mypy", "--config-file=", "--strict", "--follow-imports=silent", "-c", program]
    command = f"MYPYPATH={shlex.quote(str(root))} {shlex.join(words)}"
    return replace(_mypy("mypy, run as by a user of the package,", command), about=file)


def _reexports(source: bytes | None) -> set[str]:
    """The imported names that a module exports in the eyes of a type checker."""
    imported, exported = set(), set()
    tree = _parsed(source)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.alias):
            imported.add(node.asname or node.name)
            exported |= {node.name} if node.asname == node.name else set()
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and target.id == "__all__":
                exported |= {str(each.value) for each in ast.walk(node) if isinstance(each, ast.Constant)}
    return imported & exported


def _is_layout(old: bytes | None, new: bytes | None) -> bool:
    """A comment that a checker reads counts for the line that it is on, so there layout matters."""
    if old is None or new is None or _DIRECTIVE.search(old) or _DIRECTIVE.search(new):
        return False
    before, after = _parsed(old), _parsed(new)
    return bool(before and after and ast.dump(before) == ast.dump(after))


def _parsed(source: bytes | None) -> ast.Module | None:
    try:
        return parse_or_raise(source or b"")
    except (SyntaxError, ValueError, RecursionError):
        return None


def _formatters(project: Project) -> list[Formatter]:
    tasks = task_text(project)

    def uses(program: str) -> bool:
        return bool(re.search(rf"(?m)id: *{program}\b|\[tool\.{program}\]|{_STARTS}{program} +[-.\w]", tasks))

    def formatter(command: str, package: ToolPackage, *, is_presumed: bool = False) -> Formatter:
        return Formatter(command=command, package=package, extensions=_SOURCES, is_presumed=is_presumed)

    found = []
    has_ruff = bool(
        project.find("ruff.toml", ".ruff.toml", upwards=True)
        or re.search(r"\[tool\.ruff|ruff-pre-commit", tasks)
    )
    if has_ruff:
        # This sorts imports only where the project enables that rule.
        sort = "ruff check --no-cache --force-exclude --quiet --exit-zero --fix --fixable I001"
        found.append(formatter(sort, _RUFF))
    sections = r"\[(?:tool:)?isort\]"
    if uses("isort") or project.find(".isort.cfg") or has_text(project, sections, "setup.cfg", "tox.ini"):
        found.append(formatter("isort --quiet --filter-files", _ISORT))
    formats_with_ruff = bool(
        re.search(r"""\bruff["', -]+format\b|\[tool\.ruff\.format\]""", tasks)
        or has_text(project, r"\[format\]", "ruff.toml", ".ruff.toml")
    )
    if uses("black") and not formats_with_ruff:
        found.append(formatter("black --quiet", _BLACK))
    elif formats_with_ruff or has_ruff:
        command = "ruff format --no-cache --force-exclude"
        found.append(formatter(command, _RUFF, is_presumed=not formats_with_ruff))
    return found


OWN_TOOLS = OwnTools(_checkers, _formatters)
