"""Smaller programs, made by dropping, unwrapping and inlining whole pieces of syntax."""

import re
from collections.abc import Iterator
from itertools import combinations, islice, pairwise

from tree_sitter import Node

from fixhunt.languages.dialect import without_each_line
from fixhunt.languages.javascript.hunting import names
from fixhunt.languages.javascript.hunting.fix_site import is_printing
from fixhunt.languages.javascript.hunting.tree import (
    DECLARATIONS,
    LISTS,
    LITERALS,
    Tree,
    below,
    is_statement,
    is_value,
    parse,
    plays,
)
from fixhunt.languages.javascript.syntax import code_in
from fixhunt.languages.nodes import TextEdit, parent_type, replace, text

_MAX_SUBSETS, _MAX_INNER = 60, 4
_BODIES = ("class_body", "switch_body", "interface_body", "jsx_element")
_OPTIONAL = ("type_annotation", "type_parameters", "type_arguments", "decorator", "jsx_attribute")
_OTHER_LISTS = ("enum_body", "object_type", "named_imports", "export_clause")
_PLAINEST = {"string": '"a"', "binary_expression": "1", "call_expression": "1", "ternary_expression": "1"}


def reductions(program: str) -> list[str]:
    tree = parse(program)
    if not tree:
        return without_each_line(program)
    steps = [step for node in tree.nodes for step in _steps(tree, node)]
    texts = dict.fromkeys(tree.edited(edits).lstrip() for edits in [*_subsets(tree), *steps])
    free = set(names.free(tree))
    smaller = [each for each in texts if 0 < len(each) < len(program) and _is_sound(each, free)]
    return sorted(smaller, key=len)


def _is_sound(program: str, free: set[str]) -> bool:
    tree = parse(program)
    return tree is not None and free.issuperset(names.free(tree))


def _subsets(tree: Tree) -> Iterator[list[TextEdit]]:
    """Keeping only a few statements saves many rounds of dropping one."""
    statements = tree.root.named_children
    few = (kept for size in (1, 2, 3) for kept in combinations(statements, size))
    for kept in islice(few, _MAX_SUBSETS):
        yield [_dropped(tree, statement) for statement in statements if statement not in kept]


def _steps(tree: Tree, node: Node) -> Iterator[list[TextEdit]]:
    if is_statement(node) or node.type == "comment" or parent_type(node) in _BODIES:
        yield [_dropped(tree, node)]
    if parent_type(node) in _BODIES and node.next_sibling and node.next_sibling.type == ";":
        yield [replace(node, ""), replace(node.next_sibling, "")]
    if node.type in ("else_clause", "finally_clause", "escape_sequence", "template_substitution", *_OPTIONAL):
        yield [replace(node, "")]
    if node.type in LISTS or node.type in DECLARATIONS or node.type in _OTHER_LISTS:
        items = code_in(node)
        for item, following in pairwise(items):
            yield [TextEdit(item.start_byte, following.start_byte, "")]
        if items:
            yield [TextEdit(items[-2].end_byte if items[1:] else items[0].start_byte, items[-1].end_byte, "")]
    if is_statement(node):
        yield from ([replace(node, code)] for code in islice(_inner_statements(node), _MAX_INNER))
    if node.type in DECLARATIONS:
        yield from _inlined(tree, node)
    if is_value(node) and not is_printing(node):
        inner = (each for each in below(node) if each != node and _stands_alone(each))
        yield from ([replace(node, text(each))] for each in islice(inner, _MAX_INNER))
        if node.type in _PLAINEST:
            yield [replace(node, _PLAINEST[node.type])]


def _stands_alone(node: Node) -> bool:
    """A function without its call would be a value of another type, and show another fault."""
    is_part = plays(node, "function", "constructor") or names.GLOBAL.fullmatch(text(node))
    return is_value(node) and not (is_part or is_printing(node))


def _dropped(tree: Tree, node: Node) -> TextEdit:
    """With its line, if nothing else is on it."""
    indent = re.search(rb"(?:^|(?<=\n))[ \t]*\Z", tree.source[: node.start_byte])
    rest = re.compile(rb"[ \t]*(\r?\n)?").match(tree.source, node.end_byte)
    if indent and rest and rest[1]:
        return TextEdit(indent.start(), rest.end(), "")
    return TextEdit(node.start_byte, rest.end() if rest and not rest[1] else node.end_byte, "")


def _inner_statements(statement: Node) -> Iterator[str]:
    for node in below(statement):
        if node.type == "statement_block" and node.named_children:
            yield text(node)[1:-1].strip()
        elif node != statement and is_statement(node) and parent_type(node) != "statement_block":
            yield text(node)


def _inlined(tree: Tree, declaration: Node) -> Iterator[list[TextEdit]]:
    declarator, *others = code_in(declaration)
    name, value = (declarator.child_by_field_name(field) for field in ("name", "value"))
    if name and value and not others:
        uses = [use for use in names.uses(tree, text(name)) if use != name]
        if len(uses) == 1 or value.type in LITERALS:
            yield [_dropped(tree, declaration), *(replace(use, text(value)) for use in uses)]
