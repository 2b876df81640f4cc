"""Keeps a call that hangs, exits, forks or deletes from costing anything but its own case.

The sandbox protects the machine. This protects the other cases, and keeps out of a witness anything that
would do harm when a person pastes it.
"""

from __future__ import annotations

import json
import os
import re
import resource
import select
import signal
import sys
import tempfile
from contextlib import suppress
from functools import lru_cache
from os import _exit, fork, kill
from typing import Any, Callable, Iterable, Iterator

_MEMORY, _FILE_SIZE = 1 << 30, 1 << 24
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_REFUSED = {
    "it starts another process": r"os\.(?:fork|forkpty|exec|system|spawn|posix_spawn)|subprocess\.Popen",
    "it sends a signal": r"os\.kill|os\.killpg|signal\.pthread_kill",
    "it uses the network": r"socket\.(?:connect|bind|sendto|getaddrinfo|gethostby\w+)|webbrowser\.open",
}
# By event, how many of its first arguments are paths that it changes.
_CHANGES = {f"os.{name}": 1 for name in ("remove", "rmdir", "mkdir", "chmod", "chown", "truncate", "utime")}
_CHANGES.update({"os.rename": 2, "os.link": 2, "os.symlink": 2, "shutil.rmtree": 1, "sqlite3.connect": 1})
WRITES_OUTSIDE = "it changes files outside a temporary folder"


@lru_cache(maxsize=None)
def _refusal(event: str) -> str:
    return next((reason for reason, events in _REFUSED.items() if re.fullmatch(events, event)), "")


class Refusal(BaseException):
    """Ends a case. It is no Exception, so that the project's handlers let it through."""


class Guard:
    def __init__(self) -> None:
        self.is_on = False
        self.refused = ""  # why the present case was stopped, even if the project caught that
        self.folder = os.path.realpath(tempfile.mkdtemp(prefix="case-"))

    def install(self) -> None:
        tempfile.tempdir = self.folder
        sys.addaudithook(self._audit)
        signal.signal(signal.SIGALRM, lambda *_: self.refuse("it did not end in time"))
        signal.signal(signal.SIGXFSZ, lambda *_: self.refuse("it wrote too large a file"))
        vars(os).update(_exit=lambda status: self.refuse("it ends the process"))
        with suppress(OSError, ValueError):
            resource.setrlimit(
                resource.RLIMIT_FSIZE, (_FILE_SIZE, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
            )

    def limit_memory(self) -> None:
        """Call it after the imports, since some libraries reserve much that they never use."""
        with suppress(OSError, ValueError), open("/proc/self/statm") as file:
            limit = int(file.read().split()[0]) * resource.getpagesize() + _MEMORY
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))

    def refuse(self, reason: str) -> None:
        if self.is_on:
            self.refused = self.refused or reason
            raise Refusal(reason)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if _refusal(event):
            self.refuse(_refusal(event))
        count = _CHANGES.get(event, 0) or (event == "open" and bool(arguments[2] & _WRITES))
        if event == "open" and type(arguments[0]) in (int, bool) and arguments[0] <= 2:
            self.refuse("it opens a standard stream")
        for path in arguments[:count]:
            if not isinstance(path, int) and not self._is_scratch(os.fsdecode(path)):
                self.refuse(WRITES_OUTSIDE)

    def _is_scratch(self, path: str) -> bool:
        # shutil.rmtree names each entry from its open folder, and has been checked itself.
        is_checked = sys._getframe(2).f_code.co_name.startswith("_rmtree")
        return (
            is_checked
            or path in (os.devnull, ":memory:")
            or os.path.realpath(path).startswith(self.folder + "/")
        )


def in_child(work: Callable[[], Iterable[Any]], patience: float) -> Iterator[Any]:
    """What `work` yields in a forked process, until it ends or is silent for `patience` seconds.

    It may yield None as a sign of life.
    """
    reading, writing = os.pipe()
    child = fork()
    if not child:
        try:
            os.close(reading)
            with open(writing, "w", encoding="utf-8") as pipe:
                for item in work():
                    print(json.dumps(item), file=pipe, flush=True)
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            _exit(0)
    os.close(writing)
    rest = b""
    try:
        while select.select([reading], [], [], patience)[0]:
            chunk = os.read(reading, 1 << 16)
            if not chunk:
                break
            *lines, rest = (rest + chunk).split(b"\n")
            yield from map(json.loads, lines)
    finally:
        os.close(reading)
        kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
