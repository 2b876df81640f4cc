"""Reads the exceptions in a Sentry envelope. Of a local variable, only its type and size are kept."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from fixhunt.domain.error import Cause, ErrorEvent, Frame, Variable
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import all_tracebacks
from fixhunt.languages.tracebacks import MAX_FRAMES, MAX_LINE, path_of
from fixhunt.repair.events.fingerprint import digest, frames_fingerprint
from fixhunt.repair.events.finishing import MAX_CAUSES, finish
from fixhunt.repair.events.identities import identities_in
from fixhunt.repair.events.origin import origin_of
from fixhunt.repair.events.values import flag_of, line_of, list_of, object_of, parse_object, text_of

MAX_ITEMS = 1000
MAX_VARIABLES = 20  # of one frame
FRAMES_WITH_VARIABLES = 3
_VARIABLE_NAME = re.compile(r"(?!__\w+__$|\d)[\w$]{1,60}")
_DEFAULT = re.compile(r"\{\{ ?default ?}}")
_LANGUAGES = {platform: name for name, each in all_tracebacks().items() for platform in each.sentry_platforms}


def events_in_envelope(body: bytes) -> list[ErrorEvent]:
    payloads = (parse_object(payload, "The event") for kind, payload in _items(body) if kind == "event")
    return list(filter(None, map(event_from_sentry, payloads)))


def events_in_store_request(body: bytes) -> list[ErrorEvent]:
    """Older SDKs, such as Python's before 2.0, send an event by itself."""
    event = event_from_sentry(parse_object(body, "The event"))
    return [event] if event else []


def _items(body: bytes) -> Iterator[tuple[object, bytes]]:
    stream = io.BytesIO(body)
    parse_object(stream.readline(), "The envelope's header")
    for count, line in enumerate(stream):
        if count >= 2 * MAX_ITEMS:  # an item with a length leaves its line's end to be read
            raise FixhuntError(f"The envelope has over {MAX_ITEMS} items.")
        if line.isspace():
            continue
        header = parse_object(line, "An item's header")
        length = header.get("length")
        if length is None:
            yield header.get("type"), stream.readline()
        elif isinstance(length, int) and 0 <= length <= len(body) - stream.tell():
            yield header.get("type"), stream.read(length)
        else:
            raise FixhuntError("An item's length does not fit the envelope.")


def event_from_sentry(payload: Mapping[str, object]) -> ErrorEvent | None:
    """None for a message that has no exception."""
    listed = payload.get("exception")
    chain = list(filter(None, map(object_of, list_of(object_of(listed).get("values", listed)))))
    if not chain:
        return None
    raised = _first_member(chain[-1], chain[-100:])
    language = _LANGUAGES.get(text_of(payload.get("platform")))
    package, _, version = text_of(payload.get("release")).rpartition("@")
    raw = ErrorEvent(
        fingerprint="",
        exception_class=text_of(raised.get("type")),
        message=_message(raised),
        frames=_frames(raised, language) or _frames(chain[-1], language),
        language=language,
        package=package,
        version=version,
        handled=flag_of(_mechanism(chain[-1]).get("handled")),
        causes=tuple(
            Cause(text_of(cause.get("type")), _message(cause), _frames(cause, language))
            for cause in islice(_causes(raised, chain[-100:]), MAX_CAUSES)
        ),
    )
    default = frames_fingerprint(raw)
    parts = [
        default if _DEFAULT.fullmatch(part) else part
        for part in map(text_of, list_of(payload.get("fingerprint")))
    ]
    raw = replace(raw, fingerprint=default if parts in ([], [default]) else digest(*parts))
    return finish(
        raw, identities_in(payload, object_of(payload.get("tags")), object_of(payload.get("extra")))
    )


def _mechanism(exception: Mapping[str, object]) -> Mapping[str, object]:
    return object_of(exception.get("mechanism"))


def _first_member(raised: Mapping[str, object], chain: list[Mapping[str, object]]) -> Mapping[str, object]:
    """An exception group stands for its first member, as it does in pasted text."""
    for exception in reversed(chain):  # a parent comes after its children
        group, link = _mechanism(raised), _mechanism(exception)
        is_first = link.get("source") in ("exceptions[0]", "errors[0]")
        if is_first and link.get("parent_id") == group.get("exception_id"):
            raised = exception
    return raised


def _causes(
    raised: Mapping[str, object], chain: list[Mapping[str, object]]
) -> Iterator[Mapping[str, object]]:
    """The direct cause first. A plain chain is only a list, while one with a group names each parent."""
    if all(_mechanism(exception).get("parent_id") is None for exception in chain):
        yield from reversed(chain[:-1])
        return
    for exception in reversed(chain):
        link = _mechanism(exception)
        is_member = text_of(link.get("source")).endswith("]")
        is_child = link.get("parent_id") == _mechanism(raised).get("exception_id")
        if is_child and not is_member and exception is not raised:
            raised = exception
            yield exception


def _message(exception: Mapping[str, object]) -> str:
    """Ruby's SDK repeats the class at its end."""
    return text_of(exception.get("value")).removesuffix(f" ({text_of(exception.get('type'))})")


def _frames(exception: Mapping[str, object], language: str | None) -> tuple[Frame, ...]:
    """Innermost first. Variables are kept for the innermost frame, and for the application's next few."""
    outermost_first = list_of(object_of(exception.get("stacktrace")).get("frames"))
    frames: list[Frame] = []
    room = FRAMES_WITH_VARIABLES
    for fields in map(object_of, reversed(outermost_first[-MAX_FRAMES:])):
        frame = _frame(fields)
        if not frame:
            continue
        if language and room and fields.get("vars") and (not frames or _is_own(frame)):
            frame = replace(frame, variables=_variables(object_of(fields["vars"]), language))
            room -= 1
        frames.append(frame)
    return tuple(frames)


def _is_own(frame: Frame) -> bool:
    return bool(frame.in_app) or origin_of(frame.file).kind == "application"


def _variables(values: Mapping[str, object], language: str) -> tuple[Variable, ...]:
    describe = all_tracebacks()[language].variable
    names = islice(filter(_VARIABLE_NAME.fullmatch, values), MAX_VARIABLES)
    return tuple(describe(name, values[name]) for name in names)


def _frame(fields: Mapping[str, object]) -> Frame | None:
    file = text_of(fields.get("abs_path")) or text_of(fields.get("filename"))
    if not file:
        return None
    return Frame(
        file=path_of(file[:MAX_LINE]),
        line=line_of(fields.get("lineno")),
        function=text_of(fields.get("function")),
        in_app=flag_of(fields.get("in_app")),
    )
