"""Finds the handlers of an event and its action."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jobs.queue.spec import JobSpec

Payload = Mapping[str, Any]
Handler = Callable[[Payload], Iterable[JobSpec]]

_HANDLERS: defaultdict[tuple[str, str], list[Handler]] = defaultdict(list)


def on(event: str, *actions: str) -> Callable[[Handler], Handler]:
    """A handler only reads the payload: whatever takes time or can fail is left to its specs."""

    def register(handler: Handler) -> Handler:
        for action in actions:
            _HANDLERS[event, action].append(handler)
        return handler

    return register


def specs_in(event: str, payload: Payload) -> list[JobSpec]:
    """Raises pydantic's ValidationError if the payload lacks what its event promises."""
    handlers = _HANDLERS.get((event, str(payload.get("action"))), [])
    return [spec for handler in handlers for spec in handler(payload)]
