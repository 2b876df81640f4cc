"""The last step of every reader: cuts an event to size and scrubs each of its fields."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from fixhunt.domain.error import Cause, ErrorEvent, Frame
from fixhunt.languages.tracebacks import MAX_FRAMES, MAX_LINE, language_of
from fixhunt.repair.events.fingerprint import digest
from fixhunt.repair.events.identities import Identity, Rarity, fold
from fixhunt.repair.events.scrub import scrub

MAX_MESSAGE = 4000
MAX_NAME = 200
MAX_CAUSES = 5
MAX_CAUSE_MESSAGE = 500
MAX_CAUSE_FRAMES = 20
_LAST_WORD = re.compile(r"\s\S{0,200}+\Z")


def finish(raw: ErrorEvent, identities: Sequence[Identity] = ()) -> ErrorEvent:
    # A service's account is often called like its project, whose name is needed to find the repository.
    identities = [each for each in identities if each.value not in (fold(raw.lex), fold(raw.package))]

    def name(text: str) -> str:
        return _hide(_scrub_name(_cut(text, MAX_NAME)), identities, Rarity.UNIQUE) if text else ""

    def message(text: str, limit: int) -> str:
        return _hide(scrub(_cut(text, limit)), identities, Rarity.COMMON)

    def with_clean_variables(frame: Frame) -> Frame:
        variables = [replace(each, name=name(each.name), type=name(each.type)) for each in frame.variables]
        return replace(frame, variables=tuple(variables)) if variables else frame

    def clean_frames(frames: Sequence[Frame]) -> list[Frame]:
        return _hide_in_frames([with_clean_variables(_scrub_frame(frame)) for frame in frames], identities)

    def clean_cause(cause: Cause) -> Cause:
        frames = tuple(clean_frames(cause.frames[:MAX_CAUSE_FRAMES]))
        return Cause(name(cause.exception_class), message(cause.message, MAX_CAUSE_MESSAGE), frames)

    frames = clean_frames([*raw.frames[:MAX_FRAMES], *([raw.caller] if raw.caller else [])])
    language = raw.language or language_of(frames)
    caller = frames.pop() if raw.caller else None
    # Only a long value is surely an identity here: a short one may be part of any hash.
    telling = any(
        each.rarity is Rarity.UNIQUE and each.hide(raw.fingerprint) != raw.fingerprint for each in identities
    )
    return ErrorEvent(
        fingerprint=digest(raw.fingerprint) if telling else raw.fingerprint,
        exception_class=name(raw.exception_class),
        message=message(raw.message, MAX_MESSAGE),
        frames=tuple(frames),
        caller=caller,
        language=language,
        package=name(raw.package),
        version=name(raw.version),
        component_type=_hide(name(raw.component_type), identities, Rarity.WORD),
        handled=raw.handled,
        lex=name(raw.lex),
        causes=tuple(map(clean_cause, raw.causes[:MAX_CAUSES])),
    )


def _cut(text: str, limit: int) -> str:
    """The word that was cut goes too, since half a secret would not be recognised."""
    return text if len(text) <= limit else _LAST_WORD.sub(" ", text[:limit]) + "…"


@lru_cache(maxsize=4096)
def _scrub_name(text: str) -> str:
    return scrub(" ".join(text.splitlines()))


def _scrub_frame(frame: Frame) -> Frame:
    file, function = _scrub_name(_cut(frame.file, MAX_LINE)), _scrub_name(_cut(frame.function, MAX_NAME))
    if file == frame.file and function == frame.function:
        return frame
    return replace(frame, file=file, function=function)


def _hide(text: str, identities: Sequence[Identity], least: Rarity) -> str:
    for identity in identities:
        if identity.rarity >= least and identity.value in fold(text):
            text = identity.hide(text)
    return text


def _hide_in_frames(frames: list[Frame], identities: Sequence[Identity]) -> list[Frame]:
    everything = fold("\n".join([f"{frame.file}\n{frame.function}" for frame in frames]))
    present = [each for each in identities if each.rarity >= Rarity.WORD and each.value in everything]
    if not present:
        return frames
    hide = partial(_hide, identities=present, least=Rarity.WORD)
    return [replace(frame, file=hide(frame.file), function=hide(frame.function)) for frame in frames]
