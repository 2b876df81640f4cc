"""Makes sure that a stop signal ends the work, for the command line and the workers alike."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_WAKE = signal.SIGURG  # nothing else uses it, and it does no harm without a handler
_WAKE_SECONDS = 0.25


@contextmanager
def no_interrupt_lost() -> Iterator[None]:
    """Inside, a signal whose handler raises KeyboardInterrupt unwinds the main thread, whenever it comes.

    Python loses one in two ways. If it comes just as the main thread begins to wait, its handler runs only
    after that wait, which may be a whole run of the tests. And in a destructor, the exception is swallowed.
    So the main thread is woken now and then, and raises again what was swallowed.
    """
    was_swallowed = False
    ended = threading.Event()
    main_thread = threading.get_ident()

    def note_what_is_swallowed(lost: "sys.UnraisableHookArgs") -> None:
        nonlocal was_swallowed
        if isinstance(lost.exc_value, KeyboardInterrupt):
            was_swallowed = True
        else:
            usual_hook(lost)

    def raise_again(_number: int = 0, _frame: FrameType | None = None) -> None:
        nonlocal was_swallowed
        if was_swallowed:
            was_swallowed = False
            raise KeyboardInterrupt

    def keep_waking() -> None:
        while not ended.wait(_WAKE_SECONDS):
            signal.pthread_kill(main_thread, _WAKE)

    usual_hook, sys.unraisablehook = sys.unraisablehook, note_what_is_swallowed
    signal.signal(_WAKE, raise_again)
    threading.Thread(target=keep_waking, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        signal.signal(_WAKE, signal.SIG_DFL)
        sys.unraisablehook = usual_hook
    raise_again()
