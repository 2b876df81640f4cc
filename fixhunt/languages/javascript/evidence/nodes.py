"""Small questions about syntax trees, which the rest of the examiner shares."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tree_sitter import Node

from fixhunt.languages.javascript.marks import FUNCTIONS
from fixhunt.languages.javascript.syntax import code_in
from fixhunt.languages.trees import text_of

CLASSES = ("class_declaration", "abstract_class_declaration", "class")
VARIABLES = ("variable_declaration", "lexical_declaration")
NAMES = ("identifier", "shorthand_property_identifier")
COMPARISONS = ("==", "===", "!=", "!==", "<", "<=", ">", ">=")
# A value as `hooks/evidence/script.cjs` describes it.
Input = Any
UNDEFINED = {"source": "undefined"}

_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_MUTATORS = re.compile(r"push|pop|shift|unshift|splice|sort|reverse|fill|set|add|delete|clear")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def text(node: Node | None) -> str:
    return text_of(node).decode("utf-8", "replace") if node else ""


def field(node: Node | None, *names: str) -> Node | None:
    """The child that these field names lead to, one after another."""
    for name in names:
        node = node.child_by_field_name(name) if node else None
    return node


def operator(node: Node) -> str:
    return text(field(node, "operator"))


def bare(node: Node) -> Node:
    """The expression without its parentheses and TypeScript's assertions."""
    while node.type in _TRANSPARENT and code_in(node):
        node = code_in(node)[0]
    return node


def walk(top: Node, *, into_functions: bool = True) -> Iterator[Node]:
    """The named nodes below this one, in the order of the source."""
    pending = top.named_children[::-1]
    while pending:
        node = pending.pop()
        yield node
        if into_functions or node.type not in FUNCTIONS:
            pending += node.named_children[::-1]


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def arguments_of(call: Node) -> list[Node]:
    listed = field(call, "arguments")
    return code_in(listed) if listed and listed.type == "arguments" else []


def last_name(node: Node | None) -> str:
    """Such as `total` of `this.cart.total`."""
    node = node and bare(node)
    if node and node.type == "member_expression":
        return text(field(node, "property"))
    return text(node) if node and node.type == "identifier" else ""


def key_name(key: Node | None) -> str:
    return string_value(key) if key and key.type == "string" else text(key)


def bound_names(pattern: Node | None) -> list[str]:
    """The variables that a declaration, a parameter or a pattern binds."""
    if pattern is None:
        return []
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [text(pattern)]
    inner = field(pattern, "name") or field(pattern, "pattern") or field(pattern, "left")
    if pattern.type == "pair_pattern":
        inner = field(pattern, "value")
    return [name for part in ([inner] if inner else code_in(pattern)) for name in bound_names(part)]


def written_root(node: Node) -> str:
    """The variable, or `this`, that the node assigns to or whose object it changes, if any."""
    target = None
    if node.type in ("assignment_expression", "augmented_assignment_expression"):
        target = field(node, "left")
    elif node.type == "update_expression" or (node.type == "unary_expression" and operator(node) == "delete"):
        target = field(node, "argument")
    elif node.type == "call_expression" and _MUTATORS.fullmatch(text(field(node, "function", "property"))):
        target = field(node, "function")
    while target and field(bare(target), "object"):
        target = field(bare(target), "object")
    return text(target) if target and target.type in ("identifier", "this") else ""


def string_value(node: Node) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3]
        return chr(min(int(digits, 16), 0x10FFFF)) if digits else _ESCAPES.get(escape[4], escape[4])

    escapes = r"(?s)\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{([\da-fA-F]+)\}|(.))"
    return re.sub(escapes, unescaped, text(node)[1:-1])


def number_value(node: Node) -> float | None:
    """None for a BigInt, an old octal number, and one that is too large."""
    spelled = text(node).replace("_", "")
    with suppress(ValueError, OverflowError):
        value = float(int(spelled, 0) if re.match(r"0\w", spelled) else spelled)
        json.dumps(value, allow_nan=False)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return None


def literal(node: Node) -> Input:
    """The value of an expression that is written out in full. Raises ValueError for any other."""
    node = bare(node)
    parts = code_in(node)
    match node.type:
        case "string" | "template_string" if not any("substitution" in part.type for part in parts):
            return string_value(node)
        case "number" if number_value(node) is not None:
            return number_value(node)
        case "unary_expression" if operator(node) == "-" and parts[0].type == "number":
            return -literal(parts[0])
        case "true" | "false" | "null":
            return json.loads(node.type)
        case "undefined" | "regex":
            return {"source": text(node)}
        case "array":
            return [literal(part) for part in parts]
        case "object" if all(part.type == "pair" for part in parts):
            pairs = [code_in(part) for part in parts]
            return {"entries": [[key_name(key), literal(value)] for key, value in pairs]}
        case "new_expression" if text(field(node, "constructor")) in ("Set", "Map"):
            items = [literal(each) for each in arguments_of(node)] or [[]]
            if isinstance(items[0], list):
                return {"make": f"new {text(field(node, 'constructor'))}", "from": items[0]}
    raise ValueError(node.type)
