"""Finding what a patch uses that the oldest Python that the project supports lacks."""

import ast
import re
import tomllib
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read
from fixhunt.languages.runtimes import Feature, Version, newly_used, shortfall
from fixhunt.project import Project

Oldest = tuple[Version, str]  # and the file that declares it

_UNION = Feature("`X | Y` as a type", (3, 10), rb"\|")
_GENERIC = Feature("a standard class as a generic type, such as `list[int]`", (3, 9), rb"\w\[")
_WITH = Feature("parentheses around the items of `with`", (3, 9), rb"\bwith\s*\(")
_SYNTAX = {
    "JoinedStr": Feature("an f-string", (3, 6), rb"(?i)\b(?:f|fr|rf)['\"]"),
    "AnnAssign": Feature("a variable annotation", (3, 6), rb"\w\s*:"),
    "NamedExpr": Feature("the `:=` operator", (3, 8), rb":="),
    "Match": Feature("the `match` statement", (3, 10), rb"\bmatch\b"),
    "TryStar": Feature("`except*`", (3, 11), rb"except\s*\*"),
}
_POSITIONAL = Feature("a positional-only parameter", (3, 8), rb"/\s*(?:[,):]|$|\n)")
_STAR_INDEX = Feature("`*` in a subscript", (3, 11), rb"[\[,]\s*\*")
# Found as text, since the Python that runs fixhunt may be too old to parse them.
_BY_HINT = [
    Feature("the `type` statement", (3, 12), rb"(?m)^[ \t]*type \w+(?:\[.*\])? = "),
    Feature("a type parameter list", (3, 12), rb"(?m)^[ \t]*(?:class|(?:async )?def) \w+\["),
]
_LIBRARY = {
    (3, 8): "typing.Literal typing.Final typing.Protocol typing.TypedDict functools.cached_property "
    "shlex.join math.prod",
    (3, 9): ".removeprefix .removesuffix functools.cache typing.Annotated",
    (3, 10): "zip(strict=) dataclasses.dataclass(slots=) .bit_count itertools.pairwise typing.TypeAlias "
    "typing.ParamSpec typing.TypeGuard typing.Concatenate types.NoneType",
    (3, 11): "datetime.UTC enum.StrEnum typing.Self typing.Never typing.LiteralString typing.Unpack "
    "typing.NotRequired typing.Required typing.assert_never contextlib.chdir",
    (3, 12): "itertools.batched typing.override collections.abc.Buffer",
    (3, 13): "itertools.batched(strict=) typing.TypeIs typing.ReadOnly warnings.deprecated",
    (3, 14): "map(strict=)",
}
_NAMES = {
    name: Feature(f"`{name}`", since, rb"\b%s\b" % re.findall(r"\w+", name)[-1].encode())
    for since, names in _LIBRARY.items()
    for name in names.split()
}
_FEATURES = [
    _UNION,
    _GENERIC,
    _WITH,
    _POSITIONAL,
    _STAR_INDEX,
    *_SYNTAX.values(),
    *_BY_HINT,
    *_NAMES.values(),
]
_PYTHON_REQUIRES = re.compile(r"""(?m)^[^#\n]*python_requires\W*?=[\s('"]*([^'"\n]*)""")
_CLASSES = re.compile(
    r"list|dict|set|frozenset|tuple|type|re\.(?:Pattern|Match)|contextlib\.Abstract\w+"
    r"|collections\.(?:abc\.\w+|deque|defaultdict|OrderedDict|Counter|ChainMap)"
)
_TYPES = re.compile(rf"None|int|str|bytes|float|bool|complex|object|typing\.[A-Z]\w+|{_CLASSES.pattern}")


def too_new(project: Project, changes: Changes, read: Read) -> dict[str, str]:
    declared = oldest_declared(project)
    if not declared:
        return {}
    # A stub is read by type checkers, and never run.
    sources = {file: content for file, content in changes.items() if file.endswith(".py")}
    found = newly_used((f for f in _FEATURES if f.since > declared[0]), _used_in, sources, read)
    return {file: shortfall(feature, "Python", *declared) for file, feature in found.items()}


def unresolved_annotation(old: ast.AST | None, new: ast.AST | None, oldest: Oldest | None) -> str:
    """A clause on why the oldest declared Python could resolve the old annotation and not the new one."""
    if not oldest:
        return ""
    brought = _in_annotation(new) - _in_annotation(old)
    late = next((f for f in _FEATURES if f.name in brought and f.since > oldest[0]), None)
    return f"something reads the annotation, and {shortfall(late, 'Python', *oldest)}" if late else ""


def _in_annotation(annotation: ast.AST | None) -> set[str]:
    is_quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    text = getattr(annotation, "value", "") if is_quoted else annotation and ast.unparse(annotation)
    return _used_in("", f"_: ({text})".encode())


