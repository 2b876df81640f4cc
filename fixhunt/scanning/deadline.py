"""The time at which a scan stops, and reports what it knows."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fixhunt.domain.result import Problem
from fixhunt.sandbox.command import Sandbox


class Deadline:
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
