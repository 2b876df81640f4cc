"""An exception that a program raised in production, however it was reported."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Variable:
    """What a local variable held, without its value."""

    name: str
    type: str
    size: int | None = None  # the length of a text or a collection
    may_be_larger: bool = False  # the reporter cuts values off at this size


@dataclass(frozen=True, slots=True)
class Frame:
    file: str  # as it was deployed
    line: int | None = None
    function: str = ""
    in_app: bool | None = None  # None unless the reporter says
    variables: tuple[Variable, ...] = ()


@dataclass(frozen=True, slots=True)
class Cause:
    """An earlier exception, from which or while handling which the reported one was raised."""

    exception_class: str
    message: str = ""
    frames: tuple[Frame, ...] = ()  # innermost first


@dataclass(frozen=True, slots=True)
class ErrorEvent:
    """One report of an exception. It is scrubbed when it is made, so it has no secret but stays untrusted."""

    fingerprint: str  # events that share one are the same error; letters, digits, "-", "_" and "." only
    exception_class: str = ""
    message: str = ""
    frames: tuple[Frame, ...] = ()  # innermost first
    caller: Frame | None = None  # where the reporter says that it happened
    language: str | None = None  # its name in the registry of languages, if the frames tell
    package: str = ""
    version: str = ""
    component_type: str = ""
    handled: bool | None = None
    lex: str = ""  # the repository that the reporter suggests
    causes: tuple[Cause, ...] = ()  # the direct cause first
