"""Reading tree-sitter's nodes, and describing edits to their text."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def code(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def tokens(node: Node, without: Node | None = None) -> str:
    """Its source less layout, comments, and the part that is given."""
    leaves = (each for each in walk(node) if not each.child_count and each.type not in ("comment", ";"))
    left_out = range(*without.byte_range) if without else ()
    return " ".join(text(leaf).replace("\r\n", "\n") for leaf in leaves if leaf.start_byte not in left_out)


def lines(node: Node) -> range:
    return range(node.start_point.row + 1, node.end_point.row + 2)


def around(node: Node, *kinds: str) -> Node | None:
    outer = node.parent
    while outer and outer.type not in kinds:
        outer = outer.parent
    return outer


def is_field(node: Node, name: str, *of: str) -> bool:
    return bool(node.parent and node.parent.type in of and node.parent.child_by_field_name(name) == node)


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""


class TextEdit(NamedTuple):
    """A range of bytes, and what replaces it."""

    start: int
    end: int
    text: str


def replace(node: Node, new: str) -> TextEdit:
    return TextEdit(node.start_byte, node.end_byte, new)


def before(node: Node, new: str) -> TextEdit:
    return TextEdit(node.start_byte, node.start_byte, new)


def after(node: Node, new: str) -> TextEdit:
    return TextEdit(node.end_byte, node.end_byte, new)
