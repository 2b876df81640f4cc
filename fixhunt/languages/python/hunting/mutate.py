"""Drawing mutants. No hazard knows of any rule."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from random import Random

from fixhunt.languages.dialect import Mutant
from fixhunt.languages.python.hunting import (
    form_hazards,
    reader_hazards,
    scope_hazards,
    syntax_hazards,
    value_hazards,
)
from fixhunt.languages.python.hunting.fix_site import PythonFixSite
from fixhunt.languages.python.hunting.source import PythonProgram
from fixhunt.languages.python.syntax import parse_or_raise

# Each with the root cause that it exposes, and how often it is drawn.
HAZARDS: list[tuple[Callable[[PythonFixSite], str], str, int]] = [
    (value_hazards.another_type, "another type", 10),
    (value_hazards.edge_value, "edge value", 10),
    (value_hazards.string_content, "string content", 10),
    (value_hazards.string_form, "string form", 5),
    (value_hazards.side_effects, "side effects", 4),
    (value_hazards.overridden_method, "overridden method", 1),
    (value_hazards.aliasing, "aliasing", 4),
    (value_hazards.operator, "operator", 3),
    (value_hazards.arguments, "arguments", 8),
    (syntax_hazards.loose_operand, "precedence", 10),
    (syntax_hazards.tight_context, "precedence", 7),
    (syntax_hazards.parentheses, "parentheses and comments", 8),
    (syntax_hazards.glued_tokens, "glued tokens", 6),
    (syntax_hazards.layout, "statement layout", 6),
    (syntax_hazards.odd_name, "unusual name", 1),
    (form_hazards.token_gap, "statement layout", 10),
    (form_hazards.long_line, "statement layout", 4),
    (form_hazards.at_the_change, "string content", 6),
    (form_hazards.another_annotation, "another annotation", 8),
    (form_hazards.extra_part, "extra part", 5),
    (reader_hazards.read_by_code, "code that reads code", 3),
    (reader_hazards.new_docstring, "code that reads code", 1),
    (scope_hazards.scope, "scope", 5),
    (scope_hazards.read_elsewhere, "name read elsewhere", 3),
    (scope_hazards.name_clash, "name clash", 3),
    (scope_hazards.extra_statement, "extra statement", 6),
    (scope_hazards.signature, "signature", 2),
]
_DRAWS_PER_MUTANT = 3


def mutants(program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    source = PythonProgram.of(program)
    if not source:
        return []
    fix_site, found = PythonFixSite(source, fixed, rng), {program: ""}
    for bend, hazard, _ in rng.choices(
        HAZARDS, [weight for *_, weight in HAZARDS], k=_DRAWS_PER_MUTANT * count
    ):
        with suppress(IndexError):  # the program has nothing of the kind that this hazard bends
            found.setdefault(bend(fix_site), hazard)
        if len(found) > count:
            break
    tolerated = nonsense_in(program)
    return [
        Mutant(text, hazard) for text, hazard in found.items() if hazard and nonsense_in(text) <= tolerated
    ]


_TAKES_A_PATH = re.compile(r"open|(?:os|shutil|glob)\..+")
_NAMES_A_TYPE = {"NamedTuple", "NewType", "ParamSpec", "TypeVar", "TypedDict"}
_NO_TYPE = (ast.Call, ast.NamedExpr, ast.Lambda, ast.IfExp, ast.BoolOp)


def nonsense_in(program: str) -> int:
    """How many calls misuse their first argument. A program that doesn't parse has none."""
    if not re.search(r"\b(?:open|os|shutil|glob|typing)\b", program):
        return 0
    try:
        tree = parse_or_raise(program)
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
