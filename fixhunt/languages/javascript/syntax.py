"""The syntax trees of JavaScript and TypeScript, less what only concerns layout."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from fixhunt.domain.fix import Fix
from fixhunt.languages.trees import Grammar, gaps, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

BLOCKS = ("program", "statement_block", "switch_case", "switch_default")
COMMENTS = ("comment", "html_comment", "hash_bang_line")

# Comments that a compiler, a bundler or a test runner obeys.
_PRAGMA = re.compile(rb"@(?:jsx|ts-|flow|jest-|vitest-|vite-)|__PURE__|^///\s*<|webpack[A-Z]|^#!")
# A line break after one of these ends the statement.
_RESTRICTED = ("return", "throw", "yield", "break", "continue", "async")
_KEEP_PARENTHESES = ("new_expression", "decorator")
_TYPE_BODIES = ("object_type", "interface_body")


def grammar_for(file: str) -> Grammar | None:
    return GRAMMARS.get(PurePosixPath(file).suffix.lower())


def same_syntax_tree(file: str, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
    grammar = grammar_for(file)
    return grammar.same_syntax_tree(source, fixes) if grammar else set()


def code_in(node: "Node") -> list["Node"]:
    return [child for child in node.named_children if child.type not in COMMENTS]


def is_directive(statement: "Node") -> bool:
    return statement.type == "expression_statement" and code_in(statement)[0].type == "string"


def parts_of(node: "Node") -> list["Node | bytes"]:
    kind = node.type
    if kind == "string":
        return [_string_value(node)]
    if not node.child_count and kind != "program":
        return [text_of(node)]
    children = [c for c in node.children if c.type not in COMMENTS or _PRAGMA.search(text_of(c))]
    parts: list[Node | bytes] = []
    for index, child in enumerate(children):
        following = children[index + 1] if index + 1 < len(children) else None
        if not _is_optional(child, kind, children[index - 1], following):
            parts.append(_unwrapped(child, kind, index))
        if child.type in _RESTRICTED and following and following.start_point.row > child.end_point.row:
            parts.append(b"\n")
    return (
        [*parts, *gaps(node)]
        if kind in ("jsx_element", "template_string", "template_literal_type")
        else parts
    )


def _is_optional(token: "Node", parent: str, previous: "Node", following: "Node | None") -> bool:
    if token.type == ",":
        is_last = following is not None and following.type in (")", "]", "}", ">")
        return parent in _TYPE_BODIES or (is_last and previous.type not in (",", "["))  # else a hole
    if token.type == "empty_statement":
        # Before a string, it keeps that from being a directive.
        return parent in BLOCKS and not (following and is_directive(following))
    return token.type == ";" and parent != "for_statement"


def _unwrapped(node: "Node", parent: str, index: int) -> "Node":
    if parent == "arrow_function" and node.type == "formal_parameters":
        inner = code_in(node)
        if len(inner) == 1 and inner[0].type == "required_parameter" and inner[0].child_count == 1:
            inner = inner[0].children
        return inner[0] if [each.type for each in inner] == ["identifier"] else node
    while node.type == "parenthesized_expression" and len(code_in(node)) == 1:
        inner = code_in(node)
        matters = (
            parent in _KEEP_PARENTHESES
            or (parent == "expression_statement" and inner[0].type == "string")  # it would be a directive
            or (index == 0 and "assignment" in parent)  # it would name a function
            or (
                index == 0
                and parent.startswith(("member", "subscript", "call", "non_null"))
                and b"?." in text_of(node)
            )
            or any(_PRAGMA.search(text_of(child)) for child in node.children if child.type in COMMENTS)
        )
        if matters:
            break
        node = inner[0]
    return node


def _string_value(node: "Node") -> bytes:
    text, parent = text_of(node), node.parent
    if parent and is_directive(parent):
        return text
    if parent and parent.type == "jsx_attribute":  # which has no escapes
        return text[1:-1]
    return re.sub(rb"(?s)\\(['\"])|(\\.)", lambda escape: escape[1] or escape[2], text[1:-1])


GRAMMARS = {
    suffix: Grammar(name, parts_of)
    for name, suffixes in {
        "tree_sitter_javascript.language": (".js", ".mjs", ".cjs", ".jsx"),
        "tree_sitter_typescript.language_typescript": (".ts", ".mts", ".cts"),
        "tree_sitter_typescript.language_tsx": (".tsx",),
    }.items()
    for suffix in suffixes
}
