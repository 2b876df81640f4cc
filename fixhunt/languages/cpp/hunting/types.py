"""Hazards in types: another one in the same place."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.fix_site import CppFixSite
from fixhunt.languages.cpp.hunting.source import name_of
from fixhunt.languages.nodes import after, before, parent_type, replace, text, walk

_ARITHMETIC = ("primitive_type", "sized_type_specifier")
_OTHERS = ("double", "float", "unsigned", "char", "unsigned char", "long long", "bool", "int")
_OWN = {
    "Level": "enum Level { low, high, top = 1000 };",
    "Number": (
        "struct Number {\n"
        "  int value;\n"
        "  Number(int value = 0) : value(value) {}\n"
        "  operator int() const { return value; }\n"
        "};"
    ),
}
_SHOW = '\nvoid show({0} value) {{ std::printf("{0} %d\\n", value); }}'
_COMPARISONS = ("==", "!=", "<", ">")


def other_types(fix_site: CppFixSite) -> Iterator[str]:
    for node in _types(fix_site):
        if _is_arithmetic(node):
            for other in _OTHERS:
                yield fix_site.edited(replace(node, other))


def other_types_throughout(fix_site: CppFixSite) -> Iterator[str]:
    """With a value that only the new type can hold."""
    numbers = [node for node in walk(fix_site.main or fix_site.root) if node.type == "number_literal"][:4]
    for kind in sorted({text(node) for node in _types(fix_site) if _is_arithmetic(node)}):
        alike = [n for n in dict.fromkeys([*fix_site.around, *_types(fix_site)]) if _is_arithmetic(n, kind)]
        for other, value in [("double", "0.5"), ("double", '__builtin_nan("")'), ("long long", "5000000000")]:
            for number in numbers:
                yield fix_site.edited(*(replace(node, other) for node in alike), replace(number, value))
        for other in ("unsigned", "char", "float", *_OWN):
            yield fix_site.edited(*(replace(node, other) for node in alike), needs=_OWN.get(other, ""))


def mixed_types(fix_site: CppFixSite) -> Iterator[str]:
    """One variable gets another type, and a value that the others cannot hold."""
    numbers = [node for node in walk(fix_site.main or fix_site.root) if node.type == "number_literal"][:4]
    for node in filter(_is_arithmetic, _types(fix_site)):
        for other, value in [("double", "2.5"), ("unsigned", "-1"), ("long long", "5000000000")]:
            for number in numbers:
                yield fix_site.edited(replace(node, other), replace(number, value))


def class_types(fix_site: CppFixSite) -> Iterator[str]:
    for node in filter(_is_arithmetic, _types(fix_site)):
        for name, definition in _OWN.items():
            yield fix_site.edited(replace(node, name), needs=definition)


def overloaded_operators(fix_site: CppFixSite) -> Iterator[str]:
    """A class that has the operator in use, and not its opposite."""
    used = [operator for operator in _COMPARISONS if any(text(node) == operator for node in fix_site.near)]
    types = [d.child_by_field_name("type") for d in fix_site.variables]
    for operator in used:
        members = f"bool operator{operator}(Number other) const {{ return value {operator} other.value; }}"
        definition = _OWN["Number"].replace("operator int", f"{members}\n  explicit operator bool")
        yield fix_site.edited(
            *(replace(t, "Number") for t in types if t and _is_arithmetic(t)), needs=definition
        )


def qualifiers(fix_site: CppFixSite) -> Iterator[str]:
    for node in _types(fix_site):
        for qualifier in ("const", "volatile", "static", "constexpr", "mutable", "[[maybe_unused]]"):
            if qualifier != ("static" if parent_type(node) == "field_declaration" else "mutable"):
                yield fix_site.edited(before(node, f"{qualifier} "))
        yield fix_site.edited(after(node, " const"))
        if parent_type(node) in ("parameter_declaration", "for_range_loop", "type_descriptor"):
            yield fix_site.edited(after(node, " &"))
            yield fix_site.edited(after(node, " &&"))
    for node in fix_site.near:
        if node.type == "type_qualifier":
            yield fix_site.edited(replace(node, ""))


def other_spellings(fix_site: CppFixSite) -> Iterator[str]:
    for node in _types(fix_site):
        code = text(node)
        yield fix_site.edited(replace(node, "TYPE"), needs=f"#define TYPE {code}")
        yield fix_site.edited(replace(node, f"Same<{code}>"), needs="template <class T> using Same = T;")
        yield fix_site.edited(replace(node, f"decltype({code}())"))
        yield fix_site.edited(replace(node, "auto"))


def other_declarators(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.near:
        if node.type in ("declaration", "type_definition") and text(node).endswith(";"):
            value = "" if node.type == "type_definition" else " = {}"
            for declarator in ("other", "*other", "other[2]", "(*other)(int)"):
                yield fix_site.edited(before(node.children[-1], f", {declarator}{value}"))
        elif node.type == "init_declarator" and node.child_count == 3:
            name, _, initial = map(text, node.children)
            for form in ("{}({})", "{}{{{}}}", "({}) = {}"):
                yield fix_site.edited(replace(node, form.format(name, initial)))


def overloads(fix_site: CppFixSite) -> Iterator[str]:
    """They make the type of an expression visible."""
    shows = [function for function in fix_site.all("function_definition") if name_of(function) == "show"]
    if len(shows) == 1:
        yield fix_site.edited(after(shows[0], _SHOW.format("bool") + _SHOW.format("int")))


def _types(fix_site: CppFixSite) -> list[Node]:
    owners = dict.fromkeys([*fix_site.near, *fix_site.variables, *fix_site.functions])
    types = (owner.child_by_field_name("type") for owner in owners if owner != fix_site.main)
    return [
        node
        for node in types
        if node and not re.search(r"^void$|[{\n]", text(node)) and parent_type(node) not in _ARITHMETIC
    ]


def _is_arithmetic(node: Node, kind: str = "") -> bool:
    if node.type not in _ARITHMETIC or not node.parent or node.parent.type in _ARITHMETIC:
        return False
    return name_of(node.parent) != "main" and text(node) == (kind or text(node))
