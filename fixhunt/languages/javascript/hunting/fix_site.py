"""The part of a program that a fix touches, and random picks at and around it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from random import Random
from typing import TypeVar

from tree_sitter import Node

from fixhunt.languages.javascript.hunting import names
from fixhunt.languages.javascript.hunting.tree import Tree, above, below, is_statement, is_value, parse
from fixhunt.languages.nodes import TextEdit, text

_WORD = re.compile(rb"[\w$\x80-\xff]+|\s+|.", re.DOTALL)
_T = TypeVar("_T")


class NoFixSiteError(Exception):
    """The program has nothing that this hazard applies to."""


@dataclass(frozen=True, slots=True)
class JavaScriptFixSite:
    tree: Tree
    fixed: str
    site: Node  # holds a change
    rng: Random

    def pick(self, options: Sequence[_T]) -> _T:
        if not options:
            raise NoFixSiteError
        return self.rng.choice(options)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def near(self, fits: Callable[[Node], bool]) -> Node:
        """Within the site, or else within the closest node around it that has one."""
        for outer in above(self.site):
            if found := [node for node in below(outer) if fits(node)]:
                return self.pick(found)
        raise NoFixSiteError

    def of_kind(self, kinds: Collection[str]) -> Node:
        return self.near(lambda node: node.type in kinds and not is_printing(node))

    def operand(self) -> Node:
        return self.near(lambda node: node != self.site and is_value(node) and not is_printing(node))

    def expression(self) -> Node:
        """The one that the fix rewrites, if it rewrites one."""
        for node in above(self.site):
            if is_statement(node) or is_printing(node):
                break
            if is_value(node):
                return node
        return self.operand()

    def statement(self) -> Node:
        return next(filter(is_statement, above(self.site)), None) or self.near(is_statement)

    def twins(self, node: Node) -> list[Node]:
        """Many rules only fire while two sub-expressions read the same."""
        scope = next(filter(is_statement, above(node)), self.tree.root)
        scope = max(scope, self.site, key=lambda each: each.end_byte - each.start_byte)
        return [each for each in below(scope) if each.text == node.text and is_value(each)] or [node]

    def variable(self) -> str:
        """One of the program's own, which the site mentions if it mentions any."""
        own = names.declared(self.tree.nodes)
        for outer in above(self.site):
            if found := [name for name in names.mentioned(below(outer)) if name in own]:
                return self.pick(found)
        raise NoFixSiteError

    def new_names(self, kinds: Collection[str]) -> list[str]:
        """Those that only the fixed program has."""
        fixed, known = parse(self.fixed), {text(node) for node in self.tree.nodes if node.type in kinds}
        written = (text(node) for node in (fixed.nodes if fixed else []) if node.type in kinds)
        return [name for name in dict.fromkeys(written) if name not in known]

    def fresh(self, name: str) -> str:
        return names.unused(self.tree, name)

    def on_top(self, line: str) -> TextEdit:
        """Below the directives, which only count at the very start."""
        prologue = re.match(rb"""(?:#!.*\n|\s*["']use \w+["'];?\n)*""", self.tree.source)
        start = prologue.end() if prologue else 0
        return TextEdit(start, start, f"{line}\n")

    def at_the_end(self, line: str) -> TextEdit:
        end = len(self.tree.source)
        return TextEdit(end, end, f"{line}\n" if self.tree.source.endswith(b"\n") else f"\n{line}\n")


def is_printing(node: Node) -> bool:
    """`console.log` and its call, which are there to observe."""
    callee = node.child_by_field_name("function")
    return text(node) in ("console", "console.log") or text(callee) == "console.log"


def sites(tree: Tree, fixed: str) -> list[Node]:
    """The nodes around each change. A node is listed the more often the closer it is."""
    changes = _changes(tree.source, fixed.encode(errors="replace"))
    found: list[Node] = []
    # A rewritten expression often keeps its middle, and so shows as two changes.
    spans = [*changes, *((one[0], other[1]) for one, other in pairwise(changes))]
    for start, end in spans:
        if start == end:
            start, end = max(start - 1, 0), end + 1
        covering = tree.root.named_descendant_for_byte_range(start, min(end, len(tree.source))) or tree.root
        if covering == tree.root:
            touched = [n for n in covering.named_children if n.start_byte <= end and start <= n.end_byte]
            found += touched or [covering]
            continue
        outward = [node for node in above(covering) if node != tree.root and not _is_fragment(node)]
        for node, times in zip(outward, (5, 3, 1), strict=False):
            found += [node] * (1 if is_printing(node) else times)
    return found or [tree.root]


def _is_fragment(node: Node) -> bool:
    return node.type in ("string_fragment", "escape_sequence", "regex_pattern", "regex_flags", "arguments")


def _changes(source: bytes, fixed: bytes) -> list[tuple[int, int]]:
    old, new = _WORD.findall(source), _WORD.findall(fixed)
    offsets = [0, *accumulate(map(len, old))]
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(offsets[start], offsets[end]) for step, start, end, _, _ in steps if step != "equal"]
