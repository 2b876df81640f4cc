"""Telling with tree-sitter which fixes leave a file's syntax tree as it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING

from fixhunt.domain.fix import Fix, splice

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# The most bytes parsed to tell one file's fixes apart. Past it they count as changing the tree.
_PARSE_ALLOWANCE = 1_000_000
_PUNCTUATION = re.compile(rb"[\W_]")
_COMMENT = re.compile(rb"//|/\*|#|^\s*\*|\*/|=begin")


@dataclass(frozen=True, slots=True)
class Grammar:
    name: str  # the module and the function that give it
    # What a node's meaning consists of: the nodes below it, and text that must stay as it is.
    parts: Callable[["Node"], Sequence["Node | bytes"]]

    def parse(self, source: bytes) -> "Node | None":
        root = self.parse_in_part(source)
        return None if root.has_error else root

    def parse_in_part(self, source: bytes) -> "Node":
        """What the grammar doesn't take is left in the tree as errors."""
        from tree_sitter import Parser

        return Parser(_load(self.name)).parse(source).root_node

    def same_syntax_tree(self, source: bytes, fixes: Sequence[Fix]) -> set[Fix]:
        candidates = sorted((fix for fix in fixes if _may_be_layout(fix, source)), key=lambda fix: fix.edits)
        before = self.parse(source) if candidates else None
        if not before:
            return set()
        by_rule: dict[str, list[Fix]] = {}
        for fix in candidates:
            by_rule.setdefault(fix.sites[0].rule, []).append(fix)
        # Fixes are tried in groups, but never with a neighbour, which could undo their effect.
        groups = [half for group in by_rule.values() for half in (group[::2], group[1::2]) if half]
        found: set[Fix] = set()
        allowance = _PARSE_ALLOWANCE + len(groups) * len(source)
        for group in groups:
            allowance -= len(source)
            if allowance < 0:
                break
            edits = sorted(edit for fix in group for edit in fix.edits)
            fit = all(one.end <= other.start for one, other in pairwise(edits))
            after = self.parse(splice(source, edits)) if fit else None
            if after and self._equal(before, after):
                found.update(group)
            elif len(group) > 1:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
        return found

    def _equal(self, before: "Node", after: "Node") -> bool:
        pending = [(before, after)]
        while pending:
            old, new = map(self.parts, pending.pop())
            if len(old) != len(new):
                return False
            for one, other in zip(old, new, strict=True):
                if isinstance(one, bytes) or isinstance(other, bytes):
                    if one != other:
                        return False
                elif one.type != other.type:
                    return False
                elif one.text != other.text:
                    pending.append((one, other))
        return True


def text_of(node: "Node") -> bytes:
    return node.text or b""


def gaps(node: "Node") -> Iterator[bytes]:
    """The node's text before, between and after its children."""
    text, offset, position = text_of(node), node.start_byte, 0
    for child in node.children:
        yield text[position : child.start_byte - offset]
        position = child.end_byte - offset
    yield text[position:]


def plain_parts(node: "Node", pragma: re.Pattern[bytes]) -> list["Node | bytes"]:
    """Everything but white space, and comments that `pragma` doesn't match."""
    if not node.child_count or re.search("string|heredoc|regex|char|subshell|symbol", node.type):
        return [text_of(node)]
    children = [child for child in node.children if child.type != "comment" or pragma.search(text_of(child))]
    # A grammar may hide tokens, which then lie in the gaps.
    return [*children, b"".join(b"".join(gaps(node)).split())]


@cache
def _load(name: str) -> "Language":
    from tree_sitter import Language

    module, function = name.split(".")
    return Language(getattr(import_module(module), function)())


def _may_be_layout(fix: Fix, source: bytes) -> bool:
    """Spares most parses: outside comments, layout changes no letter or digit."""
    old = b"".join(source[edit.start : edit.end] for edit in fix.edits)
    new = b"".join(edit.text for edit in fix.edits)
    if _PUNCTUATION.sub(b"", old) == _PUNCTUATION.sub(b"", new):
        return True
    start = fix.edits[0].start
    line = source[max(start - 1000, 0) : start].rpartition(b"\n")[2]
    return any(_COMMENT.search(text) for text in (old, new, line))
