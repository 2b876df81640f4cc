"""Decides which events are the same error."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.registry import all_tracebacks
from fixhunt.repair.events.origin import origin_of, package_key
from fixhunt.repair.events.recursion import callers_of_cycle, cycle_of
from fixhunt.repair.events.scrub import scrub

# Fit for a Redis key, a branch's name and a marker in an issue.
_ORDINARY = re.compile(r"(?!.*\.\.)\w[\w.-]{0,127}(?<!\.)(?<!\.lock)", re.ASCII)
_TOP_LEVEL = {name for language in all_tracebacks().values() for name in language.top_level}
_VARYING = re.compile(r"\b[0-9a-f-]{8,}\b|0x[0-9a-f]+|\d+")
_BUNDLE_HASH = re.compile(r"[.-](?=[a-f]*\d)[0-9a-f]{8,}(?=\.)")


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def given_fingerprint(value: str) -> str:
    return value if _ORDINARY.fullmatch(value) and scrub(value) == value else digest(value)


def class_fingerprint(event: ErrorEvent) -> str:
    """Of the package and the class alone, for a reporter's JSON that has no frames."""
    return digest(event.lex or event.package, event.exception_class)


def fields_fingerprint(event: ErrorEvent) -> str:
    """For a reporter's JSON that brings no fingerprint."""
    if event.exception_class and not event.frames:
        return class_fingerprint(event)
    # Without `gem_name`, `lex` tells which installed gem's frames are the reporter's own.
    names = [event.package] if event.package else [event.lex, f"lex-{event.lex}"]
    return digest(
        class_fingerprint(event), *(frames_fingerprint(replace(event, package=name)) for name in names)
    )


def frames_fingerprint(event: ErrorEvent) -> str:
    """Of the class and the in-app frames, with neither folders nor lines, which change with each release."""
    # Once each, however deep a recursion went.
    places = _overflow_places(event) or dict.fromkeys(map(_place, _in_app(event)))
    name = event.exception_class.rpartition(".")[2]
    return digest(name, *(places or [_VARYING.sub("", scrub(event.message[:500]))]))


def _overflow_places(event: ErrorEvent) -> list[str]:
    """Those that tell which overflow of the stack this is, wherever it ran out. None for other errors."""
    if not (cycle := cycle_of(event)):
        return []
    frames = [frame for frame in cycle if _is_own(frame, event.package)]
    if not frames:
        # A library recurs on whatever it is given, so the bug is where it was called.
        frames = [*cycle, *(frame for frame in callers_of_cycle(event) if _is_own(frame, event.package))]
    return sorted(set(map(_place, frames)))


def _in_app(event: ErrorEvent) -> Sequence[Frame]:
    frames = [frame for frame in event.frames if origin_of(frame.file).kind != "runtime"]
    own = [frame for frame in frames if _is_own(frame, event.package)]
    # A script that only starts an installed program says nothing about which of its errors this is.
    return own if any(not _starts_program(frame) for frame in own) else frames


def _is_own(frame: Frame, package: str) -> bool:
    origin = origin_of(frame.file)
    if origin.package and package_key(origin.package) == package_key(package):
        return True
    return origin.kind == "application" if frame.in_app is None else frame.in_app


def _starts_program(frame: Frame) -> bool:
    return frame.function in _TOP_LEVEL or "." not in _file_name(frame)


def _file_name(frame: Frame) -> str:
    return origin_of(frame.file).path.rpartition("/")[2]


def _place(frame: Frame) -> str:
    # "block in Cart#total" and "total" are one method in two releases of Ruby. Templates' names hold a hash.
    function = re.split(r"[ #.]", frame.function)[-1]
    function = "" if function in ("?", "<anonymous>") else re.sub(r"_+\d{4,}", "", function)
    return f"{_BUNDLE_HASH.sub('', _file_name(frame))} {function}"
