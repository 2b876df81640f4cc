"""A scan and the clock: when it stops, and how soon its threads get their turn."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fixhunt.domain.result import Problem
from fixhunt.sandbox.command import Sandbox

_SWITCH_SECONDS = 0.0002

_switching = threading.Lock()
_intervals_before: list[float] = []  # one for each scan under way; the first is the program's own


@contextmanager
def quick_thread_switches() -> Iterator[None]:
    """Let runs start promptly while another thread analyses code.

    A run starts with hundreds of system calls, after each of which a busy thread would hold it up for a whole
    switch interval. That interval is the process's, so the last scan to end puts it back.
    """
    with _switching:
        _intervals_before.append(sys.getswitchinterval())
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_SECONDS))
    try:
        yield
    finally:
        with _switching:
            interval = _intervals_before.pop()
            if not _intervals_before:
                # Python keeps whole microseconds, and would round some values down.
                sys.setswitchinterval(interval + 1e-7)


class Deadline:
    """The time at which a scan stops, and reports what it knows."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = seconds or math.inf
        self._end = time.monotonic() + self._seconds

    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    @property
    def problem(self) -> Problem:
        return Problem(
            f"The time limit of {self._seconds:g} s ran out before the scan was done.",
            "Raise --max-time, or choose fewer rules. Undecided fixes are not in the safe patch.",
        )

    @contextmanager
    def enforced_on(self, sandbox: Sandbox) -> Iterator[None]:
        """When the time is up, whatever runs in the sandbox ends with `SandboxClosedError`."""
        timer = threading.Timer(min(self.seconds_left(), threading.TIMEOUT_MAX), sandbox.close)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
