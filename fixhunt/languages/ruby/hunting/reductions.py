"""Smaller programs, made by dropping, unwrapping and inlining whole pieces of syntax."""

import re
from collections.abc import Iterator
from itertools import combinations, islice, pairwise

from tree_sitter import Node

from fixhunt.languages.dialect import without_each_line
from fixhunt.languages.nodes import TextEdit, code, field, is_field, replace, text, walk
from fixhunt.languages.ruby.hunting.tree import (
    BODIES,
    LISTS,
    LITERALS,
    Tree,
    is_printing,
    is_statement,
    is_value,
    parse,
    statements_in,
)

# Each call of the linter is dear, so a step has to fit into one, and small gains are not worth one.
_MAX_REDUCTIONS, _MAX_SUBSETS, _MIN_GAIN = 60, 40, 10
_CLAUSES = ("else", "elsif", "when", "rescue", "ensure", "comment")


def reductions(program: str) -> list[str]:
    tree = parse(program)
    if not tree:
        return without_each_line(program)
    steps = [step for node in tree.nodes for step in _steps(tree, node)]
    free, unused = {text(name) for name in tree.free}, set(_unused(tree))
    texts = dict.fromkeys(map(tree.edited, steps))
    smaller = sorted((each for each in texts if 0 < len(each) <= len(program) - _MIN_GAIN), key=len)
    sound = (each for each in (_tidied(each, free, unused) for each in smaller) if each)
    return sorted(dict.fromkeys(islice(sound, _MAX_REDUCTIONS)), key=len)


def _tidied(program: str, free: set[str], unused_before: set[str]) -> str | None:
    """Without the definitions that a step has left unused. None if it has made nonsense."""
    tree = parse(program)
    if not tree or not free.issuperset(map(text, tree.free)):
        return None
    orphans = (node for name, node in _unused(tree).items() if name not in unused_before)
    return tree.edited(_dropped(tree, node) for node in orphans)


def _unused(tree: Tree) -> dict[str, Node]:
    """The definitions at the top whose names occur nowhere else."""
    words = re.findall(r"\w+", tree.source.decode(errors="replace"))
    named = {field(node, "name") or field(node, "left"): node for node in statements_in(tree.root)}
    return {
        name: node
        for name, node in named.items()
        if name and words.count(name) == re.findall(r"\w+", text(node)).count(name) == 1
    }


def _steps(tree: Tree, node: Node) -> Iterator[list[TextEdit]]:
    if node.type in BODIES:
        # Keeping only a few statements saves many rounds of dropping one.
        statements = statements_in(node)
        few = (kept for size in (1, 2, 3) for kept in combinations(statements, size))
        for kept in islice(few, _MAX_SUBSETS):
            yield [_dropped(tree, each) for each in statements if each not in kept]
    if is_statement(node) or node.type in _CLAUSES:
        yield [_dropped(tree, node)]
    if is_statement(node):
        yield from ([replace(node, inner)] for inner in _bodies(tree, node))
    if node.type in LISTS:
        items = code(node)
        yield from ([TextEdit(one.start_byte, other.start_byte, "")] for one, other in pairwise(items))
        yield from ([TextEdit(one.end_byte, other.end_byte, "")] for one, other in pairwise(items[-2:]))
    if node.type == "assignment" and is_statement(node):
        yield from _inlined(tree, node)
    if is_value(node) and not is_printing(node):
        inner = (each for each in walk(node) if each != node and is_value(each))
        yield from ([replace(node, text(each))] for each in islice(inner, 2))


def _dropped(tree: Tree, node: Node) -> TextEdit:
    """With its lines, if nothing else is on them."""
    start, end = tree.line_start(node), tree.end_of(node)
    rest = tree.source[end : tree.line_end(end)]
    if tree.source[start : node.start_byte].strip() or rest.strip():
        return TextEdit(node.start_byte, end, "")
    return TextEdit(start, tree.line_end(end) + 1, "")


def _bodies(tree: Tree, statement: Node) -> Iterator[str]:
    """The statements inside it, at its own depth."""
    for body in islice((each for each in walk(statement) if each.type in BODIES), 3):
        if inner := statements_in(body):
            lines = tree.source[inner[0].start_byte : tree.end_of(inner[-1])].decode(errors="replace")
            yield lines.replace("\n" + tree.indent(inner[0]), "\n" + tree.indent(statement))


def _inlined(tree: Tree, assignment: Node) -> Iterator[list[TextEdit]]:
    name, value = field(assignment, "left"), assignment.child_by_field_name("right")
    names = (node for node in tree.nodes if node.type == "identifier" and text(node) == name)
    uses = [node for node in names if not is_field(node, "left", "assignment")]
    if value and value.type in LITERALS and uses and all(map(is_value, uses)):
        yield [_dropped(tree, assignment), *(replace(use, text(value)) for use in uses)]
