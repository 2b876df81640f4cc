"""Finds the hunks of a fix that only make sense together.

The tests run few of a function's branches, so they can pass with half of a change: a variable that is bound
in one branch only, or a new parameter that one caller doesn't pass. Such hunks stay or go as one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.guards import Outline
from fixhunt.languages.language import Read
from fixhunt.repair.guards.revision import Revision, revise, text_of

_WORD = re.compile(r"[^\W\d]\w*")
_NO_CODE = re.compile(r"\s*(#|//|/?\*+(\s|/|$)|$)")
_IMPORT = re.compile(r"\s*(import\b|from \S+ import\b|require|(const|let|var)\b.*\brequire\()")
_IMPORT_WORDS = {"import", "from", "as", "require", "require_relative", "const", "let", "var"}
_BOUND = re.compile(r"(\w+)\]?\s*(?::[^=\n]*)?(?:\|\||\?\?|[-+:])?=(?![=>~])|\b(?:class|module) (\w+)")


@dataclass(frozen=True, slots=True)
class _Reach:
    """What one hunk touches, on either of its sides."""

    file: str
    functions: set[tuple[str, str]]  # each with its class
    is_file_wide: bool  # it changes code outside every function, which any of them may rely on
    defines: set[str]
    mentions: set[str]

    def bears_on(self, other: "_Reach") -> bool:
        is_beside = self.file == other.file and bool(other.mentions)
        if is_beside and (self.is_file_wide or self.functions & other.functions):
            return True
        return bool(self.defines & other.mentions)


def related_hunks(hunks: Sequence[Fix], fix: Changes, read: Read) -> dict[Fix, int]:
    """A number for each hunk, which those that belong together share. The fix has passed the guards."""
    revisions = {path: _revision(path, read(path), content) for path, content in fix.items()}
    reaches = {hunk: _reach(hunk, revisions[hunk.file]) for hunk in hunks}
    groups = {hunk: number for number, hunk in enumerate(hunks)}
    for one, other in combinations(hunks, 2):
        if reaches[one].bears_on(reaches[other]) or reaches[other].bears_on(reaches[one]):
            kept, merged = groups[one], groups[other]
            groups = {hunk: kept if number == merged else number for hunk, number in groups.items()}
    return groups


def _revision(path: str, old: bytes | None, new: bytes | None) -> Revision:
    """The guards pass over a file that stays as it is, so that one may not be readable."""
    return Revision(path, old, new, None, Outline(), Outline()) if old == new else revise(path, old, new)


def _reach(hunk: Fix, revision: Revision) -> _Reach:
    functions: set[tuple[str, str]] = set()
    defines, mentions, is_file_wide = set[str](), set[str](), False
    if not revision.is_code or revision.old is None or revision.new is None:
        defines.add(PurePosixPath(hunk.file).stem)
    for outline, number, line in _lines(hunk, revision) if revision.is_code else ():
        around = {(each.owner, each.name) for each in outline.functions if number in each.lines}
        functions |= around
        if _NO_CODE.match(line):
            continue
        words = set(_WORD.findall(line))
        mentions |= words
        if _IMPORT.match(line):
            defines |= words - _IMPORT_WORDS
        else:
            defines |= {found[1] or found[2] for found in _BOUND.finditer(line)}
            is_file_wide = is_file_wide or not around
    # A change in a function may change what its callers get or must give, and a constructor has its class's.
    for owner, name in functions:
        is_constructor = name in ("__init__", "initialize", "constructor")
        defines.add(owner if is_constructor else name.rstrip("?!="))
    return _Reach(hunk.file, functions, is_file_wide, defines, mentions)


def _lines(hunk: Fix, revision: Revision) -> list[tuple[Outline, int, str]]:
    """The lines that go and the lines that come, each with its file's outline and its number there."""
    old, site = revision.old or b"", hunk.sites[0]
    sides = [
        (revision.before, site.line, old[hunk.start : hunk.end]),
        (revision.after, site.new_lines[0] if site.new_lines else 1, hunk.edits[0].text),
    ]
    lines = [
        (outline, number, line)
        for outline, first, content in sides
        for number, line in enumerate(text_of(content).removesuffix("\n").split("\n"), first)
        if content
    ]
    # A line is on both sides if only its BOM has moved.
    staying = set.intersection(*(set(text_of(content).split("\n")) for _, _, content in sides))
    return [(outline, number, line) for outline, number, line in lines if not line or line not in staying]
