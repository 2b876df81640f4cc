"""Where a mark goes in Ruby, so that it runs only if a token does. No mark moves a line."""

import re
from functools import cached_property

from tree_sitter import Node

from fixhunt.domain.fix import Edit, Fix, splice
from fixhunt.languages.language import Mark
from fixhunt.languages.marking import NUMBER, Marker
from fixhunt.languages.nodes import around, is_field, parent_type, text, walk
from fixhunt.languages.ruby.syntax import MAGIC_COMMENT

# It does nothing in a process that lacks the hook.
REPORT = b"defined?(::FixhuntMarks)&&::FixhuntMarks.hit(%b)" % NUMBER

_BODIES = ("body_statement", "block_body", "then", "do")
_LISTS = (*_BODIES, "program", "else", "ensure", "begin", "begin_block", "end_block")
_CALLABLES = ("method", "singleton_method", "block", "do_block")
_CLAUSES = ("when", "in_clause", "rescue")  # what they match counts as run once their body does
_KEYWORDS = (*_CLAUSES, "else", "elsif", "ensure")
_NO_STATEMENTS = ("comment", "heredoc_body", "empty_statement", "uninterpreted", "rescue", "else", "ensure")
_MODIFIERS = ("if_modifier", "unless_modifier", "while_modifier", "until_modifier")
_SHORT_CIRCUITS = ("&&", "||", "and", "or", "&&=", "||=")


class RubyMarker(Marker):
    branching = re.compile(
        rb"\b(?:def|if|unless|while|until|for|when|in|else|elsif|rescue|do|and|or)\b|&&|\|\||&\.|\s\?\s|\{"
    )

    def parts_of(self, fix: Fix) -> set[Mark] | None:
        if self._changes_a_magic_comment(fix):
            # Any line may be the one that writes to a string which is now frozen.
            everything = Edit(0, len(self.source), b"")
            marks = self.marks_of_edit(everything, is_hunk=False)
            return None if None in marks else {mark for mark in marks if mark}
        return super().parts_of(fix)

    def mark_of(self, token: Node) -> Mark | None:
        # A keyword such as `else` has the type of the node that it starts.
        node = token if token.is_named or token.type not in _KEYWORDS else token.parent or token
        # What `defined?` is asked about never runs, and a mark in it would change the answer.
        outer = around(token, "unary")
        while outer:
            node = outer if outer.children[0].type == "defined?" else node
            outer = around(outer, "unary")
        while node.parent:
            parent = node.parent
            if node.type == "uninterpreted":
                return None
            if node.type == "heredoc_body":
                start = self._start_of_heredoc(node)
                return self.mark_of(start) if start else None
            if node.type in _CALLABLES or node.type in _CLAUSES:
                return _entering(node)
            if node.type == "lambda":
                return _entering(node.children[-1])
            if node.type in ("else", "ensure"):
                return _before_first(node) or Mark(node.children[0].end_byte, b";%b;nil;" % REPORT)
            if node.type == "elsif":
                return _wrapping(node.child_by_field_name("condition"))
            if _may_be_skipped(node, parent):
                return _wrapping(node)
            mark = self.mark_before(node) or _past_safe_navigation(node, parent)
            if mark:
                return mark
            node = parent
        return self.mark_before(first) if (first := first_statement(self.root)) else None

    def mark_before(self, node: Node) -> Mark | None:
        is_listed = parent_type(node) in (*_LISTS, "parenthesized_statements")
        return _before(node) if is_listed and _is_statement(node) else None

    def _changes_a_magic_comment(self, fix: Fix) -> bool:
        """Such comments precede all code, and even a blank line above one can turn it off."""
        first = first_statement(self.root)
        if first and min(edit.start for edit in fix.edits) > first.start_byte:
            return False
        return _magic_comments(self.source) != _magic_comments(splice(self.source, fix.edits))

    def _start_of_heredoc(self, body: Node) -> Node | None:
        """A heredoc's text lies apart from the expression that it belongs to."""
        name = text(body.children[-1]).strip()
        earlier = (start for start in reversed(self._heredoc_starts) if start.start_byte < body.start_byte)
        return next((start for start in earlier if text(start).strip("<~-'\"`") == name), None)

    @cached_property
    def _heredoc_starts(self) -> list[Node]:
        return [node for node in walk(self.root) if node.type == "heredoc_beginning"]


def first_statement(block: Node) -> Node | None:
    return next(filter(_is_statement, block.children), None)


def _is_statement(node: Node) -> bool:
    return node.is_named and node.type not in _NO_STATEMENTS


def _magic_comments(source: bytes) -> list[bytes]:
    lines = (line.strip() for line in source.removeprefix(b"\xef\xbb\xbf").splitlines())
    return [line for line in lines if line.startswith(b"#") and MAGIC_COMMENT.search(line)]


def _before(statement: Node) -> Mark:
    return Mark(statement.start_byte, b"%b;" % REPORT)


def _before_first(block: Node) -> Mark | None:
    first = first_statement(block)
    return _before(first) if first else None


def _entering(node: Node) -> Mark | None:
    body = node.child_by_field_name("body")
    if body and body.type not in _BODIES:
        return _wrapping(body)  # as in `def one = 1`
    if body:
        return _before_first(body)
    if node.type in _CALLABLES:
        return Mark(node.children[-1].start_byte, b";%b;nil;" % REPORT)
    return None


def _wrapping(node: Node | None) -> Mark | None:
    last = node
    while last and last.child_count:
        last = last.children[-1]
    # Nothing may follow a heredoc's last word or a comment on its line, and a splat is no expression.
    if not (node and last) or last.type in ("heredoc_end", "comment") or "splat" in node.type:
        return None
    return Mark(node.start_byte, b"(%b;" % REPORT, node.end_byte, b")")


def _may_be_skipped(node: Node, parent: Node) -> bool:
    match parent.type:
        case "conditional":
            return node.is_named and not is_field(node, "condition", parent.type) and node.type != "comment"
        case "binary" | "operator_assignment":
            is_lazy = text(parent.child_by_field_name("operator")) in _SHORT_CIRCUITS
            return is_lazy and is_field(node, "right", parent.type)
        case "optional_parameter" | "keyword_parameter":
            return is_field(node, "value", parent.type)
        case "rescue_modifier":
            return is_field(node, "handler", parent.type)
        case "while_modifier" | "until_modifier" if node.type == "begin":
            return False  # it runs once before the condition, but not if it is in parentheses
    return is_field(node, "body", *_MODIFIERS)


def _past_safe_navigation(node: Node, parent: Node) -> Mark | None:
    """What follows `&.` runs only for a receiver that is not nil, and so does the value in `a&.b = value`."""
    is_assigned = is_field(node, "right", "assignment", "operator_assignment")
    call = parent.child_by_field_name("left") if is_assigned else parent
    operator = call.child_by_field_name("operator") if call and call.type == "call" else None
    if operator and operator.type == "&." and node.start_byte >= operator.start_byte:
        return Mark(operator.start_byte, b"&.tap{%b}" % REPORT)
    return None
