"""Where to put a mark, so that it runs exactly when the code that a fix changes does."""

import re
from bisect import bisect_left
from collections.abc import Collection
from itertools import takewhile
from typing import TYPE_CHECKING

from fixhunt.domain.fix import Fix, insert
from fixhunt.languages.javascript.syntax import BLOCKS, code_in, is_directive
from fixhunt.languages.language import Mark
from fixhunt.languages.trees import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# It is ES5, passes any type checker, needs nothing in scope, and does nothing where the hook is missing.
HOOK = b"Object(Object(globalThis)._fixhunt_)"
REPORT = HOOK + b"[%d]=1"
_SHADOWING = re.compile(rb"\b(?:var|let|const|class|function|import)\s+(?:Object|globalThis)\b")

FUNCTIONS = (
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function", "generator_function_declaration"),
)
_ENTERED = (*FUNCTIONS, "catch_clause", "finally_clause", "class_static_block")
FIELDS = ("field_definition", "public_field_definition")
_NEVER_RUN = (
    *("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature"),
    *("method_signature", "abstract_method_signature", "index_signature"),
)
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "with_statement")
_SHORT_CIRCUITS = ("&&", "||", "??", "&&=", "||=", "??=")


class JavaScriptMarker:
    def __init__(self, root: "Node", source: bytes) -> None:
        self._root = root
        self._source = source
        self._blocks: dict[int, list[Node]] = {}
        self.loading = self.entering(root)

    def marks_for(self, fix: Fix) -> set[Mark] | None:
        """No marks for types, which never run. None where no mark could tell."""
        trimmed = [edit.trimmed(self._source) for edit in fix.edits]
        # An import that a fix adds runs whether or not the fixed code does, so the edits at the site decide.
        at_site = [(e.start, e.end) for e in trimmed if e.start <= fix.end and fix.start <= e.end]
        nodes = [node for region in at_site or [(fix.start, fix.end)] for node in self._nodes_at(*region)]
        marks = [self.running(node) for node in nodes if not is_type_only(node)]
        return {mark for mark in marks if mark} if nodes and all(marks) else None

    def _nodes_at(self, start: int, end: int) -> list["Node"]:
        node = self._root.descendant_for_byte_range(start, end) or self._root
        if node.type not in BLOCKS:
            return [node]
        statements = self._statements(node)
        first = bisect_left(statements, start + (start < end), key=lambda each: each.end_byte)
        last = bisect_left(statements, end + (start == end), key=lambda each: each.start_byte)
        # What is put between statements runs about when the next one does.
        return [_declared(each) for each in statements[first : max(last, first + 1)]] or [node]

    def running(self, node: "Node") -> Mark | None:
        """Runs when the node does. For a function, that is when it is called."""
        while parent := node.parent:
            body = node.child_by_field_name("body") if node.type in _ENTERED else None
            if body:
                return self.entering(body)
            if node.type in BLOCKS:
                return self.entering(node)
            if node.type in FIELDS:
                value = node.child_by_field_name("value")
                return _around(value) if value else None
            if node.type == "else_clause":
                return self.entering(code_in(node)[0])
            if parent.type in BLOCKS:
                return self.before(node, parent)
            if may_be_skipped(node, parent):
                return self.entering(node)
            node = parent
        return self.loading

    def entering(self, node: "Node") -> Mark:
        if node.type not in BLOCKS:
            is_statement = node.type.endswith(("_statement", "_declaration"))
            return Mark(node.start_byte, b"{%s;", node.end_byte, b"}") if is_statement else _around(node)
        statements = self._statements(node)
        if directives := list(takewhile(is_directive, statements)):
            return after(directives[-1])
        if node.type != "program":
            return after(next(token for token in node.children if token.type in ("{", ":")))
        # Comments at the top of a file configure tools, and must stay there.
        return Mark(statements[0].start_byte, b"%s;") if statements else Mark(len(self._source), b"\n%s;")

    def before(self, statement: "Node", block: "Node") -> Mark:
        """At the end of what precedes it, which keeps a comment with its statement."""
        statements = self._statements(block)
        index = bisect_left(statements, statement.start_byte, key=lambda each: each.start_byte)
        is_hoisted = statement.type == "import_statement" or is_directive(statement)
        if index == 0 or is_hoisted or not statement.is_named:
            return self.entering(block)
        return after(statements[index - 1])

    def _statements(self, block: "Node") -> list["Node"]:
        if block.id not in self._blocks:
            self._blocks[block.id] = code_in(block)[block.type == "switch_case" :]
        return self._blocks[block.id]


def can_be_marked(source: bytes) -> bool:
    return not _SHADOWING.search(source)


def marked(source: bytes, marks: Collection[Mark]) -> bytes:
    """The source with these marks, whose texts are complete."""
    # At one offset: the narrowest wrapper ends first, then statements' marks, then the widest starts.
    insertions = [(mark.end, 0, -mark.start, mark.after == b"}", mark.after) for mark in marks if mark.after]
    for mark in marks:
        insertions.append((mark.start, 1 + bool(mark.after), -mark.end, mark.after != b"}", mark.before))
    return insert(source, [(offset, text) for offset, *_, text in sorted(insertions)])


def after(node: "Node") -> Mark:
    return Mark(node.end_byte, b";%s;")


def _around(expression: "Node") -> Mark:
    return Mark(expression.start_byte, b"(%s,", expression.end_byte, b")")


def _declared(statement: "Node") -> "Node":
    return (
        statement.type == "export_statement" and statement.child_by_field_name("declaration")
    ) or statement


def is_type_only(node: "Node | None") -> bool:
    while node and _declared(node).type not in _NEVER_RUN:
        node = node.parent
    return node is not None


def may_be_skipped(node: "Node", parent: "Node") -> bool:
    def is_field(*names: str) -> bool:
        return any(parent.child_by_field_name(name) == node for name in names)

    match parent.type:
        case "if_statement":
            return is_field("consequence")
        case "ternary_expression":
            return is_field("consequence", "alternative")
        case "binary_expression" | "augmented_assignment_expression":
            return is_field("right") and any(token.type in _SHORT_CIRCUITS for token in parent.children)
        case "assignment_pattern" | "object_assignment_pattern":
            return is_field("right")
        case "required_parameter" | "optional_parameter":
            return is_field("value")
        case "subscript_expression":
            return is_field("index") and b"?." in text_of(parent)
        case "arguments" if parent.parent and node in code_in(parent) and node.type != "spread_element":
            return b"?." in text_of(parent.parent)[: parent.start_byte - parent.parent.start_byte]
    return parent.type in _LOOPS and is_field("body", "increment")
