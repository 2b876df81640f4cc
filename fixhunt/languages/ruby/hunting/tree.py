"""A parsed Ruby program, and the parts that its nodes play."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from fixhunt.languages.nodes import TextEdit, code, field, is_field, parent_type, text, walk
from fixhunt.languages.ruby.syntax import GRAMMAR

BODIES = ("program", "body_statement", "block_body", "then", "else", "begin", "do", "ensure")
DEFINITIONS = ("method", "singleton_method", "class", "module", "singleton_class")
BLOCKS = ("block", "do_block")
PARAMETER_LISTS = ("method_parameters", "block_parameters", "lambda_parameters")
LISTS = ("argument_list", "array", "hash", *PARAMETER_LISTS)
MODIFIERS = ("if_modifier", "unless_modifier", "while_modifier", "until_modifier", "rescue_modifier")
BRANCHES = ("if", "unless", "case", "case_match", "while", "until", "for", "begin")
LITERALS = (
    *("integer", "float", "nil", "true", "false", "string", "simple_symbol", "delimited_symbol", "character"),
    *("array", "string_array", "symbol_array", "hash", "regex", "range"),
)
_VALUES = (
    *LITERALS,
    *("identifier", "constant", "instance_variable", "global_variable", "self", "scope_resolution", "yield"),
    *("call", "element_reference", "binary", "unary", "conditional", "parenthesized_statements", "lambda"),
    *("heredoc_beginning", "chained_string"),
)
_NO_STATEMENTS = ("heredoc_body", "rescue", "else", "ensure", "empty_statement", "uninterpreted")
_NAMING_FIELDS = ("method", "name", "pattern")
_HOLDS_NO_VALUES = (
    *PARAMETER_LISTS,
    *("left_assignment_list", "exception_variable", "alias", "undef", "superclass", "chained_string"),
    *("destructured_parameter", "rest_assignment", "setter", "array_pattern", "hash_pattern"),
)
_PRINTING = ("p", "puts", "print", "pp")
# What Ruby provides without a receiver. Anything else has to come from the program.
_KERNEL = frozenset(
    """Array Float Hash Integer Rational String __dir__ __method__ __FILE__ __LINE__ abort alias_method
    at_exit attr attr_accessor attr_reader attr_writer binding block_given? catch class_eval
    define_method eval exit extend fail format freeze include instance_eval instance_variable_get
    lambda loop method module_eval module_function new p pp prepend print printf private
    private_class_method private_constant proc protected public puts raise rand require
    require_relative respond_to? send sprintf srand super throw warn _1 _2""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Tree:
    source: bytes
    root: Node

    @cached_property
    def nodes(self) -> list[Node]:
        return [node for node in walk(self.root) if node.is_named]

    @cached_property
    def bound(self) -> set[str]:
        """The variables, methods and constants that the program defines, in whatever scope."""
        names = {text(node) for node in self.nodes if _is_bound(node)}
        attributes = (node for node in self.nodes if node.type == "simple_symbol" and _is_declared(node))
        return names | {text(node)[1:] for node in attributes}

    @cached_property
    def free(self) -> list[Node]:
        """The uses of variables and methods that neither the program nor Ruby provides."""
        uses = (node for node in self.nodes if node.type == "identifier" and _needs_definition(node))
        return [node for node in uses if text(node) not in self.bound and text(node) not in _KERNEL]

    def edited(self, edits: Iterable[TextEdit]) -> str:
        """An edit that overlaps an earlier one is left out."""
        parts, position = [], 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start >= position:
                parts += [self.source[position : edit.start], edit.text.encode()]
                position = edit.end
        return b"".join([*parts, self.source[position:]]).decode(errors="replace")

    def line_start(self, node: Node) -> int:
        return self.source.rfind(b"\n", 0, node.start_byte) + 1

    def line_end(self, position: int) -> int:
        found = self.source.find(b"\n", position)
        return len(self.source) if found < 0 else found

    def indent(self, node: Node) -> str:
        line = self.source[self.line_start(node) : node.start_byte].decode(errors="replace")
        return line[: len(line) - len(line.lstrip(" \t"))]

    def end_of(self, statement: Node) -> int:
        """Where it ends, with the text of its heredocs, which the grammar puts after it."""
        last = statement
        while last.next_named_sibling and last.next_named_sibling.type == "heredoc_body":
            last = last.next_named_sibling
        return last.end_byte


def parse(program: str) -> Tree | None:
    source = program.encode(errors="replace")
    root = GRAMMAR.parse(source)
    return Tree(source, root) if root else None


def statements_in(body: Node | None) -> list[Node]:
    return [child for child in code(body) if child.type not in _NO_STATEMENTS]


def is_statement(node: Node) -> bool:
    return node.type not in (*_NO_STATEMENTS, "comment") and parent_type(node) in BODIES


def is_value(node: Node) -> bool:
    """Whether another expression could stand in its place."""
    if node.type not in _VALUES or not node.parent or node.parent.type in _HOLDS_NO_VALUES:
        return False
    is_name = any(node.parent.child_by_field_name(name) == node for name in _NAMING_FIELDS)
    return not (is_name or is_field(node, "left", "assignment", "operator_assignment"))


def is_printing(node: Node) -> bool:
    return node.type == "call" and field(node, "method") in _PRINTING and not field(node, "receiver")


def indented(lines: str, by: str = "  ") -> str:
    return re.sub(r"(?m)^(?=.)", by, lines)


def _is_bound(node: Node) -> bool:
    if node.type not in ("identifier", "constant"):
        return False
    kind = parent_type(node)
    if kind in _HOLDS_NO_VALUES:
        return kind != "superclass"
    if kind in DEFINITIONS or kind.endswith("_parameter"):
        return is_field(node, "name", kind)
    return is_field(node, "left", "assignment", "operator_assignment") or is_field(node, "pattern", kind)


def _is_declared(symbol: Node) -> bool:
    call = symbol.parent.parent if symbol.parent else None
    return bool(call and re.fullmatch(r"attr\w*|define_method|alias_method", field(call, "method")))


def _needs_definition(name: Node) -> bool:
    call = name.parent
    has_receiver = call and is_field(name, "method", "call") and call.child_by_field_name("receiver")
    return not (has_receiver or is_field(name, "name", "scope_resolution"))
