"""The smallest parts in which two versions of a file differ, less what cannot matter at run time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from tree_sitter import Node

from fixhunt.languages.javascript.evidence import nodes
from fixhunt.languages.javascript.marks import FIELDS, is_type_only
from fixhunt.languages.javascript.syntax import BLOCKS, code_in, is_directive, parts_of
from fixhunt.languages.trees import text_of

_LISTS = (*BLOCKS, "class_body")
_TYPES = (
    *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation"),
    *("asserts_annotation", "implements_clause", "override_modifier"),
)
_ASSERTIONS = ("as_expression", "satisfies_expression", "non_null_expression")
_BODIES_OF = ("if_statement", "else_clause", "for_statement", "for_in_statement", "while_statement")
_STRICTER = ({"==", "==="}, {"!=", "!=="})
_OBEYED_BY_TYPE_CHECKERS = re.compile(rb"@ts-|^///")

Part = Node | bytes


@dataclass(frozen=True, slots=True)
class Difference:
    old: Node
    new: Sequence[Node]  # what takes its place
    # If so, `old` stays. It is the statement that the new ones follow, or else the list that they start.
    is_addition: bool = False

    @property
    def computes_otherwise(self) -> bool:
        """Whether it swaps a number for another, or a comparison or a logical operator for another."""
        before, after = _leaves([self.old]), _leaves(self.new)
        if self.is_addition or len(before) != len(after):
            return False
        swaps = [
            {one.type, other.type} for one, other in zip(before, after, strict=True) if one.text != other.text
        ]
        operators = {*nodes.COMPARISONS, "&&", "||"}
        return bool(swaps) and all(
            swap == {"number"} or (swap <= operators and swap not in _STRICTER) for swap in swaps
        )


class Differ:
    def __init__(self, *, reads_types: bool) -> None:
        """A compiler hands the types of a decorated class to the program, which then `reads_types`."""
        self._reads_types = reads_types

    def differences(self, old: Node, new: Node) -> Iterator[Difference]:
        old, new = self._plain(old), self._plain(new)
        if (old.type == new.type and old.text == new.text) or _spell_the_same(old, new):
            return
        if old.type != new.type:
            yield Difference(old, [new])
            return
        before, after = self._parts(old), self._parts(new)
        if old.type in _LISTS:
            yield from self._in_list(old, before, after)
            return
        pairs = list(zip(before, after, strict=False))
        if len(before) != len(after) or any(_token(one) != _token(other) for one, other in pairs):
            yield Difference(old, [new])
            return
        for one, other in pairs:
            if isinstance(one, Node) and isinstance(other, Node) and one.is_named:
                yield from self.differences(one, other)

    def _in_list(self, block: Node, before: list[Part], after: list[Part]) -> Iterator[Difference]:
        olds, news = ([p for p in parts if isinstance(p, Node) and p.is_named] for parts in (before, after))
        for start, end, new_start, new_end in _changed_ranges(olds, news):
            removed, added = olds[start:end], news[new_start:new_end]
            if len(removed) == len(added):
                for one, other in zip(removed, added, strict=True):
                    yield from self.differences(one, other)
            elif removed:
                yield from (Difference(statement, added) for statement in removed)
            else:
                yield Difference(olds[start - 1] if start else block, added, is_addition=True)

    def _plain(self, node: Node) -> Node:
        """Without TypeScript's assertions, and without braces that hold one statement and declare nothing."""
        while node.type in _ASSERTIONS and b"?." not in text_of(node):
            node = nodes.bare(node)
        inner = code_in(node) if node.type == "statement_block" else []
        is_body = node.parent is not None and node.parent.type in _BODIES_OF
        return inner[0] if is_body and len(inner) == 1 and "declaration" not in inner[0].type else node

    def _parts(self, node: Node) -> list[Part]:
        parts = parts_of(node)
        return [part for part in parts if isinstance(part, bytes) or not self._is_erased(part, node)]

    def _is_erased(self, part: Node, parent: Node) -> bool:
        if part.type == "comment":
            return bool(_OBEYED_BY_TYPE_CHECKERS.search(text_of(part)))
        if self._reads_types:
            return False
        if part.type in ("readonly", "accessibility_modifier", "?", "!"):
            return parent.type in (*FIELDS, "method_definition")
        return part.type in _TYPES or (parent.type in _LISTS and is_type_only(part))


def _leaves(tops: Sequence[Node]) -> list[Node]:
    """The tokens, which stay in place when an operator regroups the tree."""
    found, pending = [], list(reversed(tops))
    while pending:
        node = pending.pop()
        pending += node.children[::-1]
        if not node.child_count and node.type not in ("comment", "(", ")"):
            found.append(node)
    return found


def _token(part: Part) -> bytes | None:
    """None for a part that has a structure of its own."""
    return part if isinstance(part, bytes) else None if part.is_named else text_of(part)


def _changed_ranges(olds: list[Node], news: list[Node]) -> Iterator[tuple[int, int, int, int]]:
    before, after = [each.text for each in olds], [each.text for each in news]
    head = tail = 0
    shortest = min(len(before), len(after))
    while head < shortest and before[head] == after[head]:
        head += 1
    while head + tail < shortest and before[-1 - tail] == after[-1 - tail]:
        tail += 1
    middles = before[head : len(before) - tail], after[head : len(after) - tail]
    for tag, start, end, new_start, new_end in SequenceMatcher(None, *middles, autojunk=False).get_opcodes():
        if tag != "equal":
            yield head + start, head + end, head + new_start, head + new_end


def _member(node: Node) -> tuple[str, ...] | None:
    """A plain key, with the text of the object that is read or of the value that it gets."""
    key = nodes.field(node, "key") or nodes.field(node, "property") or nodes.field(node, "index")
    if node.type == "shorthand_property_identifier" and node.text != b"__proto__":
        return "pair", nodes.text(node), nodes.text(node)
    if key is None or key.type not in ("string", "property_identifier") or b"\\" in text_of(key):
        return None
    if node.type == "pair":
        return "pair", nodes.key_name(key), nodes.text(nodes.field(node, "value"))
    if node.type in ("member_expression", "subscript_expression"):
        kind = "?." if nodes.has_token(node, "optional_chain") else "."
        return kind, nodes.key_name(key), nodes.text(nodes.field(node, "object"))
    return None


def _spell_the_same(old: Node, new: Node) -> bool:
    """Such as `0xFF` and `255`, `"a"` and `` `a` ``, `{a: a}` and `{a}`, or `x["a"]` and `x.a`."""
    if _member(old) and _member(old) == _member(new):
        return True
    if old.type == new.type == "number":
        return nodes.number_value(old) is not None and nodes.number_value(old) == nodes.number_value(new)
    if not {old.type, new.type} <= {"string", "template_string"}:
        return False
    for node in (old, new):
        is_special = node.parent is None or node.parent.type in ("call_expression", "jsx_attribute")
        if is_special or (node.parent and is_directive(node.parent)):
            return False
        if re.search(rb"\$\{|\\[1-9\r]|\\0\d|\r", text_of(node)):
            return False
    return nodes.string_value(old) == nodes.string_value(new)
