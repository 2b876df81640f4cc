"""Makes every request to stop unwind the stack once, so that sandboxes and copies are cleaned up."""

import signal
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

from fixhunt.stopping import interrupt, no_interrupt_lost

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

Handler = Callable[[int, FrameType | None], None]


@contextmanager
def interruptible() -> Iterator[None]:
    """Let a stop signal end the work: the first raises KeyboardInterrupt, later ones wait for clean-up."""
    with _handled_by(_interrupt), no_interrupt_lost():
        yield


def uninterrupted() -> AbstractContextManager[None]:
    """Ignore stop signals, for short work that must not be left half done."""
    return _handled_by(_carry_on)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    _install(_carry_on)
    interrupt(frame)


def _carry_on(_number: int, _frame: FrameType | None) -> None:
    """Not SIG_IGN, which the programs started meanwhile would inherit."""


def _install(handler: Handler) -> None:
    for number in STOP_SIGNALS:
        # nohup asks for a scan that outlives its terminal.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


@contextmanager
def _handled_by(handler: Handler) -> Iterator[None]:
    previous = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    _install(handler)
    yield
    # After an interrupt the process is on its way out, and a second signal must not cut in.
    if signal.getsignal(signal.SIGINT) is not handler:
        return
    for number, earlier in previous.items():
        signal.signal(number, earlier)
