"""Where a mark goes in C and C++, so that it runs only if a token does.

The parser sees the source before the preprocessor does, and often misreads it. So marks go only to
statements that it read without an error.
"""

import re
from collections.abc import Collection

from tree_sitter import Node

from fixhunt.domain.fix import Edit
from fixhunt.languages.cpp.syntax import GRAMMAR, readable
from fixhunt.languages.language import Mark
from fixhunt.languages.marking import COMES_ALONG, NEVER_RUNS, NUMBER, Marker
from fixhunt.languages.nodes import around, field, is_field, parent_type, text, walk

_REPORT = b"FIXHUNT_MARK(%b)" % NUMBER
_CONSTEXPR_REPORT = b"FIXHUNT_CONSTEXPR_MARK(%b)" % NUMBER

_FUNCTIONS = ("function_definition", "lambda_expression")
_TYPES = ("field_declaration_list", "enumerator_list")
_LABELS = ("case_statement", "labeled_statement")
_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_DECLARATIONS = ("declaration", "type_definition", "alias_declaration", "using_declaration")
# The compiler works these out, so a mark in one would never run, or not compile.
_CONSTANT = (
    *("template_argument_list", "static_assert_declaration", "array_declarator", "sizeof_expression"),
    *("decltype", "noexcept", "requires_clause", "requires_expression", "attribute_declaration"),
)
_CONSTANT_START = re.compile(r"(?:\w+\s+)*(?:static|constexpr|constinit)\b")
_MACRO_NAME = re.compile(r"_*[A-Z][A-Z\d_]+|assert")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#(?![ \t]*include)(?:.*\\\r?\n)*.*")
_INCLUDES = re.compile(rb"(?:\s*#\s*include\b[^\n]*)+\s*")


class CppMarker(Marker):
    branching = re.compile(rb"\b(?:if|else|for|while|case|default|catch)\b|&&|\|\||[?{#]")

    def __init__(self, source: bytes, macros: Collection[str]) -> None:
        """`macros` are the names of the project's own that take arguments."""
        parsed, self._unread = readable(source)
        super().__init__(GRAMMAR.parse_in_part(parsed), source)
        self._macros = macros
        self._in_directives = {at for found in _DIRECTIVE.finditer(source) for at in range(*found.span())}

    def marks_of_edit(self, edit: Edit, *, is_hunk: bool) -> set[Mark | None]:
        if any(edit.start <= part.stop and part.start <= edit.end for part in self._unread):
            return {None}
        if edit.start == edit.end and _INCLUDES.fullmatch(edit.text):
            return {COMES_ALONG}
        return super().marks_of_edit(edit, is_hunk=is_hunk)

    def mark_of(self, token: Node) -> Mark | None:
        if token.start_byte in self._in_directives:
            return None
        function = around(token, *_FUNCTIONS, *_TYPES)
        if not function or function.type in _TYPES:
            return _outside_functions(token)
        if not self._can_be_marked(token, function):
            return None
        node = token
        while node.parent and node != function:
            parent = node.parent
            if node.type.startswith("preproc_") or is_field(node, "default_value", parent.type):
                return None
            if node.has_error and node.type != "compound_statement":
                return None
            if node.type == "compound_statement" or node.type in _LABELS:
                return _entering(node)
            if node.type == "catch_clause":
                return _entering(node.children[-1])
            if _is_listed(node):
                return _before(node)
            mark = _where_it_may_be_skipped(node, parent)
            if mark:
                return None if parent.has_error else mark
            node = parent
        body = function.child_by_field_name("body")
        return _entering(body) if body else None

    def mark_before(self, node: Node) -> Mark | None:
        is_statement = _is_listed(node) and node.type not in _LABELS
        function = around(node, *_FUNCTIONS, *_TYPES) if is_statement else None
        return _before(node) if function and self._can_be_marked(node, function) else None

    def _can_be_marked(self, node: Node, function: Node) -> bool:
        body = function.child_by_field_name("body")
        if not body or body.type != "compound_statement" or body.children[-1].is_missing:
            return False
        error = around(node, "ERROR")
        if error and error.start_byte >= function.start_byte:
            return False
        if function.type == "function_definition" and not _takes_parameters(function):
            return False  # a class or a namespace behind a macro
        # A macro may drop its arguments, as `assert` does, or quote them.
        arguments = around(node, "argument_list")
        while arguments:
            name = field(arguments.parent, "function") if arguments.parent else ""
            if name in self._macros or _MACRO_NAME.fullmatch(name):
                return False
            arguments = around(arguments, "argument_list")
        return True


