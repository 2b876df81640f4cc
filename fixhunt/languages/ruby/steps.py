"""What one statement of a Ruby test does to the statements around it."""

import re

from tree_sitter import Node

from fixhunt.languages.guards import ALTERING, Step
from fixhunt.languages.nodes import around, field, is_field, parent_type, text, tokens, walk

_ASSERTION = re.compile(r"(assert|refute|must|wont|should)(_\w+)?|expect|is_expected")
_VARIABLES = ("identifier", "instance_variable", "global_variable", "constant")
_ASSIGNMENTS = ("assignment", "operator_assignment")
_BLOCKS = ("block", "do_block")


def step_of(statement: Node) -> Step:
    nodes = list(walk(statement))
    names = [node for node in nodes if node.type in _VARIABLES and not is_field(node, "method", "call")]
    binds = {text(name) for name in names if _is_target(name, *_ASSIGNMENTS)}
    reads = {text(name) for name in names if not _is_target(name, "assignment")}
    target = statement.child_by_field_name("left") if statement.type == "assignment" else None
    replaces = {text(node) for node in walk(target)} & binds if target else set()
    has_closure = any(node.type in _BLOCKS for node in nodes)
    return Step(
        code=tokens(statement),
        reads=frozenset(reads),
        binds=frozenset(binds),
        replaces=frozenset(replaces),
        captures=frozenset(reads if replaces and has_closure else ()),
        # The grammar puts a here document's text after its statement.
        asserts=statement.type == "heredoc_body" or _asserts(statement),
        alters=any(map(_alters, nodes)),
        leaves=any(_leaves(node, statement) for node in nodes),
    )


def _is_target(name: Node, *assignments: str) -> bool:
    return is_field(name, "left", *assignments) or parent_type(name) == "left_assignment_list"


def _asserts(node: Node | None) -> bool:
    while node and node.type == "call":
        if _ASSERTION.fullmatch(field(node, "method")):
            return True
        node = node.child_by_field_name("receiver")
    return False


def _alters(node: Node) -> bool:
    if is_field(node, "left", *_ASSIGNMENTS):
        return node.type not in ("identifier", "left_assignment_list")
    if node.type == "call":
        return bool(ALTERING.fullmatch(field(node, "method")))
    return node.type in ("<<", "method", "singleton_method")


def _leaves(node: Node, statement: Node) -> bool:
    """An added `rescue` would swallow the failures of the statements above it."""
    if node.type in ("next", "break"):
        return around(node, *_BLOCKS) == around(statement, *_BLOCKS)
    return node.type == "return" or statement.type in ("rescue", "else", "ensure")
