"""Finding what a patch uses that the oldest Python that the project supports lacks."""

import ast
import re
import tomllib
import warnings
from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from fixhunt.languages.python.syntax import parse_or_raise
from fixhunt.languages.runtimes import Feature, OldestRuntime, Use, Version, line_starts
from fixhunt.project import Project

# Hints start with a plain character where they can, since those are found many times faster.
_UNION = Feature("`X | Y` as a type", (3, 10), rb"\|")
_GENERIC = Feature("a standard class as a generic type, such as `list[int]`", (3, 9), rb"\[(?<=\w\[)")
_WITH = Feature("parentheses around the items of `with`", (3, 9), rb"with\s*\(")
_SYNTAX = {
    "Nonlocal": Feature("`nonlocal`", (3, 0), rb"nonlocal"),
    "YieldFrom": Feature("`yield from`", (3, 3), rb"yield\s+from"),
    "JoinedStr": Feature("an f-string", (3, 6), rb"[fF][rR]?['\"]"),
    "AnnAssign": Feature("a variable annotation", (3, 6), rb":[ \t]*\S"),
    "NamedExpr": Feature("the `:=` operator", (3, 8), rb":="),
    "Match": Feature("the `match` statement", (3, 10), rb"match\b"),
    "TryStar": Feature("`except*`", (3, 11), rb"except\s*\*"),
}
_POSITIONAL = Feature("a positional-only parameter", (3, 8), rb"/\s*(?:[,):]|$|\n)")
_STAR_INDEX = Feature("`*` in a subscript", (3, 11), rb"[\[,]\s*\*")
_ANNOTATION = Feature("a function annotation", (3, 0), rb"->|:[ \t]*\S")
_KEYWORD_ONLY = Feature("a keyword-only parameter", (3, 0), rb"\*")
_CAUSE = Feature("`raise … from`", (3, 0), rb"from")
_BARE_SUPER = Feature("`super()` without arguments", (3, 0), rb"super\(")
_BARE_CLASS = Feature("a new-style class without a base", (3, 0), rb"class")
_UNPACKING = Feature("unpacking in a list, tuple, set or dict", (3, 5), rb"\*")
_LAST_COMMA = Feature("a comma after `*args` or `**kwargs`", (3, 6), rb"\*")
_FUTURES = {
    f"__future__.{name}": Feature(f"doing without `{name}`", (3, 0), rb"")
    for name in ("absolute_import", "division", "print_function", "unicode_literals")
}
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
    name: Feature(f"`{name}`", since, rb"%s\b" % re.findall(r"\w+", name)[-1].encode())
    for since, names in _LIBRARY.items()
    for name in names.split()
}
_FEATURES = [
    _UNION,
    _GENERIC,
    _WITH,
    _POSITIONAL,
    _STAR_INDEX,
    *(_ANNOTATION, _KEYWORD_ONLY, _CAUSE, _BARE_SUPER, _BARE_CLASS, _UNPACKING, _LAST_COMMA),
    *_FUTURES.values(),
    *_SYNTAX.values(),
    *_BY_HINT,
    *_NAMES.values(),
]
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEAVES = (ast.Name, ast.Constant, ast.expr_context)  # most nodes are these, which use no feature
_PYTHON_REQUIRES = re.compile(r"""(?m)^[^#\n]*python_requires\W*?=[\s('"]*([^'"\n]*)""")
_CLASSES = re.compile(
    r"list|dict|set|frozenset|tuple|type|re\.(?:Pattern|Match)|contextlib\.Abstract\w+"
    r"|collections\.(?:abc\.\w+|deque|defaultdict|OrderedDict|Counter|ChainMap)"
)
_TYPES = re.compile(rf"None|int|str|bytes|float|bool|complex|object|typing\.[A-Z]\w+|{_CLASSES.pattern}")


def oldest_runtime(project: Project) -> OldestRuntime | None:
    declared = _declared(project)
    return OldestRuntime("Python", *declared, _FEATURES, _uses_in) if declared else None


def unresolved_annotation(old: ast.AST | None, new: ast.AST | None, oldest: OldestRuntime | None) -> str:
    """A clause on why the oldest declared Python could resolve the old annotation and not the new one."""
    if not oldest:
        return ""
    brought = _in_annotation(new) - _in_annotation(old)
    late = next((feature for feature in _FEATURES if feature in brought and oldest.lacks(feature)), None)
    return f"something reads the annotation, and {oldest.shortfall(late)}" if late else ""


def _in_annotation(annotation: ast.AST | None) -> set[Feature]:
    is_quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    text = getattr(annotation, "value", "") if is_quoted else annotation and ast.unparse(annotation)
    return {feature for feature, _ in _uses(f"_: ({text})".encode())}


def _declared(project: Project) -> tuple[Version, str] | None:
    """The oldest version, and the file that declares it."""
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


def _uses_in(file: str, source: bytes) -> set[Use]:
    return _uses(source) if file.endswith(".py") else set()  # a stub is read by type checkers, and never run


