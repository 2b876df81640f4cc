"""Reading a Ruby backtrace, and telling whose code a frame is in."""

import re
from collections.abc import Sequence
from itertools import takewhile

from fixhunt.domain.error import ErrorEvent, Frame, Variable
from fixhunt.languages.tracebacks import (
    CLASS_NAME,
    FENCE,
    MAX_FRAMES,
    MESSAGE_LINES,
    SourceFolder,
    Tracebacks,
    exception_above,
    frame_in,
    holds_package,
    is_between_frames,
    starts_with_exception,
)

# Rails writes a gem's frame as "rack (3.0.8) lib/rack.rb:5:in ...".
_FRAME = re.compile(
    r"\s*+(?:(?:\d+: )?from |# )?(?:(?P<gem>[\w.-]++) \((?P<version>\d[\w.]*+)\) )?"
    r"(?P<file>[^\s\"][^\"]*?):(?P<line>\d{1,9})(?::in [`'](?P<function>[^']*+)'|(?=\s*+$))"
)
_CLASS_AT_END = re.compile(rf" \(({CLASS_NAME})\)$")


def _error_at(lines: Sequence[str], index: int) -> ErrorEvent | None:
    """The exception whose frames begin at this line. Its causes are printed after it."""
    line = lines[index]
    if uncaught := _uncaught(line):
        return _uncaught_error(uncaught, lines, index)
    if not _frame(line) or _is_numbered(line):
        return None
    above = lines[max(index - MESSAGE_LINES, 0) : index]
    name, message = _logger_heading(above) or exception_above(above)
    return ErrorEvent("", name, message, _frames(lines[index:]))


def _frame_of(found: re.Match[str]) -> Frame:
    folder = f"gems/{found['gem']}-{found['version']}/" if found["gem"] else ""
    return Frame(folder + found["file"], int(found["line"]), found["function"] or "")


def _uncaught(line: str) -> re.Match[str] | None:
    found = _FRAME.match(line) if ":in " in line else None
    return found if found and line.startswith(": ", found.end()) else None


def _uncaught_error(place: re.Match[str], lines: Sequence[str], index: int) -> ErrorEvent | None:
    """Ruby's own form: "file:1:in 'name': text (Class)", then "from" lines. Ruby 2 puts those before it."""
    after = lines[index + 1 : index + MESSAGE_LINES]
    more = list(takewhile(lambda line: not (_frame(line) or _uncaught(line) or FENCE.match(line)), after))
    said = [lines[index][place.end() + 2 :], *more]
    for number, line in enumerate(said):
        if name := _CLASS_AT_END.search(line):
            said[number] = line[: name.start()]
            numbered = list(takewhile(_is_numbered, reversed(lines[:index])))
            callers = _frames(numbered or lines[index + 1 + len(more) :])
            message = "\n".join(takewhile(bool, said) if callers and not number else said[: number + 1])
            return ErrorEvent("", name[1], message, (_frame_of(place), *callers))
    return None


def _is_numbered(line: str) -> bool:
    return bool(re.match(r"\s*+\d+: from ", line))


def _frame(line: str) -> Frame | None:
    """Stricter than in a `backtrace`, since prose mentions "cart.rb:12" too."""
    return frame_in(line) if ":in " in line and not _uncaught(line) else None


def _frames(lines: Sequence[str]) -> tuple[Frame, ...]:
    frames: list[Frame] = []
    for line in lines[: 2 * MAX_FRAMES]:
        if frame := _frame(line):
            frames.append(frame)
        elif not (is_between_frames(line) or _FRAME.fullmatch(line)):
            break
    return tuple(frames)


def _logger_heading(above: Sequence[str]) -> tuple[str, str] | None:
    """Ruby's Logger writes "text (Class)". In Ruby 3.1 the text ends with the source, underlined."""
    name = _CLASS_AT_END.search(above[-1]) if above else None
    if not name or starts_with_exception(above[-1]):
        return None
    text = above[-1][: name.start()].strip()
    return name[1], above[-4].strip() if set(text) == {"^"} and len(above) >= 4 else text


def _holds_gem(folder: SourceFolder, gem: str) -> bool:
    return folder.has_file(f"{gem}.gemspec") or holds_package(folder, gem)


_INSPECTED = {
    "nil": r"nil",
    "boolean": r"true|false",
    "Numeric or String": r"-?\d+(\.\d+)?",
    "Symbol": r":\w+[?!]?",
    "Array": r"\[(?!Filtered]).*",
    "Hash": r"\{.*",
    "unknown": r"\[Filtered]|#<.*",
}


def _variable(name: str, value: object) -> Variable:
    """The SDK sends a string as it is, and what `inspect` gives for all else."""
    if not isinstance(value, str):
        return Variable(name, "nil" if value is None else "unknown")
    if instance := re.match(r"#<([A-Z][\w:]{0,100}?)(?::0x|[ >]|: )", value):
        return Variable(name, instance[1])
    for kind, pattern in _INSPECTED.items():
        if re.fullmatch(pattern, value, re.DOTALL):
            return Variable(name, kind, 0 if value in ("[]", "{}") else None)
    return Variable(name, "String", len(value.removesuffix("...")), may_be_larger=value.endswith("..."))


TRACEBACKS = Tracebacks(
    last_error=re.compile(r"(?m)^\S+:(?:N|\d+):in [`'][^\n]*?': ([^\n]*)"),
    suffixes=(".rb", ".rake", ".erb", ".ru"),
    sentry_platforms=("ruby",),
    frame_line=_FRAME.match,
    frame_of=_frame_of,
    error_at=_error_at,
    top_level=("<main>", "<top (required)>"),
    overflow=re.compile(r"SystemStackError:"),
    variable=_variable,
    installed=re.compile(r".*/gems/(?P<name>[^/]+?)-(?:\d+\.[^/]*|[0-9a-f]{12})/(?P<path>.+)"),
    runtime=re.compile(r"^/[<(]|/lib/ruby/(?:\d|site_ruby/|vendor_ruby/)|/rubygems/core_ext/"),
    mocking=re.compile(r"/rspec/mocks/|/mocha/expectation"),
    manifests=("Gemfile",),
    holds_package=_holds_gem,
)
