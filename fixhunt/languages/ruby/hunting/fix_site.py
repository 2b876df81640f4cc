"""The parts of a program at and around its fix, which are the ones worth bending."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise, takewhile
from operator import eq
from random import Random

from tree_sitter import Node

from fixhunt.languages.nodes import TextEdit, is_field, parent_type, text, walk
from fixhunt.languages.ruby.hunting.tree import LITERALS, Tree, is_printing, is_statement, is_value

_TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
_HEADER = re.compile(rb"(?:#.*\n|\n)*")
_QUOTING = ("string", "regex", "heredoc_body", "string_array", "symbol_array", "delimited_symbol", "subshell")


@dataclass(frozen=True)
class RubyFixSite:
    """Each list may be empty, in which case a hazard that draws from it raises IndexError."""

    tree: Tree
    fixed: str
    rng: Random

    @cached_property
    def changed(self) -> list[tuple[int, int]]:
        old, new = (_TOKEN.findall(each) for each in (self.tree.source, self.fixed.encode(errors="replace")))
        same = sum(1 for _ in takewhile(bool, map(eq, old, new)))  # spares comparing the long start
        starts = [0, *accumulate(map(len, old))]
        steps = SequenceMatcher(None, old[same:], new[same:], autojunk=False).get_opcodes()
        return [(starts[same + step[1]], starts[same + step[2]]) for step in steps if step[0] != "equal"]

    @cached_property
    def statements(self) -> list[Node]:
        """Those whose own text changes, not just a statement's inside them."""
        everything = [node for node in self.tree.nodes if is_statement(node)]
        found: dict[Node, None] = {}
        for start, end in self.changed:
            touched = [each for each in everything if each.start_byte <= end and start <= each.end_byte]
            around = [each for each in touched if each.start_byte <= start and end <= each.end_byte]
            found |= dict.fromkeys(each for each in touched if each not in around[:-1])
        return list(found) or everything

    @cached_property
    def nodes(self) -> list[Node]:
        """All that those statements consist of, with their heredocs."""
        spans = [range(each.start_byte, self.tree.end_of(each)) for each in self.statements]
        return [node for node in self.tree.nodes[1:] if any(node.start_byte in span for span in spans)]

    @cached_property
    def values(self) -> list[Node]:
        return [node for node in self.nodes if is_value(node) and not is_printing(node)]

    @cached_property
    def literals(self) -> list[Node]:
        """Those at the fix, and those elsewhere that may flow into it."""
        elsewhere = (node for node in self.tree.nodes if parent_type(node) in ("assignment", "argument_list"))
        return [node for node in (*self.values, *elsewhere) if node.type in LITERALS and is_value(node)]

    @cached_property
    def gaps(self) -> list[tuple[Node, Node]]:
        """Tokens at the fix that follow each other, outside of any quotes."""
        found: list[tuple[Node, Node]] = []
        for statement in self.statements:
            found += pairwise(_tokens(statement))
        return found

    @cached_property
    def variables(self) -> list[str]:
        names = (node for node in self.nodes if node.type == "identifier")
        return sorted({text(node) for node in names if not is_field(node, "method", "call")})

    def one(self, *kinds: str) -> Node:
        return self.rng.choice([node for node in self.nodes if node.type in kinds])

    def value(self) -> Node:
        return self.rng.choice(self.values)

    def statement(self) -> Node:
        return self.rng.choice(self.statements)

    def inner_statement(self) -> Node:
        """A changed statement, or one inside it."""
        return self.rng.choice([node for node in self.nodes if is_statement(node)])

    def new_words(self) -> list[str]:
        """The names that the fix brings in."""
        old = self.tree.source.decode(errors="replace")
        return sorted(set(re.findall(r"\b[a-z_]\w*", self.fixed)) - set(re.findall(r"\w+", old)))

    def with_edits(self, *edits: TextEdit, prelude: str = "") -> str:
        """The prelude goes below any magic comments, unless the program has it already."""
        if prelude.encode() in self.tree.source:
            return self.tree.edited(edits)
        top = len(_HEADER.findall(self.tree.source)[0])
        return self.tree.edited([TextEdit(top, top, prelude), *edits])

    def above(self, statement: Node, line: str) -> TextEdit:
        return TextEdit(statement.start_byte, statement.start_byte, f"{line}\n{self.tree.indent(statement)}")

    def below(self, statement: Node, line: str) -> TextEdit:
        end = self.tree.end_of(statement)
        return TextEdit(end, end, f"\n{self.tree.indent(statement)}{line}")


def _tokens(node: Node) -> Iterable[Node]:
    """A quoted literal counts as one."""
    end = 0
    for each in walk(node):
        if each.start_byte >= end and (not each.child_count or each.type in _QUOTING):
            end = each.end_byte
            yield each
