"""What the guards of a repair know of Python: a file's outline, and the names that matter."""

import ast
import builtins
import copy
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from functools import partial

from fixhunt.languages.guards import (
    LOGGING,
    Block,
    Effect,
    FunctionOutline,
    Guards,
    Handler,
    Outline,
    Power,
    assigning,
    class_in,
    last_name,
)
from fixhunt.languages.python.steps import step_of
from fixhunt.languages.python.syntax import parse_or_raise

_PATCHER = re.compile(r"(^|\.)(patch(\.\w+)?|setattr|delattr|setitem|\w*Mock|create_autospec|throw)$")
_EMPTY = re.compile(r"(dict|list|set|tuple|str|bytes|int|float|frozenset)\(\)|float\('nan'\)|\[\]|\{\}|\(\)")


def _outline(path: str, source: bytes) -> Outline | None:
    try:
        tree = parse_or_raise(source)
        tokens = list(tokenize.tokenize(io.BytesIO(source).readline))
    except (SyntaxError, ValueError, tokenize.TokenError):
        return None
    reader = _Reader(tree, source.decode(errors="replace").split("\n"))
    reader.visit(tree)
    reader.found.comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
    reader.found.blocks = _blocks_of(tree.body)
    return reader.found


class _Reader(ast.NodeVisitor):
    def __init__(self, tree: ast.Module, lines: list[str]) -> None:
        self.found = Outline()
        self.lines = lines
        self.imported = dict(_imports(tree))
        self.owner = ""

    def visit(self, node: ast.AST) -> None:
        found, owner = self.found, self.owner
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and _effect(node) is Effect.WORKS:
            found.work.append(ast.unparse(node))
        match node:
            case ast.Name() | ast.Attribute() if isinstance(node.ctx, ast.Load):
                found.uses.append(self.name(node))
                while isinstance(node, ast.Attribute):
                    node = node.value
                if not isinstance(node, ast.Name):
                    self.visit(node)
                return
            case ast.Subscript(ctx=ast.Store()) if self.name(node.value) == "os.environ":
                self.visit(node.slice)
                return
            case ast.Constant(str() as text):
                found.strings.append(text)
            case ast.ImportFrom(module, [ast.alias("*")]):
                found.uses.append(module or "")
            case ast.Raise(ast.expr() as error):
                found.raised.append(class_in(self.name(error.func if isinstance(error, ast.Call) else error)))
            case ast.If(test) | ast.IfExp(test):
                found.conditions.append(ast.unparse(test))
            case ast.Call(func) if _PATCHER.search(self.name(func)):
                found.patches.append(ast.unparse(node))
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str() as attribute), *_]):
                found.uses.append(f"{self.name(holder)}.{attribute}")
            case ast.Assign(targets) if any(map(self.is_patched, targets)):
                found.patches.append(ast.unparse(node))
            case ast.ClassDef(name):
                self.owner = name
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                end = next((n for n, each in enumerate(node.body) if isinstance(each, ast.Return)), None)
                effects = tuple(map(_effect, node.body if end is None else node.body[: end + 1]))
                lines = range(node.lineno, (node.end_lineno or 0) + 1)
                found.functions.append(FunctionOutline(node.name, owner, lines, effects))
        found.handlers += self.handlers(node)
        self.generic_visit(node)
        self.owner = owner

    def handlers(self, node: ast.AST) -> Iterator[Handler]:
        if isinstance(node, ast.Try | ast.TryStar):
            for handler in node.handlers:
                types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
                caught = tuple(last_name(self.name(each)) for each in types if each)
                yield Handler(caught, _handling(handler.body), self.source(node.body))
            if any(map(_leaves, node.finalbody)):
                yield Handler((), (Effect.NOTHING,), self.source(node.body))
        elif isinstance(node, ast.With | ast.AsyncWith):
            for call in (item.context_expr for item in node.items):
                if isinstance(call, ast.Call) and last_name(self.name(call.func)) == "suppress":
                    caught = tuple(last_name(self.name(each)) for each in call.args)
                    yield Handler(caught, (Effect.NOTHING,), self.source(node.body))

    def name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}".removeprefix("builtins.")
        return self.imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def is_patched(self, target: ast.expr) -> bool:
        root = target
        while isinstance(root, ast.Attribute):
            root = root.value
        is_imported = isinstance(root, ast.Name) and root.id in self.imported
        return isinstance(target, ast.Attribute) and (is_imported or target.attr == "side_effect")

    def source(self, body: Sequence[ast.stmt]) -> str:
        return "\n".join(self.lines[body[0].lineno - 1 : body[-1].end_lineno])


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((alias.asname or alias.name, f"{module}.{alias.name}") for alias in node.names)


