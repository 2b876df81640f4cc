"""Hazards in statements: what surrounds them, what comes between them, and the names in scope."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.fix_site import DECLARATIONS, CppFixSite
from fixhunt.languages.cpp.hunting.source import name_of
from fixhunt.languages.nodes import TextEdit, after, before, parent_type, replace, text, walk

_SURROUNDINGS = (
    'if (sizeof(int) > 1)\n  @\nelse\n  std::puts("else");',
    'if (sizeof(int) == 1)\n  std::puts("then");\nelse @',
    "for (int round = 0; round < 2; ++round)\n  @",
    "do @ while (false);",
    'switch (1) {\ncase 1:\n  @\ndefault:\n  std::puts("default");\n}',
    "[&] { @ }();",
    "[=]() mutable { @ }();",
    "again: @",
    'goto past;\n@\npast: std::puts("past");',
)
_KEYWORDS = (
    r"auto|const\w*|static\w*|\w+_cast|true|false|nullptr|using|default|delete|explicit|override|noexcept|"
    r"bool|void|include|enum|namespace|return|nodiscard"
)
_GUARD = 'struct Guard {\n  ~Guard() { std::puts("released"); }\n};'


def surroundings(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.statements:
        for form in _SURROUNDINGS:
            if not ("]" in form and "return" in text(node)):
                code = form.replace("\n", fix_site.line_break(node)).replace("@", text(node))
                yield fix_site.edited(replace(node, code))


def other_shapes(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.near:
        if node.type == "compound_statement" and node.named_child_count == 1:
            if parent_type(node).endswith(("_statement", "_clause", "_loop")):
                yield fix_site.edited(replace(node, text(node.named_children[0])))
        elif node.type.endswith("_statement") and parent_type(node).endswith(("_statement", "_clause")):
            yield fix_site.edited(replace(node, f"{{ {text(node)} }}"))
        elif node.type == "condition_clause" and node.named_child_count == 1:
            condition = text(node.named_children[0])
            yield fix_site.edited(replace(node, f'(std::puts("first"); {condition})'))
            yield fix_site.edited(replace(node, f"(auto held = {condition})"))
            yield fix_site.edited(replace(node, f"(Guard guard; {condition})"), needs=_GUARD)
        elif node.type == "else_clause":
            yield fix_site.edited(replace(node, ""))
        elif node.type == "if_statement" and not node.child_by_field_name("alternative"):
            yield fix_site.edited(after(node, f'{fix_site.line_break(node)}else std::puts("else");'))


def directives(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.statements:
        yield fix_site.edited(replace(node, f"\n#if 1\n{text(node)}\n#endif\n"))


def extra_statements(fix_site: CppFixSite) -> Iterator[str]:
    for node in fix_site.statements:
        for beside in _beside(fix_site, node, 'std::puts("here");'):
            yield fix_site.edited(beside)
        for beside in _beside(fix_site, node, "Guard guard;"):
            yield fix_site.edited(beside, needs=_GUARD)
        for name in sorted({name_of(variable) for variable in fix_site.variables}):
            for code in (f"++{name};", f"show({name});"):
                yield from map(fix_site.edited, _beside(fix_site, node, code))
        if following := node.next_named_sibling:
            yield fix_site.edited(replace(node, text(following)), replace(following, text(node)))


def changes_from_afar(fix_site: CppFixSite) -> Iterator[str]:
    """A variable changes under another name, or in a function that the fix cannot see into."""
    for declaration in [d for d in fix_site.all("declaration") if parent_type(d) == "translation_unit"]:
        name = name_of(declaration)
        if re.search(rf": {name}\)|{name}\.c?begin", fix_site.program) and "std::" in text(declaration):
            continue  # emptying a container while iterating over it is undefined
        targets = [f"{name}[0]", f"{name}[1]"] if f"{name}[" in text(declaration) else [name]
        for target in targets:
            reset = after(declaration, f"\nvoid reset() {{ {target} = {{}}; }}")
            for node in fix_site.statements:
                yield from (fix_site.edited(reset, edit) for edit in _beside(fix_site, node, "reset();"))
    for arguments in fix_site.all("argument_list"):
        if len(names := [node for node in arguments.named_children if node.type == "identifier"]) > 1:
            yield fix_site.edited(replace(names[1], text(names[0])))


def other_variables(fix_site: CppFixSite) -> Iterator[str]:
    """One variable's value comes to depend on another's."""
    declared = sorted({name_of(node) for node in fix_site.around if node.type in DECLARATIONS} - {""})
    for node in fix_site.expressions:
        if node.type in ("identifier", "number_literal"):
            yield from (fix_site.edited(replace(node, name)) for name in declared)


def name_clashes(fix_site: CppFixSite) -> Iterator[str]:
    declared = sorted({name_of(node) for node in fix_site.around if node.type in DECLARATIONS} - {""})
    wanted = [name for name in fix_site.new_names if not re.fullmatch(_KEYWORDS, name)]
    for name in [*declared, *wanted]:
        for node in fix_site.statements:
            for edit in _beside(fix_site, node, f"int {name} = 7;{fix_site.line_break(node)}show({name});"):
                yield fix_site.edited(edit)
    for name in wanted:
        yield fix_site.edited(needs=f"int {name} = 7;")
        for node in fix_site.statements:
            yield fix_site.edited(_beside(fix_site, node, f"show({name});")[0], needs=f"int {name} = 7;")
    for function in fix_site.functions:
        own = {name_of(node) for node in walk(function) if node.type in DECLARATIONS} - {""}
        others = [*declared, *wanted, *map(name_of, fix_site.classes)]
        for old, new in ((old, new) for old in sorted(own) for new in others if new not in own):
            uses = [node for node in walk(function) if node.type == "identifier" and text(node) == old]
            yield fix_site.edited(*(replace(use, new) for use in uses))


def _beside(fix_site: CppFixSite, statement: Node, code: str) -> list[TextEdit]:
    gap = fix_site.line_break(statement)
    edits = [before(statement, code + gap), after(statement, gap + code)]
    return edits[:1] if statement.type == "return_statement" else edits
