"""Lets all who work for an installation hear of a rate limit that one of them has met."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class SharedRateLimits(Protocol):
    def seconds_left(self, installation_id: int) -> float: ...

    def note(self, installation_id: int, seconds: float) -> None: ...


_shared: ContextVar[SharedRateLimits | None] = ContextVar("limits", default=None)


@contextmanager
def sharing(limits: SharedRateLimits) -> Iterator[None]:
    token = _shared.set(limits)
    try:
        yield
    finally:
        _shared.reset(token)


def seconds_left(installation_id: int | None) -> float:
    limits = _shared.get()
    return limits.seconds_left(installation_id) if limits and installation_id else 0


def note(installation_id: int | None, seconds: float) -> None:
    limits = _shared.get()
    if limits and installation_id:
        limits.note(installation_id, seconds)
