"""Keeps two jobs from making the same issue or pull request at once, for the promise of one of each."""

from collections.abc import Iterator
from contextlib import contextmanager

from jobs.queue.attempt import Attempt, NotYetError

HELD_SECONDS = 5 * 60
WAIT_SECONDS = 2


@contextmanager
def alone(attempt: Attempt, name: str) -> Iterator[None]:
    """A killed job finds its own hold again at its next attempt."""
    redis, key, mine = attempt.service.redis, f"fixhunt:alone:{name}", attempt.job.id.encode()
    if not redis.set(key, mine, nx=True, ex=HELD_SECONDS) and redis.get(key) != mine:
        raise NotYetError(WAIT_SECONDS)
    try:
        yield
    finally:
        if redis.get(key) == mine:
            redis.delete(key)
