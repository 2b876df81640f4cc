"""What one statement of a Python test does to the statements around it."""

import ast
import re

from fixhunt.languages.guards import ALTERING, Step

_ASSERTION = re.compile(r"(^|\.)(assert\w*|raises|warns)$")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEAVING = (ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal)


def step_of(statement: ast.stmt) -> Step:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    binds = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    replaces = binds if isinstance(statement, ast.Assign | ast.AnnAssign) else set()
    if isinstance(statement, ast.AugAssign):
        reads |= binds
    elif isinstance(statement, _DEFINITIONS):
        binds = replaces = {statement.name}
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        binds = replaces = {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    has_closure = any(isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.GeneratorExp)) for node in nodes)
    return Step(
        code=ast.unparse(statement),
        reads=frozenset(reads),
        binds=frozenset(binds),
        replaces=frozenset(replaces),
        captures=frozenset(reads if binds and has_closure else ()),
        asserts=_asserts(statement),
        alters=any(map(_alters, nodes)),
        leaves=_leaves(statement),
    )


def _asserts(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(func)) | ast.With([ast.withitem(ast.Call(func))]):
            return bool(_ASSERTION.search(ast.unparse(func)))
    return isinstance(statement, ast.Assert)


def _alters(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return bool(ALTERING.fullmatch(name))
    return False


def _leaves(node: ast.AST) -> bool:
    """A `yield` anywhere makes the whole test a generator, which never runs."""
    if isinstance(node, _DEFINITIONS):
        return False
    return isinstance(node, _LEAVING) or any(map(_leaves, ast.iter_child_nodes(node)))
