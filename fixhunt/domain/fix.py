"""The edits behind a site, and what a set of them does to the files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Protocol

from fixhunt.domain.finding import Kind, Site

# New contents by path; None removes the file.
Changes = Mapping[str, bytes | None]


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    start: int  # byte offsets
    end: int
    text: bytes

    def trimmed(self, source: bytes) -> "Edit":
        """The same edit without the bytes at either end that it leaves as they are."""
        old, new = source[self.start : self.end], self.text
        head = shared_start(old, new)
        tail = shared_start(old[head:][::-1], new[head:][::-1])
        return Edit(self.start + head, self.end - tail, new[head : len(new) - tail])


@dataclass(frozen=True, eq=False, slots=True)
class Fix:
    """What a search takes or leaves as one: a set of edits, and every site that proposes just those."""

    sites: tuple[Site, ...]
    edits: tuple[Edit, ...]
    start: int  # the bytes that the first site is about
    end: int

    @property
    def file(self) -> str:
        return self.sites[0].file

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(site.rule for site in self.sites))


def fixes_by_file(fixes: Iterable[Fix]) -> dict[str, list[Fix]]:
    by_file: dict[str, list[Fix]] = {}
    for fix in fixes:
        by_file.setdefault(fix.file, []).append(fix)
    return by_file


@dataclass(frozen=True, slots=True)
class Fixed:
    changes: Changes
    faults: Mapping[str, tuple[Kind, str]] = field(default_factory=dict)  # by file; seen without a run
    left_behind: Mapping[str, int] = field(default_factory=dict)  # by rule
    unapplied: frozenset[Fix] = frozenset()  # another fix took their place, yet the linter still reports them
    loops: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by file: rules that never end
    loop_lines: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # where in the changed file


@dataclass(frozen=True)
class FollowUps:
    """Which of the fixes that only appear once others are applied come along with them."""

    rules: frozenset[str] | None = None  # None for every rule of the scan
    barred: frozenset[tuple[str, str]] = frozenset()  # a file and a rule
    barred_files: frozenset[str] = frozenset()

    @classmethod
    def barring(cls, fixes: Iterable[Fix]) -> "FollowUps":
        """All follow-ups, but for those of these fixes' rules in these fixes' files."""
        return cls(barred=frozenset((site.file, site.rule) for fix in fixes for site in fix.sites))

    def within(self, file: str) -> "FollowUps":
        if file in self.barred_files:
            return NO_FOLLOW_UPS
        return FollowUps(self.rules, self._barred_by_file.get(file, frozenset()))

    @cached_property
    def _barred_by_file(self) -> dict[str, frozenset[tuple[str, str]]]:
        by_file = groupby(sorted(self.barred), key=lambda pair: pair[0])
        return {file: frozenset(pairs) for file, pairs in by_file}

    def allow(self, file: str, rule: str) -> bool:
        is_barred = file in self.barred_files or (file, rule) in self.barred
        return (self.rules is None or rule in self.rules) and not is_barred


ALL_FOLLOW_UPS, NO_FOLLOW_UPS = FollowUps(), FollowUps(frozenset())


class Apply(Protocol):
    def __call__(self, fixes: Iterable[Fix], follow_ups: FollowUps = ALL_FOLLOW_UPS) -> Fixed: ...


def splice(source: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits that do not overlap."""
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [source[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*pieces, source[position:]])


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of what both start with."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def insert(source: bytes, texts: Iterable[tuple[int, bytes]]) -> bytes:
    """Put each text in at its offset. Those at one offset keep the order in which they are given."""
    joined: dict[int, bytes] = {}
    for offset, text in texts:
        joined[offset] = joined.get(offset, b"") + text
    return splice(source, [Edit(offset, offset, text) for offset, text in joined.items()])