def _leaves(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return any(map(_leaves, [*node.body, *node.orelse]))
    return isinstance(node, ast.Return | ast.Continue | ast.Break)


def _handling(body: Sequence[ast.stmt]) -> tuple[Effect, ...]:
    falls_through = isinstance(body[-1], ast.If) and not body[-1].orelse
    return (*_effects(body), *[Effect.NOTHING] * falls_through)


def _effects(body: Sequence[ast.stmt]) -> Iterator[Effect]:
    for node in body:
        yield from _effects([*node.body, *node.orelse]) if isinstance(node, ast.If) else [_effect(node)]


def _effect(node: ast.stmt) -> Effect:
    match node:
        case ast.Raise():
            return Effect.RAISES
        case ast.Pass() | ast.Continue() | ast.Break() | ast.Delete([ast.Name()]):
            return Effect.NOTHING
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant() | ast.Name()):
            return Effect.NOTHING
        case ast.Expr(ast.Call(func)) if LOGGING.search(ast.unparse(func)):
            return Effect.LOGS
        case ast.Assign([ast.Name("_")], ast.Name()):
            return Effect.NOTHING
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return assigning(_worth(value))
        case ast.Return(value) | ast.Expr(ast.Yield(value) | ast.YieldFrom(value)):
            return _worth(value)
    return Effect.WORKS


def _worth(value: ast.expr | None) -> Effect:
    match value:
        case ast.Constant(str() | bytes() as text) if text:
            return Effect.CONSTANT
        case None | ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
            return Effect.NOTHING
        case ast.Tuple(parts) if all(_worth(part) is Effect.NOTHING for part in parts):
            return Effect.NOTHING
    return Effect.NOTHING if value and _EMPTY.fullmatch(ast.unparse(value)) else Effect.WORKS


_HOOK = re.compile(r"(?i)(async)?(set_?up|tear_?down)\w*|pytestmark|__test__|load_tests|pytest_\w+")


def _blocks_of(body: Sequence[ast.stmt]) -> tuple[Block, ...]:
    """A test file as blocks: classes may gain tests, tests statements, imports names, and tables rows."""
    return tuple(block for node in body for block in _blocks(node))


def _blocks(node: ast.stmt) -> Iterator[Block]:
    node = copy.copy(node)
    match node:
        case ast.Import(names) | ast.ImportFrom(names=names):
            for alias in names:
                node.names = [alias]
                yield Block(ast.unparse(node), name=alias.asname or alias.name)
        case ast.ClassDef(name, body=body):
            node.body = []
            yield Block(ast.unparse(node), _blocks_of(body), name)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            node.decorator_list = copy.deepcopy(node.decorator_list)
            rows = [row for decorator in node.decorator_list for row in _take_cases(decorator)]
            is_hook = _HOOK.fullmatch(node.name) or "autouse" in "".join(
                map(ast.unparse, node.decorator_list)
            )
            if node.name.startswith("test") and "fixture" not in "".join(
                map(ast.unparse, node.decorator_list)
            ):
                steps = (Block(ast.unparse(each), step=partial(step_of, each)) for each in node.body)
                rows.append(Block("its body", tuple(steps)))
                node.body = [ast.Pass()]
            yield Block(ast.unparse(node), tuple(rows), node.name, bool(is_hook))
        case ast.Assign([ast.Name(name)], ast.List(cases)) if not _HOOK.fullmatch(name):
            yield Block(f"{name} = []", tuple(Block(ast.unparse(case)) for case in cases), name)
        case ast.Assign([ast.Name(name) | ast.Attribute(attr=name)]) | ast.Delete([ast.Name(name)]):
            yield Block(ast.unparse(node), (), name, bool(_HOOK.fullmatch(name)))
        case _:
            yield Block(ast.unparse(node))