def oldest_declared(project: Project) -> Oldest | None:
    for folder in project.folders:
        texts = {name: project.text(folder / name) for name in ("pyproject.toml", "setup.cfg", "setup.py")}
        ranges = []
        with suppress(tomllib.TOMLDecodeError, AttributeError):
            manifest = tomllib.loads(texts["pyproject.toml"])
            poetry = manifest.get("tool", {}).get("poetry", {}).get("dependencies", {}).get("python")
            ranges += [(manifest.get("project", {}).get("requires-python") or poetry, "pyproject.toml")]
        for name in ("setup.cfg", "setup.py"):
            ranges += [(allowed, name) for allowed in _PYTHON_REQUIRES.findall(texts[name])]
        for allowed, name in ranges:
            floors = re.findall(r"(?:^|(?<![!<])[>=~^]|\|)[ '\"(]*([23])(?:\.(\d+))?", str(allowed or ""))
            if floors:
                return min((int(major), int(minor or 0)) for major, minor in floors), name
        for name, text in texts.items():
            if listed := re.findall(r"(?m)^[^#\n]*Programming Language :: Python :: (\d)\.(\d+)", text):
                return min((int(major), int(minor)) for major, minor in listed), name
    return None


@lru_cache(maxsize=128)  # a scan asks about the same files again after it leaves a fix out
def _used_in(file: str, source: bytes) -> set[str]:
    used = {feature.name for feature in _BY_HINT if re.search(feature.hint, source)}
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        used |= {feature.name for feature in _Module(ast.parse(source), source).features()}
    return used


class _Module:
    def __init__(self, tree: ast.Module, source: bytes) -> None:
        self._tree = tree
        self._lines = source.splitlines()
        self._imported: dict[str, str] = {}

    def features(self) -> Iterator[Feature]:
        for node in self._tree.body:
            yield from self._in(node, is_type=False, is_local=False)

    def _in(self, node: ast.AST, *, is_type: bool, is_local: bool) -> Iterator[Feature]:
        yield from self._own(node, is_type)
        is_lazy = "__future__.annotations" in self._imported.values()
        is_guarded = isinstance(node, ast.If) and self._name(node.test).endswith("TYPE_CHECKING")
        is_check = isinstance(node, ast.Call) and self._name(node.func) in ("isinstance", "issubclass")
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            is_local = not isinstance(node, ast.ClassDef)
        for field, value in ast.iter_fields(node):
            is_annotation = field in ("annotation", "returns")
            # Neither these nor a local variable's annotation are ever evaluated.
            if is_annotation and (is_lazy or (is_local and isinstance(node, ast.AnnAssign))):
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not (is_guarded and field == "body"):
                    yield from self._in(
                        child, is_type=is_type or is_annotation or is_check, is_local=is_local
                    )

    def _own(self, node: ast.AST, is_type: bool) -> Iterator[Feature]:
        if syntax := _SYNTAX.get(type(node).__name__):
            yield syntax
        names = []
        match node:
            case ast.Import():
                self._imported |= {alias.asname: alias.name for alias in node.names if alias.asname}
            case ast.ImportFrom(level=0):
                names = [f"{node.module}.{alias.name}" for alias in node.names]
                self._imported |= {a.asname or a.name: n for a, n in zip(node.names, names, strict=True)}
            case ast.Attribute():
                names = [self._name(node), f".{node.attr}"]
            case ast.Call():
                names = [f"{self._name(node.func)}({keyword.arg}=)" for keyword in node.keywords]
            case ast.BinOp(op=ast.BitOr()) if is_type or any(map(self._is_type, (node.left, node.right))):
                yield _UNION
            case ast.Subscript() if _CLASSES.fullmatch(self._name(node.value)):
                yield _GENERIC
            case ast.arguments() if node.posonlyargs:
                yield _POSITIONAL
            case ast.With(items=[first, *_]) if any(item.optional_vars for item in node.items):
                head = self._lines[node.lineno - 1][node.col_offset :]
                alone = rb"with\s*\(\s*(?:#.*)?$" if first.context_expr.lineno > node.lineno else rb"(?!)"
                closed = self._lines[node.body[0].lineno - 2].strip().startswith(b"):")
                if (re.match(alone, head) and closed) or re.match(rb"with\s*\(.* as \w+[^()]*\):", head):
                    yield _WITH
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
            index = node.slice
            is_bare = not self._lines[index.lineno - 1][index.col_offset :].startswith(b"(")
            if is_bare and any(isinstance(element, ast.Starred) for element in index.elts):
                yield _STAR_INDEX
        yield from (_NAMES[name] for name in names if name in _NAMES)

    def _is_type(self, node: ast.expr) -> bool:
        return bool(_TYPES.fullmatch(self._name(node.value if isinstance(node, ast.Subscript) else node)))

    def _name(self, node: ast.expr) -> str:
        match node:
            case ast.Name():
                return self._imported.get(node.id, node.id)
            case ast.Attribute():
                return f"{self._name(node.value)}.{node.attr}"
            case ast.Constant(value=None):
                return "None"
        return "?"
