"""Reads the JSON that reporters send, and refuses an event that says nothing about an error."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.repair.events.reading import event_from_fields, is_blank
from fixhunt.repair.events.sentry import events_in_envelope, events_in_store_request
from ghapp.intake.excerpt import scrubbed

MAX_EVENTS = 1000


class PayloadTooLargeError(FixhuntError):
    pass


@dataclass(frozen=True, slots=True)
class Received:
    events: Sequence[ErrorEvent]
    refused: Mapping[int, str] = field(default_factory=dict)  # why, by the item's number in its list, from 1


def read_json(body: bytes) -> Received:
    """One event, or a list of them. A bad item of a list does not take the good ones with it."""
    value = _parse(body)
    if not isinstance(value, list):
        return Received([_event(value, "The body")])
    if len(value) > MAX_EVENTS:
        raise PayloadTooLargeError(f"The list has more than {MAX_EVENTS:,} events.")
    events, refused = [], {}
    for number, item in enumerate(value, 1):
        try:
            events.append(_event(item, f"Item {number} of the list"))
        except FixhuntError as error:
            refused[number] = error.cause
    return Received(events, refused)


def read_sentry(body: bytes, *, envelope: bool) -> Received:
    events = events_in_envelope(body) if envelope else events_in_store_request(body)
    why = "The exception has no `type`, `value` or `stacktrace`."
    refused = {number: why for number, event in enumerate(events, 1) if is_blank(event)}
    return Received([event for event in events if not is_blank(event)], refused)


def event_in_json(body: bytes) -> ErrorEvent:
    return _event(_parse(body), "The body")


def _parse(body: bytes) -> object:
    try:
        return json.loads(body.decode("utf-8-sig", errors="replace"))
    except RecursionError:
        raise FixhuntError("The body is nested too deeply.") from None
    except ValueError as error:
        raise FixhuntError(f"The body is not JSON: {error}.") from None


def _event(value: object, what: str) -> ErrorEvent:
    if not isinstance(value, dict):
        raise FixhuntError(f"{what} is not a JSON object.")
    event = event_from_fields(value)
    if is_blank(event):
        names = some_of([f"`{name}`" for name in value], 10)
        raise FixhuntError(
            f"{what} describes no error: it needs text in `exception_class`, `message` or `caller_file`, "
            f"or a frame in `backtrace`. Its fields are: {scrubbed(names, 300) or 'none'}."
        )
    return event
