"""A C++ program as a syntax tree, and edits to its text."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from fixhunt.languages.nodes import TextEdit, text, walk

_LANGUAGE = Language(tree_sitter_cpp.language())
_INCLUDE = re.compile(r"(?m)^[ \t]*#[ \t]*include[ \t]*<([^>\n]+)>.*")
_SMALL_HEADER = re.compile(r"c(?!math|hrono|omplex)[a-z]+|\w+\.h|initializer_list|type_traits|utility|new")


class CppProgram:
    def __init__(self, program: str) -> None:
        self.program = program
        self.data = program.encode(errors="replace")
        self.root = Parser(_LANGUAGE).parse(self.data).root_node
        self.nodes = list(walk(self.root))
        self.main = next((f for f in self.all("function_definition") if name_of(f) == "main"), None)

    def all(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def edited(self, *edits: TextEdit, needs: str = "") -> str:
        """`needs` is a definition that the edits rely on. It goes after the includes, once."""
        data = self.data
        for start, end, new in sorted(edits, key=lambda edit: edit[:2], reverse=True):
            data = data[:start] + new.encode() + data[end:]
        program = data.decode(errors="replace")
        if not needs or needs in program:
            return program
        top = max((include.end() + 1 for include in _INCLUDE.finditer(program)), default=0)
        return f"{program[:top]}{needs}\n{program[top:]}"

    def line_break(self, node: Node) -> str:
        """Starts a new line that is indented like this node's."""
        line = self.data[self.data.rfind(b"\n", 0, node.start_byte) + 1 :]
        return "\n" + " " * (len(line) - len(line.lstrip(b" ")))


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def first(nodes: Iterable[Node], *types: str) -> Node | None:
    return next((node for node in nodes if node.type in types), None)


def name_of(declaration: Node) -> str:
    """The first name that it declares."""
    if declarator := declaration.child_by_field_name("declarator"):
        return text(first(walk(declarator), "identifier", "field_identifier", "type_identifier"))
    return text(declaration.child_by_field_name("name"))


def headers(program: str) -> tuple[str, ...]:
    return tuple(sorted(set(_INCLUDE.findall(program))))


def without_includes(program: str) -> str:
    return _INCLUDE.sub("", program)


def is_heavy(program: str) -> bool:
    """A header such as <string> takes the linter and the compiler ten times as long as all the rest."""
    return not all(map(_SMALL_HEADER.fullmatch, headers(program)))
