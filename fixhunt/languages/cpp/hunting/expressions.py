"""Hazards in expressions."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.fix_site import CppFixSite
from fixhunt.languages.nodes import TextEdit, after, before, parent_type, replace, text, walk

_LOOSE_OPERANDS = ("@ + 1", "@ & 2", "@ || false", "true ? @ : @", "@ ? 0 : 2", "0, @", "@ = 2", "@ == 1")
_TIGHT_CONTEXTS = ("@ * 3", "7 - @", "!@", "-@", "@ == 0", "@ + 2", "sizeof(@)", "@ ? 2 : 3", "true && @")
_OPEN_SLOTS = ("argument_list", "condition_clause", "return_statement", "init_declarator", "initializer_list")
_LOOSE = ("binary_expression", "conditional_expression", "assignment_expression", "comma_expression")
_NUMBERS = ("0", "1", "-1", "300", "0.5", "2.5f", "1u", "3000000000", "'a'", "0x1e", "1'000", "true", "{}")
_STRINGS = ('""', r'"a\0b"', '"\'"', r'"\\"', r'"\")\""', '"é"', r'"\t\x01"', '"a" "b"', 'R"(\\)"', '"{%}"')
_OPERATORS = (
    ("<", "<=", ">", ">=", "==", "!=", "not_eq"),
    ("&&", "||", "and", "or", "&", "|"),
    ("+", "-", "*", "/", "%", "<<", "^"),
    ("=", "+=", "|="),
)
_NOISY = (
    "template <class T> T &&noisy(T &&value) {\n"
    '  std::puts("evaluated");\n'
    "  return static_cast<T &&>(value);\n}"
)
_TEMPORARY = "template <class T> T temporary(T value) { return value; }"


def loose_operands(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.expressions:
        for form in _LOOSE_OPERANDS:
            if node.type == "identifier" or " = " not in form:
                yield fix_site.edited(*(replace(twin, _fitted(twin, form)) for twin in fix_site.twins(node)))


def tight_contexts(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.results:
        for form in _TIGHT_CONTEXTS:
            yield fix_site.edited(replace(node, form.replace("@", text(node))))


def loose_operands_in_tight_contexts(fix_site: CppFixSite) -> Iterator[str]:
    """Lost parentheses show only when both sides of them bind differently."""
    for outer in fix_site.results:
        for inner in (node for node in fix_site.expressions if node != outer and node in walk(outer)):
            for operand, context in [("@ + 1", "* 3"), ("true ? @ : @", "+ 2"), ("@ | 1", "== 0")]:
                yield fix_site.edited(replace(inner, _fitted(inner, operand)), after(outer, f" {context}"))


def parentheses(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.expressions:
        yield fix_site.edited(replace(node, f"({text(node)})"))


def comments(fix_site: CppFixSite) -> Iterator[str]:
    for token in fix_site.near:
        if not token.child_count and not re.search("literal|preproc", parent_type(token)):
            yield fix_site.edited(after(token, " /* a, (b); */"))
            yield fix_site.edited(after(token, f" // note{fix_site.line_break(token)}"))


def glued_tokens(fix_site: CppFixSite) -> Iterator[str]:
    for statement in fix_site.statements:
        tight = re.sub(r"(?<=\w) +(?=[^\w\s])|(?<=[^\w\s]) +(?=\w)|(?<=[;{}]) +", "", text(statement))
        yield fix_site.edited(replace(statement, tight))
    for node in fix_site.results or fix_site.expressions:
        gap = len(fix_site.data[: node.start_byte].rstrip(b" "))
        yield fix_site.edited(TextEdit(gap, node.end_byte, f"({text(node)})"))
        yield fix_site.edited(replace(node, f"not({text(node)})"))
        yield fix_site.edited(replace(node, f"{text(node)}and true"))
        yield fix_site.edited(replace(node, f"1-{text(node)}"))


def side_effects(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.expressions:
        twins = fix_site.twins(node)
        yield fix_site.edited(*(replace(twin, f"noisy({text(twin)})") for twin in twins), needs=_NOISY)
        yield fix_site.edited(replace(node, f"noisy({text(node)})"), needs=_NOISY)
        if node.type == "identifier":
            yield fix_site.edited(*(after(twin, "++") for twin in twins if twin in fix_site.near))


def temporaries(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.expressions:
        # One in the head of a loop would end before the loop does.
        if node.type == "identifier" and not re.search(rf"\b{text(node)}\.c?begin\b", fix_site.program):
            yield fix_site.edited(replace(node, f"temporary({text(node)})"), needs=_TEMPORARY)


def through_pointers(fix_site: CppFixSite) -> Iterator[str]:
    for node in (node for node in fix_site.expressions if node.type == "identifier"):
        twins = fix_site.twins(node)
        yield fix_site.edited(*(replace(twin, f"(*&{text(twin)})") for twin in twins))
        dots = [twin.next_sibling for twin in twins if twin.next_sibling and text(twin.next_sibling) == "."]
        if dots:
            arrows = (
                TextEdit(dot.start_byte - len(text(node)), dot.end_byte, f"(&{text(node)})->") for dot in dots
            )
            yield fix_site.edited(*arrows)
        else:
            yield fix_site.edited(*(before(twin, "*&") for twin in twins))


def edge_values(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.near:
        if node.type in ("number_literal", "string_literal", "true", "false") and "%" not in text(node):
            for value in _STRINGS if node.type == "string_literal" else _NUMBERS:
                yield fix_site.edited(replace(node, value))


def other_operators(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.near:
        if node.type in _LOOSE and node.child_count == 3:
            left, operator, right = node.children
            yield fix_site.edited(replace(left, text(right)), replace(right, text(left)))
            for other in next((family for family in _OPERATORS if text(operator) in family), ()):
                yield fix_site.edited(replace(operator, other))


def macros(fix_site: CppFixSite) -> Iterator[str]:
    for node in [*fix_site.expressions, *fix_site.statements]:
        code = text(node)
        if "\n" not in code and "//" not in code:
            name = f"CODE{fix_site.program.count('#define') or ''}"
            yield fix_site.edited(replace(node, name), needs=f"#define {name} {code}")
        yield fix_site.edited(replace(node, f"SAME({code})"), needs="#define SAME(x) x")
    for node in fix_site.results:
        yield fix_site.edited(replace(node, f"TRIPLE({text(node)})"), needs="#define TRIPLE(x) ((x) * 3)")


def _fitted(node: Node, form: str) -> str:
    """With no more parentheses than the place needs."""
    code = form.replace("@", f"({text(node)})" if node.type in _LOOSE else text(node))
    slots = ("condition_clause", "return_statement") if "," in form else _OPEN_SLOTS
    bare = parent_type(node) in (*slots, "parenthesized_expression", "subscript_argument_list")
    return code if bare else f"({code})"