def _take_cases(decorator: ast.expr) -> list[Block]:
    match decorator:
        case ast.Call(ast.Attribute(attr="parametrize"), [names, ast.List() | ast.Tuple() as table]):
            cases, table.elts = table.elts, []
            return [Block(f"{ast.unparse(names)}: {ast.unparse(case)}") for case in cases]
    return []


def _ancestors(name: str) -> set[str]:
    found = getattr(builtins, name, None)
    mro = found.__mro__ if isinstance(found, type) else ()
    return {alias for alias, value in vars(builtins).items() if value in mro}


GUARDS = Guards(
    title="Python",
    suffixes=(".py", ".pyi"),
    interpreter=b"python",
    outline=_outline,
    prints={".py": 'print("%s", flush=True)'},
    root_exceptions=frozenset(["BaseException", "Exception"]),
    ancestors=_ancestors,
    powers={
        Power.NETWORK: r"(socket|requests|httpx|aiohttp|urllib3|urllib\.request|http\.client|smtplib|ftplib"
        r"|telnetlib|xmlrpc|webbrowser|websockets?|paramiko|boto3)(?=\.)|asyncio\.open_connection",
        Power.PROGRAMS: r"subprocess|pty(?=\.)|ctypes|os\.(system|popen|fork|(exec|spawn|posix_spawn)\w*)"
        r"|asyncio\.create_subprocess\w+",
        Power.EVAL: r"(eval|exec|compile|__import__|__builtins__)$|importlib\.import_module|runpy"
        r"|(pickle|marshal)\.loads?",
        Power.ENVIRONMENT: r"os\.(environb?|getenvb?)|(keyring|netrc|getpass|dotenv)(?=\.)",
    },
    exits=r"exit|quit|SystemExit|sys\.exit|os\.(_exit|abort|kill\w*)|pytest\.exit|atexit\.register",
    skips_tests=r"(pytest|unittest)\b.*\.(skip\w*|xfail|importorskip|expectedFailure|SkipTest)"
    r"|self\.skipTest",
    detects_tests=r"^(require:)?(_?pytest|unittest)\b|PYTEST_"
    r"|^(inspect\.(stack|currentframe)|sys\._getframe|traceback\.(extract|format)_stack)$",
    reads_file=r"(.*\.)?(open|read|read_text|read_bytes|readlines)",
    finds_source_file=r".*\.__file__",
    reads_source=r"inspect\.getsource\w*|.*\.__code__(\..*)?|(dis|linecache)\.\w+",
    compares_exactly=r"^assert (?!not ).* == |\.assert(?!Not)\w*Equals?\("
    r"|\bassert_(\w*equal|allclose|\w+_with)\(",
    dependency_files=r"""
        pyproject\.toml | setup\.(py|cfg) | pipfile | [^/]*(requirements|constraints)[^/]*\.(txt|in)
        | requirements/.*\.(txt|in) | environment\.ya?ml | [^/]*\.pth | site-packages/.*""",
    runner_files=r"conftest\.py | (pytest|tox)\.(ini|toml) | noxfile\.py | (site|user)customize\.py"
    r" | mypy\.ini",
)
