"""Reads the JSON that reporters send."""

import json

from fixhunt.domain.error import ErrorEvent
from fixhunt.errors import FixhuntError
from fixhunt.repair.events.reading import event_from_fields

MAX_EVENTS = 1000


class PayloadTooLargeError(FixhuntError):
    pass


def events_in_json(body: bytes) -> list[ErrorEvent]:
    """One event, or a list of them."""
    value = _parse(body)
    if not isinstance(value, list):
        return [_event(value, "The body")]
    if len(value) > MAX_EVENTS:
        raise PayloadTooLargeError(f"The list has more than {MAX_EVENTS:,} events.")
    return [_event(each, f"Item {number} of the list") for number, each in enumerate(value, 1)]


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
    return event_from_fields(value)
