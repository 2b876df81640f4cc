"""Reduction. It knows only a sequence and a predicate."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def minimize(items: Sequence[T], differs: Callable[[Sequence[T]], bool]) -> list[T]:
    """Return a subset that still differs and from which no single item can be removed.

    All the items together must differ, and none at all must not. Each item of the result costs
    about log2(n) + 1 calls, and earlier items are preferred.
    """
    needed: list[T] = []
    pool = list(items)
    while pool:
        # The shortest prefix that differs ends in an item that it can't do without.
        last = bisect_left(range(1, len(pool)), True, key=lambda size: differs([*pool[:size], *needed]))
        needed.insert(0, pool[last])
        del pool[last:]
        if pool and differs(needed):
            break
    return _prune(needed, differs)


def minimize_groups(
    items: Sequence[T], key: Callable[[T], object], differs: Callable[[Sequence[T]], bool]
) -> list[T]:
    """Like `minimize`, where the items that share a key stay or go together."""
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    kept = minimize(list(groups.values()), lambda some: differs([item for group in some for item in group]))
    return [item for group in kept for item in group]


def _prune(items: list[T], differs: Callable[[Sequence[T]], bool]) -> list[T]:
    """One fix can hide another's harm, so what a prefix needed may not be needed in the end."""
    for index in range(len(items) if len(items) > 1 else 0):
        rest = items[:index] + items[index + 1 :]
        if differs(rest):
            return _prune(rest, differs)
    return items
