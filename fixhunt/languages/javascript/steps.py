"""What one statement of a JavaScript test does to the statements around it."""

import re

from tree_sitter import Node

from fixhunt.languages.guards import ALTERING, Step
from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.nodes import around, code, field, is_field, text, tokens, walk

_DECLARING = ("variable_declarator", "function_declaration", "generator_function_declaration")
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_ASSERTION = re.compile(r"(await )?(assert|expect)\b|.*\. should\b")
_SUBTEST = re.compile(r"(await )?(\w+ \. )?(test|it) \(")
_ENDING = r"(\(|\. (end|plan|done|timeout\w*)\b)"


def step_of(statement: Node) -> Step:
    source, nodes = tokens(statement), list(walk(statement))
    test = around(statement, *FUNCTIONS)
    # The test's first parameter, such as `t` or `done`, is what asserts and what ends it.
    parameters = (field(test, "parameters") or field(test, "parameter")) if test else ""
    handle = re.escape(next(iter(re.findall(r"[\w$]+", parameters)), "t"))
    outside = [node for node in nodes if around(node, *FUNCTIONS) == test]
    declared = _declared(outside)
    private = _declared(nodes) - declared
    assigned = {text(node) for node in nodes if node.type in _NAMES and _is_assigned(node)} - private
    reads = {text(node) for node in nodes if node.type in _NAMES and not _is_replaced(node)} - private
    plain = re.match(r"([\w$]+) = ", source)
    is_subtest = bool(_SUBTEST.match(source))
    has_closure = len(outside) < len(nodes)
    ends = any(
        node.type == "call_expression" and re.match(f"{handle} {_ENDING}", tokens(node)) for node in outside
    )
    return Step(
        code=source,
        reads=frozenset(reads),
        binds=frozenset(declared | assigned),
        replaces=frozenset(declared | ({plain[1]} if plain else set())),
        captures=frozenset(reads if has_closure else ()),
        runs_later=has_closure and not source.startswith("await "),
        asserts=is_subtest or bool(_ASSERTION.match(source) or re.match(rf"{handle} [.\[]", source)),
        # A subtest is a test of its own, and may prepare what it likes.
        alters=any(map(_alters, outside if is_subtest else nodes)),
        leaves=ends or any(node.type == "return_statement" for node in outside),
    )


def _declared(nodes: list[Node]) -> set[str]:
    declarations = (node for node in nodes if node.type in _DECLARING)
    patterns = filter(None, (node.child_by_field_name("name") for node in declarations))
    return {text(name) for pattern in patterns for name in walk(pattern) if name.type in _NAMES}


def _is_assigned(name: Node) -> bool:
    assignment = around(name, *_ASSIGNMENTS, "update_expression")
    target = code(assignment)[0] if assignment else None
    is_pattern = bool(target and target.type.endswith("_pattern") and name.end_byte <= target.end_byte)
    return name == target or is_pattern


def _is_replaced(name: Node) -> bool:
    return is_field(name, "left", "assignment_expression") or is_field(name, "name", "variable_declarator")


def _alters(node: Node) -> bool:
    if is_field(node, "left", *_ASSIGNMENTS):
        return node.type in ("member_expression", "subscript_expression")
    if node.type == "call_expression":
        callee = re.findall(r"[\w$]+", field(node, "function"))
        return "mock" in callee or any(map(ALTERING.fullmatch, callee[-1:]))
    return node.type == "delete"
