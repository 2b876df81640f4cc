"""Smaller programs. Each costs a run of the linter, so those that cannot compile are not offered."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.fix_site import BLOCKS, SCAFFOLDING
from fixhunt.languages.cpp.hunting.source import CppProgram, is_heavy, name_of
from fixhunt.languages.nodes import TextEdit, parent_type, replace, text, walk

MOST, MOST_IF_HEAVY = 14, 4


def reductions(program: str) -> list[str]:
    source = CppProgram(program)
    smaller = {_tidy(each) for each in _smaller(source)}
    ranked = sorted((each for each in smaller if len(each) < len(program)), key=lambda s: (len(s), s))
    return ranked[: MOST_IF_HEAVY if is_heavy(program) else MOST]


def _smaller(source: CppProgram) -> Iterator[str]:
    body = source.main.child_by_field_name("body") if source.main else None
    if body:
        # A fix that breaks the build needs no run.
        yield _without_unused(source.edited(replace(body, "{}")))
    for node in (node for top in source.root.children for node in _within(top)):
        if _can_go(source, node):
            yield _without_unused(_without(source, node))
        for part in _parts(node):
            yield _without_unused(source.edited(replace(node, text(part))))


def _within(top: Node) -> list[Node]:
    """Scaffolding stays whole or goes whole, so that its name stays true."""
    return [top] if _name(top) in SCAFFOLDING else list(walk(top))


def _can_go(source: CppProgram, node: Node) -> bool:
    if not node.is_named or node == source.main or node.type in ("preproc_include", "return_statement"):
        return False
    return node.type in ("comment", "else_clause") or (
        parent_type(node) in BLOCKS and (_name(node) == "" or _is_unused(source, node) or _is_overload(node))
    )


def _parts(node: Node) -> list[Node]:
    """What could stand in for the whole."""
    if node.type in ("if_statement", "do_statement", "labeled_statement", "for_statement"):
        return [child for child in node.named_children if child.type.endswith("_statement")]
    if node.type == "call_expression" and text(node).startswith(("noisy(", "temporary(", "SAME(")):
        return node.children[-1].named_children
    if node.type in ("parenthesized_expression", "conditional_expression"):
        return node.named_children[-1:]
    return []


def _without_unused(program: str) -> str:
    """Only scaffolding goes: anything else might be where the fix applies, though nothing uses it."""
    source = CppProgram(program)
    for node in source.root.named_children:
        if _name(node) in SCAFFOLDING and _is_unused(source, node):
            return _without_unused(_without(source, node))
    if not re.search(r"printf|puts|std(?:out|err)|EOF|NULL", program):
        return program.replace("#include <cstdio>\n", "")
    return program


def _name(node: Node) -> str:
    """Empty for what is used without being named, such as an operator."""
    if re.match(r"[^({]*\boperator\b", text(node)):
        return ""
    return name_of(node.named_children[-1] if node.type == "template_declaration" else node)


def _is_unused(source: CppProgram, node: Node) -> bool:
    word = re.compile(rf"\b{re.escape(_name(node))}\b")
    return len(word.findall(source.program)) == len(word.findall(text(node)))


def _is_overload(node: Node) -> bool:
    siblings = node.parent.named_children if node.parent else []
    return any(each.type == "parameter_list" for each in walk(node)) and (
        sum(_name(sibling) == _name(node) for sibling in siblings) > 1
    )


def _without(source: CppProgram, node: Node) -> str:
    last = node.next_sibling if node.next_sibling and text(node.next_sibling) == ";" else node
    return source.edited(TextEdit(node.start_byte, last.end_byte, ""))


def _tidy(program: str) -> str:
    return re.sub(r"(?m)^\s*\n| +$", "", program)
