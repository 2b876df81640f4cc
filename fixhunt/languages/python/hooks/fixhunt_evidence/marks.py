"""Receives the marks that were put into the project's source."""

from __future__ import annotations

from typing import Any, Callable

_PLAIN = (bool, int, float, str, bytes, list, tuple, dict, set, frozenset, type(None))
_ORDERED = (bool, int, float, str, bytes)


def handlers(hit: Callable[[int], None]) -> dict[str, Callable[[Any, Any], None]]:
    """By kind of mark, what calls `hit` with its number. None of them runs any of the project's code."""
    left_sides: dict[int, Any] = {}

    def truth(place: tuple[int, int], value: Any) -> None:
        number, kind = place[0], type(value)
        if kind in _PLAIN or not (hasattr(kind, "__bool__") or hasattr(kind, "__len__")):
            hit(number + (not value))
        else:  # only its own code could tell
            hit(number)
            hit(number + 1)

    def side(place: tuple[int, int], value: Any) -> None:
        number, is_right = place
        if type(value) not in _ORDERED:
            hit(number)
        elif not is_right:
            left_sides[number] = value
        elif left_sides.pop(number, None) == value:
            hit(number)

    return {"mark": lambda number, _: hit(number), "truth": truth, "side": side}
