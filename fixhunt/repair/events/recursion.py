"""Finds the cycle of a recursion that overflowed the stack.

Where the stack runs out depends on how deep it was to begin with, so the innermost frame says nothing about
which bug this is. The functions that call each other do.
"""

import re
from collections import Counter
from collections.abc import Sequence

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.registry import all_tracebacks
from fixhunt.languages.tracebacks import MAX_FRAMES


def is_overflow(event: ErrorEvent) -> bool:
    heading = f"{event.exception_class}: {event.message}"
    return any(language.overflow.match(heading) for language in all_tracebacks().values())


def cycle_of(event: ErrorEvent) -> tuple[Frame, ...]:
    """The frames that recur, once each and in the same order wherever the stack ran out.

    It is empty for any other error.
    """
    if not is_overflow(event) or not event.frames:
        return ()
    frames = event.frames[:MAX_FRAMES]
    turns = _turns(frames)
    # Node keeps ten frames, which may be less than one turn.
    if len(turns) > 1:
        # The innermost turn may have stopped at any line. The others stand at the call that recurs.
        frames = frames[turns[0] + 1 : turns[-1] + 1]
    by_line = {(*_place(frame), frame.line or 0): frame for frame in reversed(frames)}
    return tuple(by_line[key] for key in sorted(by_line))


def callers_of_cycle(event: ErrorEvent) -> tuple[Frame, ...]:
    """The frames that led into the recursion, as far as the backtrace reaches."""
    frames = event.frames[:MAX_FRAMES]
    return frames[_turns(frames)[-1] + 1 :]


def _turns(frames: Sequence[Frame]) -> list[int]:
    """The positions at which one function of the cycle stands."""
    places = list(map(_place, frames))
    counts = Counter(places)
    most = max(counts.values())
    # The innermost of the frequent ones, since Python prints a repeated line only three times.
    often = max(min(most, 3), most / 2)
    recurring = next(place for place in places if counts[place] >= often)
    turns = [index for index, place in enumerate(places) if place == recurring]
    # A caller may use that function too, as with Ruby's `each`, but it does so at another line.
    lines = Counter(frames[index].line for index in turns)
    while len(turns) > 2 and lines[frames[turns[-1]].line] == 1:
        turns.pop()
    return turns


def is_same_cycle(one: Sequence[Frame], other: Sequence[Frame]) -> bool:
    """Whether most of the shorter cycle is in the longer, since other input may take a further branch.

    Half is not enough: two unrelated functions may each recur through the same decorator.
    """
    fewer, more = sorted((set(map(_place, one)), set(map(_place, other))), key=len)
    return 2 * len(fewer & more) > len(fewer)


def _place(frame: Frame) -> tuple[str, str]:
    """Without folders, lines and classes, which differ between machines, releases and runtimes."""
    function = re.split(r"[ .#]", frame.function.partition(" [as ")[0])[-1]
    return re.split(r"[/\\]", frame.file)[-1], "" if function in ("?", "<anonymous>") else function
