"""Makes the start of a message that is no event fit to keep. It may be broken JSON, or no text at all."""

import json
import re
from itertools import islice

from fixhunt.domain.error import ErrorEvent
from fixhunt.repair.events.finishing import MAX_MESSAGE, finish
from fixhunt.repair.events.identities import FIELDS, MAX_VALUES, Identity, identities_in, identities_named_in
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.events.values import printable

SEARCHED_BYTES = 2 * 1024 * 1024  # for identities, which may be named long after the part that is kept

_STRING = r'"(?:[^"\\]|\\.)*"'
# An identity's field with its value, which may be an object with others in it, and may be cut off.
_IDENTITY = re.compile(
    rf'"({"|".join(FIELDS)})"\s*:\s*(\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}?|\[[^\]]*\]?|{_STRING}|[^,}}]*)'
)
_VALUE = re.compile(rf"({_STRING})(\s*:)?|\d+")


def excerpt_of(body: bytes) -> str:
    text = printable(body[:SEARCHED_BYTES].decode(errors="replace"))
    identities = _identities(text)
    start = _IDENTITY.sub(r'"\1": "[\1]"', text[: 4 * MAX_MESSAGE])
    start = re.sub(_STRING, _scrub_string, start)
    return finish(ErrorEvent("", message=start), identities).message


def scrubbed(text: str, limit: int) -> str:
    """One line of a sender's text, such as a routing key."""
    line = " ".join(printable(text[: 4 * MAX_MESSAGE]).split())
    return scrub(line)[:limit]


def _identities(text: str) -> list[Identity]:
    found = identities_named_in(text[: 4 * MAX_MESSAGE])
    for pair in islice(_IDENTITY.finditer(text), 10):
        for value in islice(_VALUE.finditer(pair[2][:MAX_MESSAGE]), MAX_VALUES):
            is_key = bool(value[2])
            if not is_key:
                found += identities_in({pair[1]: _decoded(value[0])})
    return sorted(found, key=lambda identity: -len(identity.value))


def _scrub_string(found: re.Match[str]) -> str:
    """JSON's escapes would hide a secret's form from the scrubber."""
    if "\\" not in found[0]:
        return found[0]
    return json.dumps(scrub(printable(_decoded(found[0]))), ensure_ascii=False)


def _decoded(literal: str) -> str:
    try:
        return str(json.loads(literal, strict=False))
    except ValueError:
        return literal.strip('"')
