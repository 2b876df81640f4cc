"""Reading a traceback as Python or pytest prints it, and telling whose code a frame is in."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from fixhunt.domain.error import Cause, ErrorEvent, Frame, Variable
from fixhunt.languages.tracebacks import FENCE, SourceFolder, Tracebacks, frame_in

_FRAME = re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<function>\S+))?')
_START = "Traceback (most recent call last)"
_CHAINED = re.compile("During handling of the above exception|The above exception was the direct cause")
_REMOTE_END = '"""'  # of a worker process's traceback, whose exception its pool raises again
_LOGGED_FROM = "Stack (most recent call last)"
_RAISED = re.compile(r"(?P<name>[^\W\d][\w.<>]*+)(?::(?: (?P<message>.*))?)?")
_EXCEPTIONAL = re.compile(r"(?:[\w.<>]*\.)?_?[A-Z]\w*[a-z]\w*")
_FIRST_MEMBER = re.compile(r"\+-\+-+ 1 -+")
_BORDER = re.compile(r"\s*\+-[+-]-")
_PYTEST_PLACE = re.compile(r"(?P<file>\S.*?\.py):(?P<line>\d{1,9}):(?: in (?P<function>\S+)| (?P<name>\w+))?")
_PYTEST_SECTION = re.compile(r"[_=-]{3,} \S")
_DEFINITION = re.compile(r">?\s*+(?:async )?def (\w+)")


def _python_error(lines: Sequence[str]) -> ErrorEvent | None:
    """The last exception of the first chain; of an exception group, its first member."""
    found, rest = _traceback(lines)
    for _ in range(50):
        gap = list(takewhile(lambda line: _START not in line and not _FRAME.search(line), rest))
        is_group = any(map(_FIRST_MEMBER.search, gap))
        if not found or not (is_group or any(map(_CHAINED.search, gap))):
            break
        following, rest = _traceback(rest)
        if following and is_group:
            found = replace(following, frames=following.frames + found.frames)
        elif following and _REMOTE_END in gap:
            found = replace(following, frames=found.frames + following.frames)
        elif following:
            cause = Cause(found.exception_class, found.message, found.frames)
            found = replace(following, causes=(cause, *found.causes))
    return found


def _traceback(lines: Sequence[str]) -> tuple[ErrorEvent | None, Sequence[str]]:
    frames: list[Frame] = []
    column = 0  # where "File" stands, whatever a log has put before it
    for index, line in enumerate(lines):
        place = _FRAME.search(line)
        frame = frame_in(line) if place else None
        raised = _raised(line, column) if frames and not frame else None
        if place and frame:
            frames.append(frame)
            column = place.start()
        elif raised:
            rest = lines[index + 1 :]
            message = "\n".join([raised["message"] or "", *_rest_of_message(rest[:20])])
            return ErrorEvent("", raised["name"], message.strip(), tuple(reversed(frames))), rest
        elif frames and (FENCE.match(line) or _START in line):
            break
    return (ErrorEvent("", frames=tuple(reversed(frames))) if frames else None), ()


def _raised(line: str, column: int) -> re.Match[str] | None:
    raised = _RAISED.fullmatch(line[column - 2 :]) if column >= 2 else None
    if raised:
        return raised
    if column >= 2 and line.startswith(" " * (column + 2)):  # a line of source
        return None
    raised = _RAISED.fullmatch(line.strip())  # the paste has lost its indentation
    return raised if raised and _EXCEPTIONAL.fullmatch(raised["name"][-200:]) else None


def _rest_of_message(after: Sequence[str]) -> list[str]:
    """Only a fence or an indent tells a message's second line from the prose or the log that follows."""
    more = list(takewhile(_continues_message, after))
    fenced = len(more) < len(after) and FENCE.match(after[len(more)])
    return more if fenced or any(line.startswith("  ") for line in more) else []


def _continues_message(line: str) -> bool:
    starts_frames = _START in line or _LOGGED_FROM in line
    return bool(line) and not (FENCE.match(line) or _BORDER.match(line) or starts_frames)


