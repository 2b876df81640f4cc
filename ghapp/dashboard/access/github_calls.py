"""Keeps a slow GitHub from taking up all of a web process's threads, which deliveries need too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from fixhunt.github.api import GitHubError

AT_ONCE, WAIT_SECONDS = 4, 1

_turns = threading.BoundedSemaphore(AT_ONCE)


@contextmanager
def turn_at_github() -> Iterator[None]:
    if not _turns.acquire(timeout=WAIT_SECONDS):
        raise GitHubError("GitHub has not answered earlier requests yet.")
    try:
        yield
    finally:
        _turns.release()
