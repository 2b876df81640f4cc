"""Writes an event as plain text, for a prompt or an issue. The caller fences it."""

from collections.abc import Iterator, Sequence

from fixhunt.domain.error import Cause, ErrorEvent, Frame, Variable
from fixhunt.repair.events.origin import origin_of
from fixhunt.repair.events.recursion import cycle_of

_INNERMOST = 15
_MOST = 40
_INNERMOST_OF_CAUSE = 2
_MOST_OF_CAUSE = 5


def as_text(event: ErrorEvent) -> str:
    """Frames are innermost first. Past the first few, only the application's own are shown."""
    shown = _chosen(event.frames, _INNERMOST)[:_MOST]
    lines = [_heading(event), *_stack(shown, len(event.frames))]
    caller = event.caller
    if caller and all((frame.file, frame.line) != (caller.file, caller.line) for frame in shown):
        lines.append(f"  reported from {_place(caller)}")
    if cycle := cycle_of(event):
        functions = dict.fromkeys(frame.function or frame.file for frame in cycle[:_INNERMOST])
        lines.append(f"  the recursion goes through {', '.join(functions)}")
    for cause in event.causes:
        shown = _chosen(cause.frames, _INNERMOST_OF_CAUSE)[:_MOST_OF_CAUSE]
        lines += [f"Caused by {_heading(cause)}", *_stack(shown, len(cause.frames))]
    return "\n".join(lines)


def _heading(error: ErrorEvent | Cause) -> str:
    return ": ".join(filter(None, [error.exception_class, error.message])) or "Unknown error"


def _chosen(frames: Sequence[Frame], innermost: int) -> list[Frame]:
    return [
        frame
        for depth, frame in enumerate(frames)
        if depth < innermost or frame.in_app or origin_of(frame.file).kind == "application"
    ]


def _stack(shown: Sequence[Frame], total: int) -> Iterator[str]:
    for frame in shown:
        yield f"  at {_place(frame)}"
        if frame.variables:
            yield f"    locals: {', '.join(map(_described, frame.variables))}"
    if left_out := total - len(shown):
        yield f"  ({left_out} more not shown)"


def _described(variable: Variable) -> str:
    if variable.size is None:
        return f"{variable.name} ({variable.type})"
    more = " or more" if variable.may_be_larger else ""
    return f"{variable.name} ({variable.type} of length {variable.size}{more})"


def _place(frame: Frame) -> str:
    place = f"{frame.file}:{frame.line}" if frame.line else frame.file
    return f"{place} in {frame.function}" if frame.function else place
