"""Hazards in functions and classes: templates, overloads, extra members, and code that moves."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.fix_site import CppFixSite
from fixhunt.languages.cpp.hunting.source import first, name_of
from fixhunt.languages.nodes import after, before, parent_type, replace, text, walk

_CONSTRUCTORS = (
    '@(std::initializer_list<int>) { std::puts("list"); }',
    'template <class T> @(std::initializer_list<T>) { std::puts("list"); }',
    '@(double, double = 0) { std::puts("double"); }',
    'template <class T> @(T *) { std::puts("pointer"); }',
    "@() {}",
    "@(const @ &) = delete;",
    "@(@ &&) = default;",
)
_MEMBERS = (
    "operator bool() const { return true; }",
    "explicit operator bool() const { return false; }",
    "bool operator!() const { return true; }",
    "int operator&() const { return 7; }",
    "virtual ~@() {}",
    "int extra = 7;",
    "union { int whole = 7; char part; };",
    "static void *operator new(decltype(sizeof 0)) = delete;",
)


def templates(fix_site: CppFixSite) -> Iterator[str]:
    for function in _free(fix_site):
        yield fix_site.edited(before(function, "template <class T = int>\n"))
        declarations = [node for node in walk(function) if node.type == "parameter_declaration"]
        for kind in sorted({text(each.child_by_field_name("type")) for each in declarations}):
            code = re.sub(rf"(?<![\w:]){re.escape(kind)}(?![\w:])", "T", text(function))
            template = replace(function, f"template <class T>\n{code}")
            yield fix_site.edited(template)
            if kind == "int":
                # One text then has to suit two types.
                for call in _statements_calling(fix_site, function)[:1]:
                    other = re.sub(r"\b\d+\b(?![.'])", r"\g<0>.5", text(call))
                    yield fix_site.edited(template, after(call, fix_site.line_break(call) + other))


def other_homes(fix_site: CppFixSite) -> Iterator[str]:
    for function in _free(fix_site):
        name, code = name_of(function), text(function)
        yield fix_site.edited(replace(function, f"namespace inner {{\n{code}\n}}\nusing inner::{name};"))
        for specifier in ("static", "constexpr", "inline"):
            yield fix_site.edited(before(function, f"{specifier} "))
        result, body = function.child_by_field_name("type"), function.child_by_field_name("body")
        if result and body:
            yield fix_site.edited(replace(result, "auto"))
            yield fix_site.edited(replace(result, "auto"), before(body, f"-> {text(result)} "))
            yield fix_site.edited(before(body, "try "), after(body, " catch (...) { throw; }"))
            yield fix_site.edited(
                replace(function, f"auto {name} = []{text(_parameters(function))} {text(body)};")
            )


def member_functions(fix_site: CppFixSite) -> Iterator[str]:
    """A function moves into the class of its first parameter, which becomes `this`."""
    for function in _free(fix_site):
        parameters, body = _parameters(function), function.child_by_field_name("body")
        if not (parameters and parameters.named_children and body):
            continue
        own, *rest = parameters.named_children
        name, result = name_of(own), text(function.child_by_field_name("type"))
        head = f"{result} run({', '.join(map(text, rest))}){' const' * ('const' in text(own))}"
        call = replace(body, f"{{ return {name}.run({', '.join(map(name_of, rest))}); }}")
        for owner in (c for c in fix_site.classes if name_of(c) == text(own.child_by_field_name("type"))):
            for access in ("", "this->", "(*this)."):
                code = re.sub(rf"\b{name}\b", "(*this)", re.sub(rf"\b{name}\.", access, text(body)))
                yield fix_site.edited(before(_end(owner), f"  {head} {code}\n"), call)


def other_uses(fix_site: CppFixSite) -> Iterator[str]:
    """A function is declared twice, overloaded, or used for its exact type."""
    for function in fix_site.functions:
        parameters, body = _parameters(function), function.child_by_field_name("body")
        if not (parameters and body):
            continue
        name, head = name_of(function), text(function).removesuffix(text(body)).strip()
        result, closing = head.partition(name)[0], parameters.children[-1]
        comma = ", " * bool(parameters.named_children)
        yield fix_site.edited(before(closing, f"{comma}int extra = 1"))
        yield fix_site.edited(before(closing, f"{comma}..."))
        if parent_type(function) == "translation_unit":
            yield fix_site.edited(before(function, f"{head};\n"))
            yield fix_site.edited(after(function, f"\n{result}(*pointer){text(parameters)} = {name};"))
            for others in ("", "int", "double", "const void *"):
                yield fix_site.edited(
                    after(function, f'\nvoid {name}({others}) {{ std::puts("overload"); }}')
                )
        elif function.parent and function.parent.parent and result:
            owner, tail = function.parent.parent, head.partition(name)[2]
            pointer = f"{result}({name_of(owner)}::*pointer){tail} = &{name_of(owner)}::{name};"
            yield fix_site.edited(after(owner.next_sibling or owner, f"\n{pointer}"))
            yield from (fix_site.edited(before(body, f"{each} ")) for each in ("&", "noexcept", "volatile"))


def overriding(fix_site: CppFixSite) -> Iterator[str]:
    for owner in fix_site.classes:
        for method in (m for m in walk(owner) if m.type == "function_definition"):
            parameters, body = _parameters(method), method.child_by_field_name("body")
            if parameters and body and method.child_by_field_name("type"):
                yield fix_site.edited(before(method, "virtual "))
                head = text(method).removesuffix(text(body)).strip()
                twin = head.removesuffix(" const") if head.endswith(" const") else f"{head} const"
                loud = text(body).replace("{", '{ std::puts("overload");', 1)
                yield fix_site.edited(after(method, f"{fix_site.line_break(method)}{twin} {loud}"))
        # The class becomes the base of one that takes its name.
        name = name_of(owner)
        base = re.sub(rf"\b{name}\b", "Parent", text(owner))
        yield fix_site.edited(
            replace(owner, f"{base};\nstruct {name} : Parent {{\n  using Parent::Parent;\n}}")
        )


def extra_constructors(fix_site: CppFixSite) -> Iterator[str]:
    yield from _with_members(fix_site, _CONSTRUCTORS)
    for owner in fix_site.classes:
        for method in (m for m in walk(owner) if m.type == "function_definition"):
            if name_of(method) == name_of(owner) and not text(method).startswith("~"):
                yield fix_site.edited(before(method, "explicit "))


def extra_members(fix_site: CppFixSite) -> Iterator[str]:
    yield from _with_members(fix_site, _MEMBERS)
    for field in fix_site.all("field_declaration"):
        if field in fix_site.around and text(field).endswith(f"{name_of(field)};"):
            yield from (
                fix_site.edited(before(field.children[-1], end)) for end in (" : 4", " = 7", ", other")
            )
            following = field.next_named_sibling
            if following and following.type == field.type:
                yield fix_site.edited(replace(field, text(following)), replace(following, text(field)))


def _with_members(fix_site: CppFixSite, members: tuple[str, ...]) -> Iterator[str]:
    for owner in fix_site.classes:
        for member in members:
            code = member.replace("@", name_of(owner))
            if code.startswith((name_of(owner) + "(", "template")) and "= d" not in code:
                # Nothing may be left without a value.
                fields = [f for f in walk(owner) if f.type == "field_declaration" and "(" not in text(f)]
                if values := ", ".join(f"{name_of(field)}()" for field in fields):
                    code = code.replace(") {", f") : {values} {{", 1)
            needs = "#include <initializer_list>" * ("initializer_list" in code)
            yield fix_site.edited(before(_end(owner), f"  {code}\n"), needs=needs)


def _free(fix_site: CppFixSite) -> list[Node]:
    return [function for function in fix_site.functions if parent_type(function) == "translation_unit"]


def _parameters(function: Node) -> Node | None:
    return first(walk(function), "parameter_list")


def _end(owner: Node) -> Node:
    return (owner.child_by_field_name("body") or owner).children[-1]


def _statements_calling(fix_site: CppFixSite, function: Node) -> list[Node]:
    statements = walk(fix_site.main) if fix_site.main else ()
    return [s for s in statements if s.type == "expression_statement" and f"{name_of(function)}(" in text(s)]
