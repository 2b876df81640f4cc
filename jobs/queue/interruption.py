"""Lets a stop signal cut a scan short, but never a conversation with GitHub, which is quick.

It keeps the promise that a stopped worker's job is queued again with nothing held against it. RQ would either
wait for the job or kill it.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_AGAIN_SECONDS = 0.1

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
    usual_hook, sys.unraisablehook = sys.unraisablehook, _stop_again
    try:
        if _stop_requested:
            raise KeyboardInterrupt
        yield
    finally:
        _interruptible, sys.unraisablehook = False, usual_hook
        if _cut_short:
            raise KeyboardInterrupt


def _stop_again(lost: "sys.UnraisableHookArgs") -> None:
    """A signal may arrive during a destructor, which swallows the stop. Then it is sent once more."""
    if _cut_short and isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(_AGAIN_SECONDS, _signal_if_still_inside, [threading.get_ident()]).start()
    else:
        sys.__unraisablehook__(lost)


def _signal_if_still_inside(thread: int) -> None:
    global _interruptible
    if sys.unraisablehook is _stop_again:
        _interruptible = True
        signal.pthread_kill(thread, signal.SIGTERM)


def keep_result() -> None:
    """For work that caught the stop on purpose, and has a result that is whole all the same."""
    global _cut_short
    _cut_short = False
