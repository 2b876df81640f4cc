"""The same code written differently: parentheses, comments, spaces, semicolons and nesting."""

import re
from itertools import pairwise

from tree_sitter import Node

from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite
from fixhunt.languages.javascript.hunting.templates import fill, listed
from fixhunt.languages.javascript.hunting.tree import below, is_statement, is_value, tokens
from fixhunt.languages.nodes import TextEdit, after, before, parent_type, replace, text

_WOULD_MERGE = re.compile(r"[\w$]{2}|\+\+|--|//|/\*")
_BRACES_OPTIONAL = ("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement")
_OTHER_BEGINNINGS = ("(<<>>)", "(0, <<>>)", "[<<>>][0]", "{ a: <<>> }.a", "-<<>>", "+<<>>", "`${<<>>}`")


def parentheses(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    node = fix_site.expression() if fix_site.chance(0.3) else fix_site.operand()
    return [replace(node, fill(fix_site.pick(listed("parentheses")), text(node)))]


def comment_between_tokens(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    token, gap = fix_site.pick(tokens(fix_site.site)), fix_site.pick(listed("gaps"))
    return [fix_site.pick([before, after])(token, gap)]


def break_after_return(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    expression = fix_site.expression()
    gap = after(fix_site.pick(tokens(expression)[:-1][:4]), fix_site.pick(["\n", " // note\n"]))
    code = fix_site.tree.excerpt(expression.start_byte, expression.end_byte, [gap])
    return [replace(expression, f"(() => {{ return {code}; }})()")]


def glued_context(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    if fix_site.chance(0.15):
        statement = fix_site.statement()
        return [replace(statement, fill(fix_site.pick(listed("glued statements")), text(statement)))]
    expression = fix_site.expression()
    code = _roughened(fix_site, expression)
    fitting = [template for template in listed("glued contexts") if not _merges(template, code)]
    return [replace(expression, fill(fix_site.pick(fitting), code))]


def squeezed(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """As a minifier would write it, sometimes with an operand in parentheses to close one more gap."""
    parts = tokens(fix_site.statement())
    bracketed = fix_site.operand() if fix_site.chance(0.5) else None
    edits = [before(bracketed, "("), after(bracketed, ")")] if bracketed else []
    for one, other in pairwise(parts):
        parted = bracketed and (
            other.start_byte == bracketed.start_byte or one.end_byte == bracketed.end_byte
        )
        if one.type != "comment" and (parted or not _WOULD_MERGE.fullmatch(text(one)[-1:] + text(other)[:1])):
            edits.append(TextEdit(one.end_byte, other.start_byte, ""))
    return edits


def at_statement_start(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    code, name = _roughened(fix_site, fix_site.expression()), fix_site.fresh("previous")
    code += fix_site.pick(["", "", ".toString()", " && console.log(1)"])
    return [before(fix_site.statement(), f'const {name} = "text"\n{code}\nconsole.log({name})\n')]


def open_neighbour(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """A line without its semicolon, or one whose start could continue the line before."""
    statement = fix_site.statement() if fix_site.chance(0.6) else fix_site.near(is_statement)
    line = fix_site.pick(listed("next lines"))
    ends = [node.children[-1] for node in below(statement) if is_statement(node) and node.children]
    bare = [replace(end, "") for end in ends if end.type == ";"]
    previous = before(statement, 'console.log("previous")\n')
    return fix_site.pick(
        [
            [previous],
            [previous, *bare],
            [after(statement, f"\n{line}")],
            [*bare, after(statement, f"\n{line}")],
            [*bare, after(statement, f"\n;{line}")],
            [*bare, after(statement, f" {line}")],
        ]
    )


def nested_statement(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    statement = fix_site.statement() if fix_site.chance(0.7) else fix_site.near(is_statement)
    return [replace(statement, fill(fix_site.pick(listed("nestings")), text(statement)))]


def as_directive(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    """A function's first statement turns on strict mode if it is one plain string, and only then."""
    expression = fix_site.expression()
    strings = [node for node in below(expression) if node.type in ("string", "template_string")]
    fix_site.pick(strings)
    contents = ["use strict", *[""] * len(strings)]
    edits = [
        TextEdit(n.start_byte + 1, n.end_byte - 1, new) for n, new in zip(strings, contents, strict=False)
    ]
    code = fix_site.tree.excerpt(expression.start_byte, expression.end_byte, edits)
    return [
        before(fix_site.statement(), f"(function () {{ {code}; console.log(this === undefined); }})();\n")
    ]


def without_braces(fix_site: JavaScriptFixSite) -> list[TextEdit]:
    block = fix_site.near(
        lambda node: (
            node.type == "statement_block"
            and node.named_child_count <= 1
            and parent_type(node) in _BRACES_OPTIONAL
        )
    )
    return [replace(block, text(block)[1:-1].strip() or ";")]


def _roughened(fix_site: JavaScriptFixSite, expression: Node) -> str:
    """A fix often moves an operand to the front or the end, where its first or last token matters."""
    operands = [node for node in below(expression) if node != expression and is_value(node)]
    if not operands or fix_site.chance(0.5):
        return text(expression)
    operand = fix_site.pick(operands)
    edit = replace(operand, fill(fix_site.pick(_OTHER_BEGINNINGS), text(operand)))
    return fix_site.tree.excerpt(expression.start_byte, expression.end_byte, [edit])


def _merges(template: str, code: str) -> bool:
    opening, _, closing = template.partition("<<>>")
    return any(map(_WOULD_MERGE.fullmatch, [opening[-1:] + code[:1], code[-1:] + closing[:1]]))
