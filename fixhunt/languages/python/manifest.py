"""What a Python project declares: its dependencies, extras and groups, wherever its tools keep them."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from fixhunt.languages.python.syntax import parse_or_raise
from fixhunt.project import Project, table

_REQUIREMENT_FILES = (
    *("*requirements*.txt", "*requirements*.in", "*requirements*.pip", "req*/*.txt", "req*/*.in"),
    *("test*/*requirements*.txt", "ci/*requirements*.txt", "[!.]*/requirements.txt"),
)


class PythonManifest:
    """A broken or missing file declares nothing: the installer will say what is wrong with it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.pyproject = read_toml(project, "pyproject.toml")
        self.setup_cfg = read_ini(project.text("setup.cfg"))

    @cached_property
    def name(self) -> str:
        in_setup_py = re.search(r"""\bname\s*=\s*['"]([\w.-]+)""", self.project.text("setup.py"))
        name = (
            table(self.pyproject, "project").get("name")
            or table(self.pyproject, "tool", "poetry").get("name")
            or self.setup_cfg.get("metadata", {}).get("name")
            or (in_setup_py and in_setup_py[1])
        )
        return canonicalize_name(str(name or ""))

    @property
    def is_package(self) -> bool:
        """Whether the project itself can be installed."""
        if table(self.pyproject, "tool", "poetry").get("package-mode") is False:
            return False
        if table(self.pyproject, "tool", "pdm").get("distribution") is False:
            return False
        has_source = "project" in self.pyproject and self.project.find("src/*/__init__.py")
        return bool(self.project.find("setup.py") or "build-system" in self.pyproject or has_source)

    @property
    def parts(self) -> list[str]:
        """The packages in the folders below, where the top has no manifest of its own."""
        if "project" in self.pyproject or self.project.find("requirements.txt"):
            return []
        files = (*self.project.glob("[!.]*/pyproject.toml"), *self.project.glob("[!.]*/setup.py"))
        names = (f.parent.name for f in files if re.search(r"build-system|setup\(", self.project.text(f)))
        return [f"./{name}" for name in dict.fromkeys(names) if not re.match("doc|example|test", name)]

    @cached_property
    def python(self) -> str:
        """The releases that the project accepts, such as ">=3.12". Empty if it doesn't say."""
        in_setup_py = re.search(r"""python_requires\s*=\s*['"]([^'"]+)""", self.project.text("setup.py"))
        declared = (
            table(self.pyproject, "project").get("requires-python")
            or _specifier(table(self.pyproject, "tool", "poetry", "dependencies").get("python"))
            or self.setup_cfg.get("options", {}).get("python_requires")
            or (in_setup_py and in_setup_py[1])
        )
        specifier = str(declared or "").replace(" ", "")
        return specifier if name_of(f"python{specifier}") == "python" else ""

    @cached_property
    def dependencies(self) -> list[str]:
        return [
            *strings(table(self.pyproject, "project").get("dependencies")),
            *_from_table(table(self.pyproject, "tool", "poetry", "dependencies")),
            *_from_table(table(read_toml(self.project, "Pipfile"), "packages")),
            *lines_of(self.setup_cfg.get("options", {}).get("install_requires", "")),
            *strings(self._setup_arguments.get("install_requires")),
        ]

    @cached_property
    def extras(self) -> dict[str, list[str]]:
        in_setup_cfg = self.setup_cfg.get("options.extras_require", {})
        declared = {
            **table(self._setup_arguments, "extras_require"),
            **table(self.pyproject, "tool", "poetry", "extras"),
            **table(self.pyproject, "tool", "flit", "metadata", "requires-extra"),
            **table(self.pyproject, "tool", "setuptools", "dynamic", "optional-dependencies"),
            **table(self.pyproject, "project", "optional-dependencies"),
            **{name: lines_of(text) for name, text in in_setup_cfg.items()},
        }
        return {name: strings(listed) for name, listed in declared.items()}

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """Dependencies for development, which are no part of the published package."""
        tool, standard = table(self.pyproject, "tool"), table(self.pyproject, "dependency-groups")
        poetry = table(tool, "poetry", "group")
        declared = [
            *((name, _with_included(standard, name)) for name in standard),
            *((name, strings(listed)) for name, listed in table(tool, "pdm", "dev-dependencies").items()),
            *((name, _from_table(table(poetry, name, "dependencies"))) for name in poetry),
            ("dev", _from_table(table(tool, "poetry", "dev-dependencies"))),
            ("dev", strings(table(tool, "uv").get("dev-dependencies"))),
            ("dev", strings(table(tool, "rye").get("dev-dependencies"))),
            ("dev", _from_table(table(read_toml(self.project, "Pipfile"), "dev-packages"))),
            ("test", strings(self._setup_arguments.get("tests_require"))),
            ("test", lines_of(self.setup_cfg.get("options", {}).get("tests_require", ""))),
        ]
        groups: dict[str, list[str]] = {}
        for name, listed in declared:
            if listed:
                groups.setdefault(name, []).extend(listed)
        return groups

    @cached_property
    def requirement_files(self) -> list[str]:
        found = [file for pattern in _REQUIREMENT_FILES for file in self.project.glob(pattern)]
        compiled = [f for f in found if f.suffix != ".in" or f.with_suffix(".txt") not in found]
        return list(dict.fromkeys(str(file.relative_to(self.project.directory)) for file in compiled))

    @property
    def locked_by_pipenv(self) -> list[str]:
        with suppress(ValueError, RecursionError):
            lock = json.loads(self.project.text("Pipfile.lock"))
            return _from_table(table(lock, "develop") | table(lock, "default"))
        return []

    def from_the_index(self, requirements: Iterable[str]) -> list[str]:
        """Less those that have a source of their own: a stranger's package may bear the same name."""
        elsewhere = {name_of(name) for name in table(self.pyproject, "tool", "uv", "sources")}
        return [line for line in requirements if name_of(line) not in elsewhere]

    def listed_in(self, file: str) -> list[str]:
        """The requirements in a file and in those that it includes."""
        files, found = [Path(file)], []
        for current in files:
            for line in lines_of(self.project.text(current)):
                included = re.fullmatch(r"(?:-r|--requirement)[ =]*([\w./-]{1,200})", line)
                if included and len(files) < 20:
                    files.append(current.parent / included[1])
                found.append(line.split(" --hash")[0].strip(" \\"))
        return [line for line in found if name_of(line)]

    @cached_property
    def _setup_arguments(self) -> dict[str, Any]:
        """The keyword arguments in setup.py, as far as they are written out."""
        try:
            nodes = list(ast.walk(parse_or_raise(self.project.text("setup.py"))))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return {}
        names = assigned_names(nodes)
        return {n.arg: literal(n.value, names) for n in nodes if isinstance(n, ast.keyword) and n.arg}


