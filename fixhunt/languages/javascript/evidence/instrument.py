"""Numbered marks, which tell what ran, how a condition came out and what a comparison saw."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.evidence.modules import Module
from fixhunt.languages.javascript.evidence.nodes import field
from fixhunt.languages.javascript.marks import HOOK, REPORT, JavaScriptMarker, may_be_skipped
from fixhunt.languages.javascript.syntax import code_in
from fixhunt.languages.language import Mark

# Like a plain mark, it does nothing where the hook is missing. It starts with a name, since a parenthesis
# would continue a line that has no semicolon.
_PASSING = b"Object(" + HOOK + b".%s||function(n,v){return v})(%d,("


class Marks:
    """The marks of one file. Asking twice for the same one gives the same number."""

    def __init__(self, module: Module, first_number: int) -> None:
        self.marker = JavaScriptMarker(module.root, module.source)
        self.next_number = first_number
        self.placed: list[Mark] = []
        self._numbers: dict[object, int] = {}

    def any_of(self, places: Iterable[Mark]) -> int:
        """Runs when one of these places does."""
        key = frozenset(places)
        if key not in self._numbers:
            report = REPORT % self._take(key)
            self.placed += [replace(place, before=place.before % report) for place in key]
        return self._numbers[key]

    def entering(self, node: Node) -> int:
        return self.any_of([self.marker.entering(node)])

    def both_outcomes(self, condition: Node) -> tuple[int, int]:
        key = "fork", condition.id
        if key not in self._numbers:
            self._pass(b"fork", self._take(key, count=2), condition)
        return self._numbers[key], self._numbers[key] + 1

    def tie(self, comparison: Node) -> int:
        """Runs when both sides are equal. The search for inputs also learns what they were."""
        key = "tie", comparison.id
        if key not in self._numbers:
            number = self._take(key)
            left, right = code_in(comparison)
            self._pass(b"left", number, left)
            self._pass(b"right", number, right)
        return self._numbers[key]

    def _take(self, key: object, count: int = 1) -> int:
        self._numbers[key] = self.next_number
        self.next_number += count
        return self._numbers[key]

    def _pass(self, listener: bytes, number: int, node: Node) -> None:
        self.placed.append(Mark(node.start_byte, _PASSING % (listener, number), node.end_byte, b"))"))


def is_comparison(node: Node) -> bool:
    return node.type == "binary_expression" and nodes.operator(node) in nodes.COMPARISONS


def branches(node: Node) -> Iterator[Node]:
    """The node's own parts that may not run when it does."""
    for child in code_in(node):
        if child.type == "else_clause":
            yield code_in(child)[0]
        elif child.type in ("switch_case", "switch_default"):
            yield child
        elif child.type == "catch_clause":
            yield field(child, "body") or child
        elif may_be_skipped(child, node) and child.type != "empty_statement":
            yield child


def guide(module: Module, marks: Marks) -> dict[int, int]:
    """Marks every function, branch and comparison for the search. Gives each function's number by its id."""
    entries = {key: marks.entering(function.body) for key, function in module.functions.items()}
    for node in module.contents:
        if is_comparison(node):
            marks.tie(node)
        for branch in branches(node):
            # A mark around a function would take away the name that it gets from its variable.
            if branch.id not in entries and branch.type != "class":
                marks.entering(branch)
    return entries
