"""The same code written differently: parentheses, comments, spaces, semicolons and nesting."""

import re
from itertools import pairwise

from tree_sitter import Node

from fixhunt.hunting.dialects.javascript.spot import Spot
from fixhunt.hunting.dialects.javascript.templates import fill, listed
from fixhunt.hunting.dialects.javascript.tree import (
    TextEdit,
    after,
    before,
    below,
    is_statement,
    is_value,
    parent_kind,
    replace,
    text,
    tokens,
)

_WOULD_MERGE = re.compile(r"[\w$]{2}|\+\+|--|//|/\*")
_BRACES_OPTIONAL = ("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement")
_OTHER_BEGINNINGS = ("(<<>>)", "(0, <<>>)", "[<<>>][0]", "{ a: <<>> }.a", "-<<>>", "+<<>>", "`${<<>>}`")


def parentheses(spot: Spot) -> list[TextEdit]:
    node = spot.expression() if spot.chance(0.3) else spot.operand()
    return [replace(node, fill(spot.pick(listed("parentheses")), text(node)))]


def comment_between_tokens(spot: Spot) -> list[TextEdit]:
    token, gap = spot.pick(tokens(spot.site)), spot.pick(listed("gaps"))
    return [spot.pick([before, after])(token, gap)]


def break_after_return(spot: Spot) -> list[TextEdit]:
    expression = spot.expression()
    gap = after(spot.pick(tokens(expression)[:-1][:4]), spot.pick(["\n", " // note\n"]))
    code = spot.tree.excerpt(expression.start_byte, expression.end_byte, [gap])
    return [replace(expression, f"(() => {{ return {code}; }})()")]


def glued_context(spot: Spot) -> list[TextEdit]:
    if spot.chance(0.15):
        statement = spot.statement()
        return [replace(statement, fill(spot.pick(listed("glued statements")), text(statement)))]
    expression = spot.expression()
    code = _roughened(spot, expression)
    fitting = [template for template in listed("glued contexts") if not _merges(template, code)]
    return [replace(expression, fill(spot.pick(fitting), code))]


def squeezed(spot: Spot) -> list[TextEdit]:
    """As a minifier would write it, sometimes with an operand in parentheses to close one more gap."""
    parts = tokens(spot.statement())
    bracketed = spot.operand() if spot.chance(0.5) else None
    edits = [before(bracketed, "("), after(bracketed, ")")] if bracketed else []
    for one, other in pairwise(parts):
        parted = bracketed and (
            other.start_byte == bracketed.start_byte or one.end_byte == bracketed.end_byte
        )
        if one.type != "comment" and (parted or not _WOULD_MERGE.fullmatch(text(one)[-1:] + text(other)[:1])):
            edits.append(TextEdit(one.end_byte, other.start_byte, ""))
    return edits


def at_statement_start(spot: Spot) -> list[TextEdit]:
    code, name = _roughened(spot, spot.expression()), spot.fresh("previous")
    code += spot.pick(["", "", ".toString()", " && console.log(1)"])
    return [before(spot.statement(), f'const {name} = "text"\n{code}\nconsole.log({name})\n')]


def open_neighbour(spot: Spot) -> list[TextEdit]:
    """A line without its semicolon, or one whose start could continue the line before."""
    statement = spot.statement() if spot.chance(0.6) else spot.near(is_statement)
    line = spot.pick(listed("next lines"))
    ends = [node.children[-1] for node in below(statement) if is_statement(node) and node.children]
    bare = [replace(end, "") for end in ends if end.type == ";"]
    previous = before(statement, 'console.log("previous")\n')
    return spot.pick(
        [
            [previous],
            [previous, *bare],
            [after(statement, f"\n{line}")],
            [*bare, after(statement, f"\n{line}")],
            [*bare, after(statement, f"\n;{line}")],
            [*bare, after(statement, f" {line}")],
        ]
    )


def nested_statement(spot: Spot) -> list[TextEdit]:
    statement = spot.statement() if spot.chance(0.7) else spot.near(is_statement)
    return [replace(statement, fill(spot.pick(listed("nestings")), text(statement)))]


def as_directive(spot: Spot) -> list[TextEdit]:
    """A function's first statement turns on strict mode if it is one plain string, and only then."""
    expression = spot.expression()
    strings = [node for node in below(expression) if node.type in ("string", "template_string")]
    spot.pick(strings)
    contents = ["use strict", *[""] * len(strings)]
    edits = [
        TextEdit(n.start_byte + 1, n.end_byte - 1, new) for n, new in zip(strings, contents, strict=False)
    ]
    code = spot.tree.excerpt(expression.start_byte, expression.end_byte, edits)
    return [before(spot.statement(), f"(function () {{ {code}; console.log(this === undefined); }})();\n")]


def without_braces(spot: Spot) -> list[TextEdit]:
    block = spot.near(
        lambda node: (
            node.type == "statement_block"
            and node.named_child_count <= 1
            and parent_kind(node) in _BRACES_OPTIONAL
        )
    )
    return [replace(block, text(block)[1:-1].strip() or ";")]


def _roughened(spot: Spot, expression: Node) -> str:
    """A fix often moves an operand to the front or the end, where its first or last token matters."""
    operands = [node for node in below(expression) if node != expression and is_value(node)]
    if not operands or spot.chance(0.5):
        return text(expression)
    operand = spot.pick(operands)
    edit = replace(operand, fill(spot.pick(_OTHER_BEGINNINGS), text(operand)))
    return spot.tree.excerpt(expression.start_byte, expression.end_byte, [edit])


def _merges(template: str, code: str) -> bool:
    opening, _, closing = template.partition("<<>>")
    return any(map(_WOULD_MERGE.fullmatch, [opening[-1:] + code[:1], code[-1:] + closing[:1]]))
