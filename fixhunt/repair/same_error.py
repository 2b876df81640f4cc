"""Tells whether something that a person wrote is about a given error."""

import re
from pathlib import PureWindowsPath

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.errors import FixhuntError
from fixhunt.languages.guards import last_name
from fixhunt.repair.events.origin import origin_of
from fixhunt.repair.events.reading import event_from_text
from fixhunt.repair.events.recursion import cycle_of, is_same_cycle
from fixhunt.repair.events.scrub import scrub

TELLING_LENGTH = 12  # a shorter message, such as "not found", could be any error's


def pasted_error(text: str) -> ErrorEvent | None:
    try:
        return event_from_text(text)
    except FixhuntError:
        return None


def is_about(text: str, event: ErrorEvent) -> bool:
    """Whether a text names the error's class, and its place or, where either has none, its message."""
    name = short_class(event)
    if not name or not re.search(rf"\b{re.escape(name)}\b", text):
        return False
    pasted = pasted_error(text)
    if pasted and pasted.frames and event.frames:
        return is_same(pasted, event)
    return _quotes(scrub(text), event)


def is_same(one: ErrorEvent, other: ErrorEvent) -> bool:
    """By the same rule, for a pasted error and a reported one, whose fingerprints are made differently."""
    if not short_class(one) or short_class(one) != short_class(other):
        return False
    cycles = [list(filter(_is_own, cycle_of(event))) for event in (one, other)]
    if all(cycles):
        return is_same_cycle(*cycles)
    if one.frames and other.frames:
        return _place(one) == _place(other)
    return _quotes(one.message, other) or _quotes(other.message, one)


def short_class(event: ErrorEvent) -> str:
    return last_name(event.exception_class)


def own_frame(event: ErrorEvent) -> Frame | None:
    """The innermost that is not known to be a library's. Of an endless recursion, one in its cycle."""
    frames = [*cycle_of(event), *event.frames]
    frames = list(filter(_is_own, frames)) or frames
    return frames[0] if frames else event.caller


def _is_own(frame: Frame) -> bool:
    return origin_of(frame.file).kind == "application" if frame.in_app is None else frame.in_app


def _quotes(text: str, event: ErrorEvent) -> bool:
    message = " ".join(event.message.split())
    return len(message) >= TELLING_LENGTH and message in " ".join(text.split())


def _place(event: ErrorEvent) -> list[tuple[str, str]]:
    """Without folders and lines, which differ between machines and versions."""
    innermost = (cycle_of(event) or event.frames)[0]
    frames = [innermost, own_frame(event)]
    return [(PureWindowsPath(frame.file).name, last_name(frame.function)) for frame in frames if frame]
