"""Starts the service's processes, watches them, and stops them all."""

import gc
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Self

from jobs.processes import end_with_parent, kill_group

STOP_SECONDS = 15
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class StopSignal:
    """Notes a signal instead of raising, so that neither starting nor stopping is cut short."""

    def __init__(self) -> None:
        self.received = False
        for number in STOP_SIGNALS:
            # nohup's choice stands.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._note)

    def _note(self, _signal: int, _frame: FrameType | None) -> None:
        self.received = True


class Children:
    def __init__(self) -> None:
        self._processes: list[BaseProcess] = []

    def __enter__(self) -> Self:
        return self

    def start(self, name: str, main: Callable[[], object]) -> None:
        process = multiprocessing.get_context("fork").Process(name=name, target=_run_apart, args=[main])
        gc.collect()  # or the child would run the destructors of this process's closed connections
        # Held back until the child has dropped the parent's handlers, which would swallow them.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        self._processes.append(process)

    def first_dead(self) -> str | None:
        return next((process.name for process in self._processes if not process.is_alive()), None)

    def __exit__(self, *_exception: object) -> None:
        for process in self._processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._processes:
            process.join(max(0, deadline - time.monotonic()))
            assert process.pid is not None
            kill_group(process.pid)
            process.join()


def _run_apart(main: Callable[[], object]) -> None:
    os.setpgid(0, 0)  # Ctrl-C reaches only the parent, which stops things in order
    end_with_parent()
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # a background group may still write to the terminal
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    main()
