"""Makes an event of a reporter's JSON or of pasted text."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import all_tracebacks
from fixhunt.languages.tracebacks import find_error, frame_in, path_of
from fixhunt.repair.events.fingerprint import fields_fingerprint, frames_fingerprint, given_fingerprint
from fixhunt.repair.events.finishing import MAX_MESSAGE, finish
from fixhunt.repair.events.identities import identities_in, identities_named_in
from fixhunt.repair.events.sentry import event_from_sentry
from fixhunt.repair.events.values import (
    flag_of,
    line_of,
    list_of,
    object_of,
    parse_object,
    printable,
    text_of,
)

MAX_TEXT = 1_000_000
MAX_BACKTRACE_LINES = 2000


def event_from_fields(fields: Mapping[str, object]) -> ErrorEvent:
    if not isinstance(fields, Mapping):
        raise FixhuntError("The error is not a JSON object.")

    def text(name: str) -> str:
        return text_of(fields.get(name))

    name, lex, package = text("exception_class"), text("lex"), text("gem_name")
    given, file = text("error_fingerprint"), path_of(text("caller_file"))
    raw = ErrorEvent(
        fingerprint=given_fingerprint(given) if given else "",
        exception_class=name,
        message=text("message"),
        frames=_backtrace(fields.get("backtrace")),
        caller=Frame(file, line_of(fields.get("caller_line")), text("caller_function")) if file else None,
        package=package,
        version=text("gem_version") or text("lex_version"),
        component_type=text("component_type"),
        handled=flag_of(fields.get("handled")),
        lex=lex,
    )
    event = finish(raw, identities_in(fields))
    # Made of the scrubbed fields, so that a stored event gives it again.
    return event if given else replace(event, fingerprint=fields_fingerprint(event))


def is_blank(event: ErrorEvent) -> bool:
    """Whether it says neither what went wrong nor where."""
    return not (event.exception_class or event.message or event.frames or event.caller)


def _backtrace(value: object) -> tuple[Frame, ...]:
    entries = value.split("\n", MAX_BACKTRACE_LINES) if isinstance(value, str) else list_of(value)
    lines = [text_of(entry) for entry in entries[:MAX_BACKTRACE_LINES] if isinstance(entry, str)]
    # A runtime's own output may run the other way, which its heading says.
    for language in all_tracebacks().values():
        has_heading = lines and language.heading.match(lines[0])
        found = language.error_in(_bare_lines("\n".join(lines))) if has_heading else None
        if found:
            return found.frames
    return tuple(filter(None, map(frame_in, lines)))


def event_from_text(text: str) -> ErrorEvent | None:
    _check_size(text)
    if fields := _fields_in(text):
        return event_from_fields(fields)
    raw = next(filter(None, map(_traceback_in, chain(_quoted_texts(text), [text]))), None)
    if raw is None:
        return None
    return finish(replace(raw, fingerprint=frames_fingerprint(raw)), identities_named_in(text))


def _fields_in(text: str) -> Mapping[str, object] | None:
    """A reporter's JSON, when someone has pasted that."""
    for start in islice(re.finditer(r'(?m)^ {0,4}(?=\{\s*+")', text), 20):
        with suppress(ValueError, RecursionError):
            fields = object_of(json.JSONDecoder().raw_decode(text, start.end())[0])
            if "exception_class" in fields:
                return fields
    return None


def _traceback_in(text: str) -> ErrorEvent | None:
    return find_error(_bare_lines(text))


def read_error(text: str) -> ErrorEvent:
    _check_size(text)
    text = text.removeprefix("\ufeff")
    event = _from_json(text) if re.match(r'\s*+\{\s*+["}]', text) else event_from_text(text)
    if event is None or is_blank(event):
        raise FixhuntError(
            "Found no error in the text.",
            "Give a traceback, or JSON with `exception_class` and `backtrace`.",
        )
    return event


def _from_json(text: str) -> ErrorEvent | None:
    try:
        fields = parse_object(text, "The error")
    except FixhuntError:
        if event := event_from_text(text):  # a log that begins with a line of JSON
            return event
        raise
    if "values" in object_of(fields.get("exception")):
        return event_from_sentry(fields)
    if fields.keys().isdisjoint(("exception_class", "backtrace", "caller_file")):  # or that is one
        return event_from_text(text) or event_from_fields(fields)
    return event_from_fields(fields)


def _check_size(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise FixhuntError(f"The error's text is over {MAX_TEXT:,} characters.", "Give the traceback alone.")


_LEVEL = r"(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)"
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_PREFIXES = (
    r" {0,3}>",  # a quotation
    r"[\w.|-]{0,60}+ {0,30}+\|",  # Compose, foreman, an exception group's margin
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ])?{_TIME}:?(?: -(?= ))?",
    rf"[A-Z][a-z]{{2}} [ \d]\d {_TIME} \S{{1,99}} \S{{1,99}}:",  # syslog
    rf"[DIWEF], \[[^\]]{{1,60}}\] +{_LEVEL} -- [\w-]*:",  # Ruby's Logger
    r"[\w-]{1,40}\[[\w.]{1,40}\]:",  # Heroku
    r"\[(?!cause\]|Previous line)[^\]]{1,120}\]:?",  # tags
    rf"{_LEVEL}(?::[\w.]+:|:| -(?= ))?(?![\w])",
    r"std(?:out|err) [FP]",  # a container runtime
    r"(?:pid|tid)=\w+",  # Sidekiq
)
_PREFIX = re.compile(rf"(?:(?:{'|'.join(_PREFIXES)}) ?){{0,12}}")
_JSON_STRING = re.compile(r'"(?>(?:[^"\\\n]|\\.)*)"?')


def _quoted_texts(text: str) -> Iterator[str]:
    """The strings of several lines in a log that is written as JSON."""
    for found in _JSON_STRING.finditer(text):
        if "\\n" in found[0]:
            with suppress(ValueError):
                yield json.loads(found[0])


def _bare_lines(text: str) -> list[str]:
    """Without what a log or an issue's Markdown puts in front of each line."""
    lines = (printable(line)[: 2 * MAX_MESSAGE].replace("\xa0", " ") for line in text.splitlines())
    return [_PREFIX.sub("", line, count=1).rstrip() for line in lines]
