"""Reading a Node stack, and telling whose code a frame is in."""

import re
from collections.abc import Callable, Iterator, Sequence

from fixhunt.domain.error import ErrorEvent, Frame, Variable
from fixhunt.languages.tracebacks import (
    MAX_FRAMES,
    MESSAGE_LINES,
    Tracebacks,
    exception_above,
    frame_in,
    is_between_frames,
    path_of,
)

_NODE = re.compile(r"\s*+at (?:async )?(?:(?P<function>[^(/\\]*?) \()?(?P<place>.*)")
_NODE_PLACE = re.compile(r"(?P<file>.+?):(?P<line>\d{1,9})(?::\d+)?\)?(?: \{|,)?")
_NODE_CALL = re.compile(r"(?:^|\s)(at \S.*)")
_ELIDED = re.compile(r"\.\.\. (\d{1,3}) lines matching cause stack trace")
_BUILT = re.compile(r"(?P<root>(?:.*/)?)(?:dist|build|out|lib)/(?:(?:cjs|esm|src)/)?(?P<stem>.+)\.[cm]?js")
_SOURCE_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def _error_at(lines: Sequence[str], index: int) -> ErrorEvent | None:
    """The exception whose frames begin at this line. Its causes are printed after it."""
    if not _frame(lines[index]):
        return None
    name, message = exception_above(lines[max(index - MESSAGE_LINES, 0) : index])
    return ErrorEvent("", name, message, _frames(lines[index:]))


def _frame_of(call: re.Match[str]) -> Frame | None:
    place = _NODE_PLACE.fullmatch(call["place"].rstrip())
    if not place or place["file"].startswith("eval at "):
        return None
    return Frame(path_of(place["file"]), int(place["line"]), call["function"] or "")


def _frame(line: str) -> Frame | None:
    """Stricter than in a `backtrace`, since prose says "at 10:30", and Ruby's messages quote frames."""
    call = None if ":in " in line else _NODE_CALL.search(line)
    frame = frame_in(call[1]) if call and re.search(r":\d+:\d+\)?(?: \{|,)?$", line) else None
    return frame if frame and re.search(r"[./\\]|^node:|^<", frame.file) else None


def _frames(lines: Sequence[str]) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    for index, line in enumerate(lines[: 2 * MAX_FRAMES]):
        if frame := _frame(line):
            frames.append(frame)
        elif elided := _ELIDED.search(line):
            frames += _shared_with_cause(lines[index - 1], lines[index : index + MAX_FRAMES], int(elided[1]))
        elif not is_between_frames(line):
            break
    return tuple(frames)


def _shared_with_cause(last_shown: str, below: Sequence[str], count: int) -> list[Frame]:
    """Node prints these frames only under the cause, where they follow the same line."""
    for index, line in enumerate(below):
        if line.strip() == last_shown.strip():
            return list(filter(None, map(_frame, below[index + 1 : index + 1 + count])))
    return []


def _built_from(path: str) -> Iterator[str]:
    """What a built JavaScript file may have been made from."""
    if built := _BUILT.fullmatch(path):
        for folder in ("src/", "lib/", ""):
            yield from (f"{built['root']}{folder}{built['stem']}{ending}" for ending in _SOURCE_ENDINGS)
    elif path.endswith(".js"):
        yield from (path.removesuffix(".js") + ending for ending in (".ts", ".tsx"))


def _published_name(text_of_file: Callable[[str], str | None]) -> str:
    # Imported here, since the intake of errors reads no manifest.
    from fixhunt.languages.javascript.manifest import PackageJson

    return PackageJson.parse(text_of_file("package.json") or "").name


def _variable(name: str, value: object) -> Variable:
    """The SDK sends plain values as JSON, and others as a word in brackets, which a string may be too."""
    match value:
        case None:
            return Variable(name, "null")
        case bool():
            return Variable(name, "boolean")
        case list() | dict():
            return Variable(name, "array" if isinstance(value, list) else "object", len(value))
        case "<undefined>" | "[undefined]":
            return Variable(name, "undefined")
        case "<null>":
            return Variable(name, "null")
        case str() if re.fullmatch(r"<[^<>]*>|\[[A-Z][^\[\]]*\]", value):
            return Variable(name, "unknown")
        case str():
            return Variable(name, "string", len(value))
    return Variable(name, "number")


TRACEBACKS = Tracebacks(
    last_error=re.compile(
        r"(?m)^[ \t]*\^+\n+([^\s][^\n]*(?:\n(?!    at |\n)[^\n]+)*)\n(?:    at |\n|\(Use )"
    ),
    suffixes=(".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"),
    sentry_platforms=("node", "javascript"),
    frame_line=_NODE.match,
    frame_of=_frame_of,
    error_at=_error_at,
    top_level=("Object.<anonymous>",),
    overflow=re.compile(r"RangeError: Maximum call stack size|InternalError: too much recursion"),
    variable=_variable,
    installed=re.compile(r".*/node_modules/(?P<name>(?:@[^/]+/)?[^/]+)/(?P<path>.+)"),
    runtime=re.compile(r"^/(?:node:|<|internal/.*\.js$)"),
    mocking=re.compile(r"/(?:sinon|jest-mock)/"),
    manifests=("package.json",),
    published_name=_published_name,
    built_from=_built_from,
)
