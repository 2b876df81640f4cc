"""A parsed program, the kinds of its nodes, and edits to its text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from fixhunt.languages.javascript.syntax import GRAMMARS
from fixhunt.languages.nodes import TextEdit, parent_type

CALLS = frozenset({"call_expression", "new_expression"})
ACCESSES = frozenset({"member_expression", "subscript_expression"})
DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration"})
LISTS = frozenset({"arguments", "array", "object", "formal_parameters", "array_pattern", "object_pattern"})
LITERALS = frozenset(
    {"number", "string", "template_string", "regex", "array", "object", "true", "false", "null", "undefined"}
)
_OTHER_VALUES = frozenset({"identifier", "this", "class", "arrow_function", "generator_function"})
_NO_VALUES = ("name", "key", "parameter", "pattern", "alias", "source")
_BINDERS = ("formal_parameters", "array_pattern", "rest_pattern", "import_clause", "namespace_import")


@dataclass(frozen=True, slots=True)
class Tree:
    source: bytes
    root: Node
    nodes: list[Node]  # the named ones
    extension: str  # of the grammar that took it. That of .js has JSX too

    @property
    def has_types(self) -> bool:
        return self.extension != ".js"

    @property
    def has_jsx(self) -> bool:
        return any(node.type.startswith("jsx_") for node in self.nodes)

    def edited(self, edits: Iterable[TextEdit]) -> str:
        return self.excerpt(0, len(self.source), edits)

    def excerpt(self, start: int, end: int, edits: Iterable[TextEdit]) -> str:
        """Of two edits that overlap, the first counts."""
        parts = []
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            if start <= edit.start and edit.end <= end:
                parts += [self.source[start : edit.start].decode(), edit.text]
                start = edit.end
        return "".join(parts) + self.source[start:end].decode()


def parse(program: str) -> Tree | None:
    """By the plainest grammar that takes it."""
    source = program.encode(errors="replace")
    for extension in (".js", ".ts", ".tsx"):
        if root := _root(source, extension):
            return Tree(source, root, list(below(root)), extension)
    return None


def parses(program: str, extension: str = ".js") -> bool:
    return _root(program.encode(errors="replace"), extension) is not None


def _root(source: bytes, extension: str) -> Node | None:
    return GRAMMARS[extension].parse(source)


def inside(node: Node, new: str) -> TextEdit:
    """Just after the opening bracket or quote."""
    return TextEdit(node.start_byte + 1, node.start_byte + 1, new)


def below(node: Node) -> Iterator[Node]:
    """The node and its named descendants, in the order of the text."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(current.named_children)


def above(node: Node | None) -> Iterator[Node]:
    """The node and its ancestors."""
    while node:
        yield node
        node = node.parent


def tokens(node: Node) -> list[Node]:
    if not node.child_count or node.type in ("string", "template_string", "regex"):
        return [node]
    return [token for child in node.children for token in tokens(child)]


def plays(node: Node, *fields: str) -> bool:
    parent = node.parent
    return parent is not None and any(parent.child_by_field_name(field) == node for field in fields)


def is_statement(node: Node) -> bool:
    if node.type == "statement_block":
        return parent_type(node) in ("program", "statement_block")
    in_header = parent_type(node) == "for_statement" and not plays(node, "body")
    return node.type.endswith(("_statement", "_declaration")) and not in_header


def is_value(node: Node) -> bool:
    """An expression that another could stand in for."""
    if not (node.type in LITERALS or node.type in _OTHER_VALUES or node.type.endswith("_expression")):
        return False
    parent = parent_type(node)
    if node.type == "parenthesized_expression" and parent.endswith("_statement"):
        return parent in ("expression_statement", "return_statement", "throw_statement")
    is_target = plays(node, "left") and parent != "binary_expression"
    return not (is_target or parent in _BINDERS or plays(node, *_NO_VALUES))


def is_type(node: Node) -> bool:
    """A type that another could stand in for."""
    is_one = node.type.endswith("_type") or node.type in ("type_identifier", "type_query")
    return is_one and not plays(node, "name")


def binds(node: Node) -> bool:
    """A name where it is declared."""
    if node.type == "type_identifier":
        return plays(node, "name") and parent_type(node).endswith("_declaration")
    if node.type != "identifier":
        return node.type == "shorthand_property_identifier_pattern"
    parent = node.parent
    if parent and parent.type == "for_in_statement":
        return plays(node, "left") and parent.child_by_field_name("kind") is not None
    return (
        parent_type(node) in (*_BINDERS, "pair_pattern")
        or plays(node, "name", "parameter", "alias", "pattern")
        or (parent_type(node) == "assignment_pattern" and plays(node, "left"))
    )