def assigned_names(nodes: Iterable[ast.AST]) -> dict[str, ast.expr]:
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    return {t.id: node.value for node in assignments for t in node.targets if isinstance(t, ast.Name)}


def literal(node: ast.expr | None, names: dict[str, ast.expr], depth: int = 6) -> Any:
    """An expression's value, with None for each part that only running it would tell."""
    match node if depth else None:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return literal(names.get(name), names, depth - 1)
        case ast.Starred(inner):
            return literal(inner, names, depth - 1)
        case ast.BinOp(left, ast.Add(), right):
            return literal(ast.List([left, right]), names, depth)
        case ast.List(items) | ast.Tuple(items):
            values = [literal(item, names, depth - 1) for item in items]
            return [part for value in values for part in (value if isinstance(value, list) else [value])]
        case ast.Dict(keys, entries):
            pairs = zip(keys, entries, strict=True)
            return {str(literal(k, names, depth - 1)): literal(v, names, depth - 1) for k, v in pairs}
    return None


def read_toml(project: Project, name: str) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        return tomllib.loads(project.text(name))
    return {}


def read_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error):
        parser.read_string(text)
        return {section: dict(parser[section]) for section in parser.sections()}
    return {}


def strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def lines_of(text: str) -> list[str]:
    lines = (re.split(r"(?:^|\s)#", line)[0].strip() for line in text.splitlines())
    return [line for line in lines if line]


def name_of(requirement: str) -> str:
    """The package's canonical name. Empty for anything but a requirement, such as an option or a path."""
    with suppress(InvalidRequirement):
        return canonicalize_name(Requirement(requirement).name)
    return ""


def _with_included(groups: dict[str, Any], name: str) -> list[str]:
    names, found = [name], []
    for current in names:
        listed = groups.get(current)
        for item in listed if isinstance(listed, list) else ():
            included = table(item).get("include-group")
            names += [included] if isinstance(included, str) and included not in names else []
            found += strings(item)
    return found


def _from_table(packages: dict[str, Any]) -> list[str]:
    """Poetry's and Pipenv's entries as ordinary requirements."""

    def requirements() -> Iterator[str]:
        for name, entry in packages.items():
            details = table(entry)
            if name != "python" and not details.keys() & {"optional", "path", "git", "url", "source"}:
                extras = ",".join(strings(details.get("extras")))
                version = _specifier(details.get("version", entry))
                marker = "".join(f"; {marker}" for marker in strings(details.get("markers")))
                yield name + f"[{extras}]" * bool(extras) + version + marker

    return list(requirements())


def _specifier(version: object) -> str:
    """A Poetry constraint in the standard's terms. Empty where those have nothing like it."""
    text = version.replace(" ", "") if isinstance(version, str) else ""
    if caret := re.fullmatch(r"\^((0\.)?(\d{1,9})[\w.]*)", text):
        return f">={caret[1]},<{caret[2] or ''}{int(caret[3]) + 1}"
    if tilde := re.fullmatch(r"~((\d+\.\d+)[\w.]*)", text):
        return f">={tilde[1]},=={tilde[2]}.*"
    text = f"=={text}" if text[:1].isdigit() else text
    return text if name_of(f"a{text}") == "a" else ""