def _outside_functions(token: Node) -> Mark | None:
    """A declaration never runs. Of an initial value or a default, no mark can tell."""
    if around(token, "ERROR", "optional_parameter_declaration"):
        return None
    declaration = around(token, "declaration", "field_declaration")
    if not declaration:
        return NEVER_RUNS
    if _takes_parameters(declaration):
        return COMES_ALONG
    has_value = any(
        child.type in ("init_declarator", "=", "initializer_list") for child in declaration.children
    )
    return None if has_value else NEVER_RUNS


def _takes_parameters(declaration: Node) -> bool:
    declarator = declaration.child_by_field_name("declarator")
    if not declarator or declarator.type == "init_declarator":
        return False
    return any(node.type == "parameter_list" for node in walk(declarator))


def _is_listed(node: Node) -> bool:
    is_statement = node.type.endswith("_statement") or node.type in _DECLARATIONS
    return is_statement and parent_type(node) in ("compound_statement", *_LABELS, *_CONDITIONALS)


def _report_in(node: Node) -> bytes:
    function = around(node, *_FUNCTIONS)
    head = [child for child in function.children if child.type != "compound_statement"] if function else []
    return _CONSTEXPR_REPORT if any("constexpr" in text(child).lower() for child in head) else _REPORT


def _before(statement: Node) -> Mark | None:
    previous = statement.prev_named_sibling
    while previous and previous.type == "comment":
        previous = previous.prev_named_sibling
    # A pragma must stay next to its loop, and so must a macro such as `FOREACH(item)`, which is misread.
    if previous and (previous.type == "preproc_call" or _ends_astray(previous)):
        return None
    return Mark(statement.start_byte, _report_in(statement) + b";")


def _ends_astray(node: Node) -> bool:
    return node.has_error and not text(node).endswith((";", "}"))


def _entering(block: Node) -> Mark | None:
    if is_field(block, "body", "switch_statement") and block.parent:
        return _before(block.parent) if _is_listed(block.parent) else None
    opening = next((child for child in block.children if child.type in ("{", ":")), None)
    return Mark(opening.end_byte, _report_in(block) + b";") if opening else None


def _where_it_may_be_skipped(node: Node, parent: Node) -> Mark | None:
    is_branch = parent.type == "else_clause" and node.is_named
    if is_branch or is_field(node, "consequence", "if_statement") or is_field(node, "body", *_LOOPS):
        return Mark(node.start_byte, b"{%b;" % _report_in(node), node.end_byte, b"}")
    is_lazy = parent.type == "binary_expression" and field(parent, "operator") in ("&&", "||", "and", "or")
    if (
        (is_lazy and is_field(node, "right", parent.type))
        or is_field(node, "update", "for_statement")
        or is_field(node, "condition", "do_statement")
    ):
        return None if _is_constant(node) else Mark(node.start_byte, b"(%b," % _REPORT, node.end_byte, b")")
    # The mark goes into the condition, since behind a comma a 0 would be no null pointer.
    condition = parent.child_by_field_name("condition") if parent.type == "conditional_expression" else None
    for name, after in (("consequence", b")?(%b,1):0)"), ("alternative", b")?1:(%b,0))")):
        if condition and is_field(node, name, parent.type) and not _is_constant(node):
            return Mark(condition.start_byte, b"((", condition.end_byte, after % _REPORT)
    return None


def _is_constant(expression: Node) -> bool:
    node: Node | None = expression
    while node and node.type != "compound_statement":
        is_settled = node.type == "declaration" and _CONSTANT_START.match(text(node))
        is_chosen = node.type == "condition_clause" and text(node.prev_sibling) == "constexpr"
        if node.type in _CONSTANT or is_settled or is_chosen or is_field(node, "value", "case_statement"):
            return True
        node = node.parent
    return False
