"""Lets a stop signal cut a scan short, but never a conversation with GitHub, which is quick.

It keeps the promise that a stopped worker's job is queued again with nothing held against it. RQ would either
wait for the job or kill it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from fixhunt.stopping import no_interrupt_lost

_stop_requested = False
_interruptible = False
_cut_short = False


def request_stop(_signal: int, _frame: FrameType | None) -> None:
    global _stop_requested, _interruptible, _cut_short
    _stop_requested = True
    if _interruptible:
        _interruptible = False  # a second signal must not cut the clean-up short
        _cut_short = True
        raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Inside, a stop that was or is requested unwinds like Ctrl-C.

    A clean-up that fails on the way can hide the stop behind an error or a result. Neither counts.
    """
    global _interruptible, _cut_short
    _interruptible, _cut_short = True, False
    try:
        if _stop_requested:
            raise KeyboardInterrupt
        with no_interrupt_lost():
            yield
    finally:
        _interruptible = False
        if _cut_short:
            raise KeyboardInterrupt


def keep_result() -> None:
    """For work that caught the stop on purpose, and has a result that is whole all the same."""
    global _cut_short
    _cut_short = False
