"""Edits for a linter that reports none: the difference that a one-rule fix made, shared among its sites."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from fixhunt.domain.fix import Edit

Span = tuple[int, int]

_TOKEN = re.compile(rb"[\w\x80-\xff]+|\r\n|[ \t]+|.", re.DOTALL)
_PAIRS = (b"()", b"[]", b"{}")
_MAX_TOKEN_PAIRS = 250_000  # comparing tokens takes quadratic time


def edits_between(old: bytes, new: bytes) -> list[Edit]:
    return [edit for lines in _differing_lines(old, new) for edit in _differing_tokens(lines, old)]


def share(source: bytes, edits: Sequence[Edit], sites: Sequence[Span]) -> list[tuple[Edit, ...]]:
    """Each site's edits. Sites whose edits only make sense together all get the same ones."""
    groups = list(range(len(sites)))
    owners = [min(groups, key=lambda index: _distance(edit, sites[index])) for edit in edits]
    depth = [0] * len(_PAIRS)
    for index, edit in enumerate(edits):
        if any(depth):  # an earlier edit opened or closed a bracket that is still unmatched
            one, other = groups[owners[index - 1]], groups[owners[index]]
            groups = [one if group == other else group for group in groups]
        old = source[edit.start : edit.end]
        depth = [d + _open(edit.text, pair) - _open(old, pair) for d, pair in zip(depth, _PAIRS, strict=True)]
    shared: dict[int, list[Edit]] = {}
    for edit, owner in zip(edits, owners, strict=True):
        shared.setdefault(groups[owner], []).append(edit)
    return [tuple(shared.get(group, ())) for group in groups]


def _open(text: bytes, pair: bytes) -> int:
    return text.count(pair[0]) - text.count(pair[1])


def _distance(edit: Edit, site: Span) -> tuple[int, int]:
    return max(site[0] - edit.end, edit.start - site[1], 0), site[1] - site[0]


def _differing_lines(old: bytes, new: bytes) -> Iterator[Edit]:
    for block in _differing(old.splitlines(keepends=True), new.splitlines(keepends=True), 0):
        before, after = old[block.start : block.end].splitlines(True), block.text.splitlines(True)
        if len(before) != len(after):
            yield block
            continue
        starts = accumulate(map(len, before), initial=block.start)
        yield from (Edit(at, at + len(a), b) for at, a, b in zip(starts, before, after, strict=False))


def _differing_tokens(lines: Edit, old: bytes) -> Iterator[Edit]:
    before, after = _TOKEN.findall(old[lines.start : lines.end]), _TOKEN.findall(lines.text)
    if len(before) * len(after) > _MAX_TOKEN_PAIRS:
        return iter([lines])
    return _differing(before, after, lines.start)


def _differing(before: Sequence[bytes], after: Sequence[bytes], offset: int) -> Iterator[Edit]:
    starts = list(accumulate(map(len, before), initial=offset))
    for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield Edit(starts[a], starts[b], b"".join(after[c:d]))