def _pytest_error(lines: Sequence[str]) -> ErrorEvent | None:
    """The first failure, in the long or the short style."""
    frames: list[Frame] = []
    said: list[str] = []
    function = name = ""
    for line in lines:
        if said and (_PYTEST_SECTION.match(line) or FENCE.match(line)):
            break
        if _CHAINED.search(line):
            frames, said, name = [], [], ""
        elif place := _PYTEST_PLACE.fullmatch(line):
            frames.append(Frame(place["file"], int(place["line"]), place["function"] or function))
            function, name = "", place["name"] or ""
        elif line.startswith("E   "):
            said.append(line[1:].strip())
        elif definition := _DEFINITION.match(line):
            function = function or definition[1]
    if not (frames and said):
        return None
    if raised := _RAISED.fullmatch(said[0]):
        name, said[0] = raised["name"], raised["message"] or ""
    return ErrorEvent("", name or "AssertionError", "\n".join(said).strip(), tuple(reversed(frames)))


def _holds_package(folder: SourceFolder, package: str) -> bool:
    """A wheel's paths begin with what is imported, so its source is in a folder that imports start from."""
    if not folder.parts:
        return True
    is_importable = folder.parts[-1] in ("src", "lib", "python") or folder.has_manifest
    return (is_importable or folder.is_package_published) and not folder.has_file("__init__.py")


_SENTRY_ITEMS = 10  # the most that the SDK sends of a collection
_QUOTED = re.compile(r"""(?P<bytes>b?)(?P<quote>['"])(?P<text>.*)(?P<end>(?P=quote)|\.\.\.)""")
_ESCAPE = re.compile(r"\\(?:x..|u.{4}|U.{8}|.)")
_PLAIN_TYPES = {
    "None": r"None",
    "bool": r"True|False",
    "int": r"-?\d+",
    "float": r"-?(\d+(\.\d+)?(e[+-]\d+)?|inf|nan)",
}
# A class may print itself as anything, so only these forms are trusted to begin with a type and no value.
_NAMES_TYPE = re.compile(
    r"<(?:[\w.<>]{1,200}\.)?(\w+) object (?:\S+ )?at 0x|<(function|class|module|bound method) "
    r"|(Decimal|Fraction|UUID|\w{0,12}Path|datetime\.\w+|range|bytearray)\(|([A-Z]\w{0,60})\(\w+="
)


def _variable(name: str, value: object) -> Variable:
    """The SDK sends collections as JSON, with tuples and sets as lists, and all else as its `repr`."""
    if isinstance(value, list | dict):
        kind = "dict" if isinstance(value, dict) else "sequence"
        return Variable(name, kind, len(value), may_be_larger=len(value) == _SENTRY_ITEMS)
    shown = str(value)
    if quoted := _QUOTED.fullmatch(shown):
        size = len(_ESCAPE.sub("_", quoted["text"]))
        return Variable(
            name, "bytes" if quoted["bytes"] else "str", size, may_be_larger=quoted["end"] == "..."
        )
    for kind, pattern in _PLAIN_TYPES.items():
        if re.fullmatch(pattern, shown):
            return Variable(name, kind)
    named = _NAMES_TYPE.match(shown)
    return Variable(name, "".join(named.groups("")) if named else "unknown")


TRACEBACKS = Tracebacks(
    last_error=re.compile(r'(?m)^  File "[^\n]*\n(?: [^\n]*\n)*([^\s][^\n]*(?:\n(?!\n)[^\n]+)*)'),
    suffixes=(".py", ".pyx"),
    sentry_platforms=("python",),
    frame_line=_FRAME.search,
    frame_of=lambda found: Frame(found["file"], int(found["line"]), found["function"] or ""),
    error_in=lambda lines: _python_error(lines) or _pytest_error(lines),
    heading=re.compile(r"Traceback \("),
    top_level=("<module>",),
    overflow=re.compile(r"(?:builtins\.)?RecursionError:"),
    variable=_variable,
    installed=re.compile(r".*/(?:site|dist)-packages/(?:[^/]+\.egg/)?(?P<path>(?P<name>[^/.]+).*)"),
    runtime=re.compile(r"^/<|/lib(?:64)?/(?:python|pypy)\d[\d.]*t?/|/Python[\d.-]*/Lib/"),
    mocking=re.compile(r"/(?:unittest|mock)/mock\.py"),
    manifests=("pyproject.toml", "setup.py", "setup.cfg"),
    holds_package=_holds_package,
)
