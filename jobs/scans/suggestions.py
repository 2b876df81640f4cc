"""Turns a small patch into the suggested changes of a review.

It takes the whole patch or nothing. Only the whole was tested, and a part can be broken alone, as a new
name is without its import.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

MAX_SUGGESTIONS = 20
MAX_LINES = 40  # that one suggestion replaces, or puts in their place
MAX_CHARACTERS = 20_000

# What a comment, or a copy from a browser, would not keep: control characters, and bytes that were not UTF-8.
FRAGILE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_CHANGED_OPEN_END = re.compile(r"^[-+].*\n\\", re.MULTILINE)
_BOM = "\ufeff"

Lines = dict[int, str]  # by number


class UnsuggestableError(Exception):
    """Why the patch can't be suggested, as a clause."""


@dataclass(slots=True)
class Suggestion:
    """Replaces the lines from `first` to `last`. Until it is placed, an insertion ends before it starts."""

    path: str
    first: int
    last: int
    lines: list[str] = field(default_factory=list)


def suggestions_for(patch: str, diffs: dict[str, str]) -> list[Suggestion]:
    """`diffs` holds the pull request's hunks for each file. Only the lines in them can take a suggestion."""
    if FRAGILE.search(patch) or _BOM in patch:
        raise UnsuggestableError("a suggestion would not keep the patch's line ends or special characters")
    if _CHANGED_OPEN_END.search(patch):
        raise UnsuggestableError("the patch changes a last line that has no line end")
    suggestions = []
    for path, edits in groupby(_edits(patch), key=lambda edit: edit.path):
        if path.lower().startswith(".github/"):
            raise UnsuggestableError("the patch changes `.github/`, which the App never does")
        suggestions += _placed(list(edits), _hunks(diffs.get(path, "")))
    if len(suggestions) > MAX_SUGGESTIONS or any(map(_is_long, suggestions)):
        raise UnsuggestableError("the patch is too large for that")
    return suggestions


def _edits(patch: str) -> Iterator[Suggestion]:
    """Each run of changed lines."""
    lines = iter(patch.removesuffix("\n").split("\n"))
    path = ""
    for line in lines:
        header = _HUNK.match(line)
        if header:
            yield from _edits_in_hunk(path, header, lines)
        elif line.startswith("+++ b/"):
            path = line.removeprefix("+++ b/").removesuffix("\t")
        elif not line.startswith(("--- a/", "\\")):
            raise UnsuggestableError("the patch adds or removes a file, or has a file mode or a quoted name")


def _edits_in_hunk(path: str, header: re.Match[str], lines: Iterator[str]) -> Iterator[Suggestion]:
    number = int(header[1])
    old_left, new_left = int(header[2] or 1), int(header[4] or 1)
    edit: Suggestion | None = None
    while old_left or new_left:
        line = next(lines)
        sign, text = line[:1], line[1:]
        if sign in {"-", "+"}:
            edit = edit or Suggestion(path, number, number - 1)
        elif edit:
            yield edit
            edit = None
        if sign != "+":
            number += 1
            old_left -= 1
        if sign != "-":
            new_left -= 1
        if edit and sign == "+":
            edit.lines.append(text)
        elif edit:
            edit.last += 1
    if edit:
        yield edit


def _hunks(diff: str) -> list[Lines]:
    """The head's lines that each hunk shows."""
    hunks: list[Lines] = []
    number = 0
    for line in diff.split("\n"):
        header = _HUNK.match(line)
        if header:
            hunks.append({})
            number = int(header[3])
        elif hunks and line.startswith((" ", "+")):
            hunks[-1][number] = line[1:]
            number += 1
    return hunks


def _placed(edits: list[Suggestion], hunks: list[Lines]) -> list[Suggestion]:
    """Edits that lie close in one hunk become one suggestion, so that they can't be taken apart."""
    placed: list[Suggestion] = []
    for edit in edits:
        hunk = _hunk_of(edit, hunks)
        earlier = placed[-1] if placed else None
        if earlier and earlier.last in hunk and edit.last - earlier.first < MAX_LINES:
            between = [hunk[number] for number in range(earlier.last + 1, edit.first)]
            earlier.lines += between + edit.lines
            earlier.last = edit.last
        else:
            placed.append(_anchored(edit, hunk))
    for suggestion in placed:
        text = "\n".join(suggestion.lines)
        # A suggestion of nothing but white space can be read as a deletion.
        if FRAGILE.search(text) or _BOM in text or (suggestion.lines and not text.strip()):
            raise UnsuggestableError("a suggestion would not keep the patch's line ends or blank lines")
    return placed


def _hunk_of(edit: Suggestion, hunks: list[Lines]) -> Lines:
    is_insertion = edit.last < edit.first
    for hunk in hunks:
        ends = [edit.first in hunk, edit.last in hunk]
        if any(ends) if is_insertion else all(ends):
            return hunk
    raise UnsuggestableError(
        "a fix lies outside the pull request's diff, and the rest was not tested without it"
    )


def _anchored(edit: Suggestion, hunk: Lines) -> Suggestion:
    """An insertion or a blank line takes in its neighbour, since neither can be suggested alone."""
    is_blank = edit.lines and not "".join(edit.lines).strip()
    if edit.first <= edit.last and not is_blank:
        return edit
    before, after = edit.first - 1, edit.last + 1
    if after in hunk:
        return Suggestion(edit.path, edit.first, after, [*edit.lines, hunk[after]])
    if before in hunk:
        return Suggestion(edit.path, before, edit.last, [hunk[before], *edit.lines])
    return edit


def _is_long(suggestion: Suggestion) -> bool:
    lines = max(suggestion.last - suggestion.first + 1, len(suggestion.lines))
    return lines > MAX_LINES or sum(map(len, suggestion.lines)) > MAX_CHARACTERS
