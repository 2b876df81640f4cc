"""Makes sure that a stop signal ends the work, for the command line and the workers alike."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_WAKE = signal.SIGURG  # nothing else uses it
_WAKE_SECONDS = 0.1

_is_owed = False  # a KeyboardInterrupt, which the main thread raises when it is next woken


def interrupt(frame: FrameType | None) -> None:
    """For a signal's handler: raise KeyboardInterrupt, or in an import, once that has ended.

    A library that was cut off can't be imported again, and storing what was found may need it.
    """
    global _is_owed
    callers = traceback.walk_stack(frame) if frame else ()
    _is_owed = any(caller.f_code.co_filename == "<frozen importlib._bootstrap>" for caller, _ in callers)
    if not _is_owed:
        raise KeyboardInterrupt


@contextmanager
def no_interrupt_lost() -> Iterator[None]:
    """Inside, a signal whose handler raises KeyboardInterrupt unwinds the main thread, whenever it comes.

    Python loses one in two ways. If it comes just as the main thread begins to wait, its handler runs only
    after that wait, which may be a whole run of the tests. And in a destructor, the exception is swallowed.
    So the main thread is woken now and then, and raises what it owes.
    """
    global _is_owed
    ended = threading.Event()
    main_thread = threading.get_ident()

    def note_what_is_swallowed(lost: "sys.UnraisableHookArgs") -> None:
        global _is_owed
        if isinstance(lost.exc_value, KeyboardInterrupt):
            _is_owed = True
        else:
            usual_hook(lost)

    def keep_waking() -> None:
        while not ended.wait(_WAKE_SECONDS):
            signal.pthread_kill(main_thread, _WAKE)

    usual_hook, sys.unraisablehook = sys.unraisablehook, note_what_is_swallowed
    signal.signal(_WAKE, _raise_what_is_owed)
    threading.Thread(target=keep_waking, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        sys.unraisablehook = usual_hook
        was_owed, _is_owed = _is_owed, False  # so the handler can stay, for a last wake that is under way
    if was_owed:
        raise KeyboardInterrupt


def _raise_what_is_owed(_number: int, frame: FrameType | None) -> None:
    if _is_owed:
        interrupt(frame)
