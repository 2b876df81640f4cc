"""The part of a program that a fix touches, where hazards are worth putting."""

import re
from difflib import SequenceMatcher
from functools import cached_property

from tree_sitter import Node

from fixhunt.languages.cpp.hunting.source import CppProgram, ancestors, first, name_of
from fixhunt.languages.nodes import parent_type, text, walk

BLOCKS = ("compound_statement", "field_declaration_list", "declaration_list", "translation_unit")
DECLARATIONS = ("declaration", "field_declaration", "parameter_declaration", "for_range_loop")
LITERALS = ("number_literal", "string_literal", "char_literal", "true", "false", "null")

_TOKEN = re.compile(rb"\w+|\S")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
SCAFFOLDING = ("show", "noisy", "temporary", "Number", "Level", "Guard", "SAME", "reset")


class CppFixSite(CppProgram):
    def __init__(self, program: str, fixed: str) -> None:
        super().__init__(program)
        self.new_names = sorted(set(_NAME.findall(fixed)) - set(_NAME.findall(program)))
        old, new = list(_TOKEN.finditer(self.data)), _TOKEN.findall(fixed.encode(errors="replace"))
        changes = SequenceMatcher(None, [token[0] for token in old], new, autojunk=False).get_opcodes()
        spans = [
            old[start:end] or old[max(start - 1, 0) : start + 1]
            for tag, start, end, new_start, _ in changes
            if tag != "equal" and new[new_start : new_start + 2] != [b"#", b"include"]
        ]
        covering = (
            self.root.descendant_for_byte_range(span[0].start(), span[-1].end()) for span in spans if span
        )
        # A fix of white space alone, or one that only adds an include, could be about anything.
        self.changed = [node for node in covering if node] or [self.root]

    @cached_property
    def near(self) -> list[Node]:
        """Everything in the statements and declarations that change."""
        units = (
            next((n for n in (node, *ancestors(node)) if parent_type(n) in BLOCKS), node)
            for node in self.changed
        )
        return self._own([node for unit in units for node in walk(unit)])

    @cached_property
    def around(self) -> list[Node]:
        """Everything in the functions and classes that change."""
        tops = ([node, *ancestors(node)][-2:][0] for node in self.changed)
        return self._own([node for top in tops for node in walk(top)])

    @cached_property
    def expressions(self) -> list[Node]:
        return list(filter(is_value, self.near)) or list(filter(is_value, self.around))

    @cached_property
    def results(self) -> list[Node]:
        """The expressions that a change is part of."""
        chains = (list(filter(is_value, (node, *ancestors(node))))[:2] for node in self.changed)
        return self._own([node for chain in chains for node in chain])

    @cached_property
    def statements(self) -> list[Node]:
        """Those that change, those in them and those that hold them."""
        holding = [node for changed in self.changed for node in ancestors(changed)]
        return [n for n in self._own([*self.near, *holding]) if n.is_named and parent_type(n) == BLOCKS[0]]

    @cached_property
    def functions(self) -> list[Node]:
        """Those that change, and those that the changed code names."""
        holding = [node for changed in self.changed for node in (changed, *ancestors(changed))]
        return [
            function
            for function in self._own(self.all("function_definition"))
            if function != self.main and (function in holding or name_of(function) in self.names)
        ]

    @cached_property
    def classes(self) -> list[Node]:
        defined = self._own(self.all("struct_specifier", "class_specifier"))
        return [each for each in defined if each.child_by_field_name("body") and name_of(each)]

    @cached_property
    def names(self) -> set[str]:
        return {text(node) for node in self.near if node.type.endswith("identifier")}

    @cached_property
    def variables(self) -> list[Node]:
        """The declarations of those that the changed code names."""
        return [
            declaration
            for declaration in self._own(self.all(*DECLARATIONS))
            if name_of(declaration) in self.names
        ]

    def twins(self, node: Node) -> list[Node]:
        """Many fixes need the same expression in two places, so a hazard goes into all at once."""
        return [other for other in self.around if is_value(other) and text(other) == text(node)] or [node]

    def _own(self, nodes: list[Node]) -> list[Node]:
        """Each once, and none from the definitions that only serve to observe the program."""
        skipped = [
            top
            for top in self.root.children
            if name_of(first(top.children, "function_definition") or top) in SCAFFOLDING
        ]
        return [
            node
            for node in dict.fromkeys(nodes)
            if not any(top.start_byte <= node.start_byte < top.end_byte for top in skipped)
        ]


def is_value(node: Node) -> bool:
    """An expression that another could stand in for."""
    parent = node.parent
    if not parent or parent.type in ("expression_statement", "qualified_identifier", "template_function"):
        return False
    if any(node in parent.children_by_field_name(field) for field in ("function", "declarator", "name")):
        return False
    if node.type == "identifier":
        return parent.type == "init_declarator" or not re.search("declarator|preproc|using", parent.type)
    return node.type in LITERALS or node.type.endswith("_expression")