@lru_cache(maxsize=8)  # each change to a file is compared with the same original
def _uses(source: bytes) -> set[Use]:
    starts = line_starts(source)
    uses = {
        (feature, bisect(starts, match.start()))
        for feature in _BY_HINT
        for match in re.finditer(feature.hint, source)
    }
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        uses |= _Module(source).uses
    return uses


class _Module:
    """The features in the code of a module that is evaluated."""

    def __init__(self, source: bytes) -> None:
        self.uses: set[Use] = set()
        self._lines = source.splitlines()
        self._imported: dict[str, str] = {}
        self._global: set[str] = set()
        for node in parse_or_raise(source).body:
            self._visit(node, is_type=False, is_local=False)
        self.uses.update((_FUTURES[name], 0) for name in _FUTURES.keys() - self._imported.values())

    def _visit(self, node: ast.AST, *, is_type: bool, is_local: bool) -> None:
        if isinstance(node, ast.expr | ast.stmt):
            self.uses.update((feature, node.lineno) for feature in self._own(node, is_type))
            self.uses.update((feature, node.lineno) for feature in _beyond_python_2(node))
        elif isinstance(node, ast.arguments) and node.posonlyargs:
            self.uses.add((_POSITIONAL, node.posonlyargs[-1].lineno))
        imported_outside = self._imported
        is_scope = isinstance(node, _SCOPES)
        if is_scope:
            is_local = not isinstance(node, ast.ClassDef)
            self._imported = dict(imported_outside)
        if isinstance(node, ast.Call) and self._name(node.func) in ("isinstance", "issubclass"):
            is_type = True
        for field, value in ast.iter_fields(node):
            is_annotation = field in ("annotation", "returns")
            if is_annotation and self._has_idle_annotation(node, is_local):
                continue
            if field == "body" and self._is_for_type_checkers(node):
                continue
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, _LEAVES):
                    self._visit(child, is_type=is_type or is_annotation, is_local=is_local)
        if is_scope:
            shared = {name: self._imported[name] for name in self._global & self._imported.keys()}
            self._imported = imported_outside | shared

    def _has_idle_annotation(self, node: ast.AST, is_local: bool) -> bool:
        """Whether it is never evaluated, like that of a local variable."""
        is_lazy = "__future__.annotations" in self._imported.values()
        return is_lazy or (is_local and isinstance(node, ast.AnnAssign))

    def _is_for_type_checkers(self, node: ast.AST) -> bool:
        return isinstance(node, ast.If) and self._name(node.test).endswith("TYPE_CHECKING")

    def _own(self, node: ast.AST, is_type: bool) -> Iterator[Feature]:
        if syntax := _SYNTAX.get(type(node).__name__):
            yield syntax
        names = []
        match node:
            case ast.Global():
                self._global.update(node.names)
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
            case ast.With(items=[first, *_]) if any(item.optional_vars for item in node.items):
                head = self._lines[node.lineno - 1][node.col_offset :]
                alone = rb"with\s*\(\s*(?:#.*)?$" if first.context_expr.lineno > node.lineno else rb"(?!)"
                closed = self._lines[node.body[0].lineno - 2].strip().startswith(b"):")
                if (re.match(alone, head) and closed) or re.match(rb"with\s*\(.* as \w+[^()]*\):", head):
                    yield _WITH
        for last in _last_if_starred(node):
            if self._lines[(last.end_lineno or 1) - 1][last.end_col_offset :].lstrip().startswith(b","):
                self.uses.add((_LAST_COMMA, last.end_lineno or 0))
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


def _beyond_python_2(node: ast.AST) -> Iterator[Feature]:
    match node:
        case ast.FunctionDef(args=given):
            parameters = [*given.args, *given.kwonlyargs, *filter(None, (given.vararg, given.kwarg))]
            if node.returns or any(parameter.annotation for parameter in parameters):
                yield _ANNOTATION
            if given.kwonlyargs:
                yield _KEYWORD_ONLY
        case ast.Raise() if node.cause:
            yield _CAUSE
        case ast.Call(func=ast.Name(id="super"), args=[]):
            yield _BARE_SUPER
        case ast.ClassDef(bases=[]):
            yield _BARE_CLASS
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            if any(isinstance(item, ast.Starred) for item in items):
                yield _UNPACKING
        case ast.Dict() if None in node.keys:
            yield _UNPACKING


def _last_if_starred(node: ast.AST) -> list[ast.arg | ast.expr]:
    """The `*args` or `**kwargs` that a definition or a call ends with."""
    match node:
        case ast.FunctionDef(args=ast.arguments(kwarg=ast.arg() as last)):
            return [last]
        case ast.FunctionDef(args=ast.arguments(vararg=ast.arg() as last, kwonlyargs=[])):
            return [last]
        case ast.Call(keywords=[*_, ast.keyword(arg=None, value=value)]):
            return [value]
        case ast.Call(args=[*_, ast.Starred() as starred], keywords=[]):
            return [starred]
    return []
