"""Tells mutants that run but that nobody would write, so that no maintainer has to read them."""

import ast
import re

_TAKES_A_PATH = re.compile(r"open|(?:os|shutil|glob)\..+")
_NAMES_A_TYPE = {"NamedTuple", "NewType", "ParamSpec", "TypeVar", "TypedDict"}
_NO_TYPE = (ast.Call, ast.NamedExpr, ast.Lambda, ast.IfExp, ast.BoolOp)


def nonsense_in(program: str) -> int:
    """How many calls misuse their first argument. A program that doesn't parse has none."""
    if not re.search(r"\b(?:open|os|shutil|glob|typing)\b", program):
        return 0
    try:
        tree = ast.parse(program)
    except (SyntaxError, ValueError, RecursionError):
        return 0
    return sum(_is_misused(node) for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)


def _is_misused(call: ast.Call) -> bool:
    callee, first = ast.unparse(call.func), call.args[0]
    if _TAKES_A_PATH.fullmatch(callee):
        return _is_bool(first)  # it passes for the descriptor of stdin or stdout
    name = callee.rpartition(".")[2]
    if name in _NAMES_A_TYPE:
        return not (isinstance(first, ast.Constant) and str(first.value).isidentifier())
    return name == "cast" and isinstance(first, _NO_TYPE)


def _is_bool(node: ast.expr) -> bool:
    return (
        isinstance(node, ast.Compare)
        or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))
        or (isinstance(node, ast.Constant) and isinstance(node.value, bool))
    )
