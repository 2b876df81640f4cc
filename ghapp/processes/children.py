"""Starts the service's processes, restarts those that die, and stops them all."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Self

from ghapp.signals import STOP_SIGNALS
from jobs.queue.processes import end_with_parent, kill_group

STOP_SECONDS = 15
RESTART_SECONDS = 2  # between two starts of one process

log = logging.getLogger(__name__)


class Children:
    def __init__(self) -> None:
        self._processes: dict[str, BaseProcess] = {}
        self._mains: dict[str, Callable[[], object]] = {}
        self._started_at: dict[str, float] = {}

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
        self._processes[name], self._mains[name], self._started_at[name] = process, main, time.monotonic()

    def restart_the_dead(self) -> None:
        for name, process in list(self._processes.items()):
            if not process.is_alive() and time.monotonic() > self._started_at[name] + RESTART_SECONDS:
                log.warning("The %s ended with status %s, and is started again", name, process.exitcode)
                assert process.pid is not None
                kill_group(process.pid)
                self.start(name, self._mains[name])

    def __exit__(self, *_exception: object) -> None:
        for process in self._processes.values():
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._processes.values():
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
    try:
        main()
    except Exception:
        log.exception("The %s crashed", multiprocessing.current_process().name)
        sys.exit(1)  # or multiprocessing would print the traceback as it is, secrets and all


ENTRIES = {"web", "worker", "consumer", "release"}


def has_company() -> bool:
    """True if honcho started this process together with another entry."""
    entry = os.environ.get("HONCHO_PROCESS_NAME", "").partition(".")[0]
    if entry not in ENTRIES:
        return False
    with suppress(OSError):
        # The parent is a fork of honcho, and has its arguments.
        arguments = Path(f"/proc/{os.getppid()}/cmdline").read_text(errors="replace").split("\0")
        return ENTRIES.intersection(arguments) != {entry}
    return True


def wait_to_be_stopped() -> None:
    stops = {signal.SIGINT, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    signal.sigwait(stops)
