"""Marks for the languages in which the tests are all the evidence, so that every part of a fix must run.

A language says which mark runs exactly when a token does. A fix's parts are the marks of the tokens that it
changes.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence

from tree_sitter import Node

from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Edit, Fix, fixes_by_file, insert
from fixhunt.languages.language import NO_TEST, SOME_TEST, Mark, Reach, Read
from fixhunt.languages.nodes import walk

# Neither of these goes into the source.
NEVER_RUNS = Mark(-1, b"")  # of a declaration
COMES_ALONG = Mark(-2, b"")  # of what only serves the fix's other parts, as an #include does

NUMBER = b"<number>"  # stands for a mark's number in its text
PROBING = {"FIXHUNT_PROBING": "1"}  # has the hooks report marks


class Marker:
    """Where the marks of one file go."""

    branching: re.Pattern[bytes]  # matches words that start code which may be skipped

    def __init__(self, root: Node, source: bytes) -> None:
        self.root = root
        self.source = source
        leaves = (node for node in walk(root) if not node.child_count and node.type != "comment")
        self._tokens = [leaf for leaf in leaves if leaf.end_byte > leaf.start_byte]
        self._starts = [token.start_byte for token in self._tokens]
        self._ends = [token.end_byte for token in self._tokens]

    def mark_of(self, token: Node) -> Mark | None:
        """The mark that runs only if this token does. None where no mark could tell."""
        raise NotImplementedError

    def mark_before(self, node: Node) -> Mark | None:
        """The mark that runs where a statement in front of this node would. None if it is no statement."""
        raise NotImplementedError

    def marks_of_edit(self, edit: Edit, *, is_hunk: bool) -> set[Mark | None]:
        changed = self._tokens[bisect_right(self._ends, edit.start) : bisect_left(self._starts, edit.end)]
        if changed:
            return set(map(self.mark_of, changed))
        following = bisect_left(self._starts, edit.end)
        is_at_line_start = self.source[edit.start - 1 : edit.start] in (b"", b"\n")
        if is_at_line_start and edit.text.endswith(b"\n") and edit.text.strip():
            mark = self._mark_before_token(following)
            if mark or is_hunk:
                return {mark}
        neighbours = self._tokens[max(following - 1, 0) : following + 1]
        on_its_line = [token for token in neighbours if self._is_on_the_line(token, edit)]
        return set(map(self.mark_of, on_its_line or neighbours))

    def parts_of(self, fix: Fix) -> set[Mark] | None:
        """The marks that must all run. None where they could not tell."""
        is_hunk = HUNK_RULE in fix.rules
        marks: set[Mark | None] = set()
        for edit in fix.edits:
            old = self.source[edit.start : edit.end]
            # Marks go into the unmodified code, which says nothing of a branch that a hunk brings.
            if is_hunk and len(self.branching.findall(edit.text)) > len(self.branching.findall(old)):
                return None
            marks |= self.marks_of_edit(edit.trimmed(self.source), is_hunk=is_hunk)
        if not marks or None in marks:
            return None
        return {mark for mark in marks if mark and mark != COMES_ALONG} or {NEVER_RUNS}

    def _mark_before_token(self, index: int) -> Mark | None:
        node = self._tokens[index] if index < len(self._tokens) else None
        while node and node.start_byte == self._starts[index]:
            mark = self.mark_before(node)
            if mark:
                return mark
            node = node.parent
        return None

    def _is_on_the_line(self, token: Node, edit: Edit) -> bool:
        between = self.source[token.end_byte : edit.start] + self.source[edit.end : token.start_byte]
        return b"\n" not in between


class MarkedFiles:
    """The files with their marks, which are numbered from 1."""

    def __init__(
        self, read: Read, fixes: Sequence[Fix], marker_for: Callable[[bytes], Marker | None]
    ) -> None:
        self.insertions: dict[str, list[tuple[int, bytes]]] = {}  # by file that could be marked
        self._read = read
        self._numbers: dict[tuple[str, Mark], int] = {}
        self._parts: dict[Fix, list[int]] = {}
        for file, own in fixes_by_file(fixes).items():
            source = read(file)
            marker = marker_for(source) if source else None
            if marker:
                self._mark(file, marker, own)

    def text_of(self, file: str, first: tuple[int, bytes]) -> bytes:
        """The file with its marks, and with one more insertion that precedes any mark at its offset."""
        return insert(self._read(file) or b"", [first, *self.insertions[file]])

    def reach(self, tests: Mapping[int, Collection[str]]) -> Reach:
        """`tests` are those that ran each mark, by its number."""
        parts = {
            fix: tuple(frozenset(tests.get(number, ())) for number in numbers)
            for fix, numbers in self._parts.items()
        }
        any_part = {
            fix: frozenset(NO_TEST if test == SOME_TEST else test for part in own for test in part)
            for fix, own in parts.items()
        }
        return Reach(loaded=bool(tests), tests=any_part, parts=parts)

    def _mark(self, file: str, marker: Marker, fixes: Sequence[Fix]) -> None:
        used: set[Mark] = set()
        for fix in fixes:
            marks = marker.parts_of(fix)
            if marks:
                used |= marks - {NEVER_RUNS}
                self._parts[fix] = [self._number(file, mark) for mark in marks]
        # At one offset: the narrowest wrapper ends first, then statements' marks, then the widest starts.
        ordered = []
        for mark in used:
            number = self._number(file, mark)
            before, after = (text.replace(NUMBER, b"%d" % number) for text in (mark.before, mark.after))
            ordered.append((mark.start, 2 if after else 1, -mark.end, number, before))
            if after:
                ordered.append((mark.end, 0, -mark.start, -number, after))
        self.insertions[file] = [(offset, text) for offset, *_, text in sorted(ordered)]

    def _number(self, file: str, mark: Mark) -> int:
        return self._numbers.setdefault((file, mark), len(self._numbers) + 1)
