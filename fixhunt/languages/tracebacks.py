"""What reading an error needs of a language, and the reading that languages share."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from urllib.parse import unquote

from fixhunt.domain.error import ErrorEvent, Frame, Variable
from fixhunt.languages.registry import all_tracebacks

MAX_LINE = 1000
MAX_FRAMES = 200
MESSAGE_LINES = 30  # the most that a message may take
CLASS_NAME = r"[A-Z]\w*+(?>(?:::[A-Z]\w*+)*)"
# Tildes with carets after them underline an expression.
FENCE = re.compile(r"\s*(?:```|~{3,} ?\w*$|</?(?:pre|code|details)>)")

_NEVER = re.compile("(?!)")
_URL = re.compile(r"(?:file|app|webpack(?:-internal)?)://[^/]*(?:/(?=[A-Za-z]:|\./))?([^?#]*)")
# "TypeError: text", "Error [ERR_CODE]: text", Rails's "KeyError (text):" and Sinatra's "KeyError - text:".
_HEADING = re.compile(rf"(?<![\w:.'`\"])(?P<name>{CLASS_NAME})(?: \[\w+\])?(?P<joint>: |:$| \(| - |$)")
_EXCEPTIONAL = re.compile(r"::|(?:Error|Exception)$")
_BETWEEN_FRAMES = re.compile(r"\s*(?:at |\.\.\. ?\d+ |$)")
# A runtime's own wording quotes the source, or guesses from the names around.
_QUOTED = re.compile(r"(?<=TypeError: ).*(?= is not (?:a function|a constructor|(?:async )?iterable))")
_GUESS = re.compile(r"\. Did you (?:mean|forget)\b.*")


@dataclass(frozen=True, slots=True)
class SourceFolder:
    """A folder of the checkout, which an installed package may have been built from."""

    parts: tuple[str, ...]  # none for the checkout's top
    has_file: Callable[[str], bool]
    has_manifest: bool
    is_called_like_package: bool
    is_package_published: bool  # by this project, as far as the reporter and the manifests say


def holds_package(folder: SourceFolder, package: str) -> bool:
    """The usual case: a package is a folder with its name, or with a manifest."""
    is_a_top = not folder.parts or folder.has_manifest
    return folder.is_called_like_package or (folder.is_package_published and is_a_top)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tracebacks:
    """How one language reports errors, and where its code lies once it is deployed."""

    last_error: re.Pattern[str]  # in stderr; its group is the error that ended the program

    suffixes: tuple[str, ...] = ()  # of the files in its frames
    sentry_platforms: tuple[str, ...] = ()
    frame_line: Callable[[str], re.Match[str] | None] = _NEVER.match  # whether a line is one of its frames
    frame_of: Callable[[re.Match[str]], Frame | None] = lambda found: None
    # Pasted lines are read by one of these: as a whole, or from the line where a stack may begin.
    error_in: Callable[[Sequence[str]], ErrorEvent | None] = lambda lines: None
    error_at: Callable[[Sequence[str], int], ErrorEvent | None] = lambda lines, index: None
    heading: re.Pattern[str] = _NEVER  # starts a reporter's backtrace that only `error_in` can read
    top_level: tuple[str, ...] = ()  # what a frame outside any function is called
    overflow: re.Pattern[str] = _NEVER  # matches "Class: message" if the stack ran out
    # Describes a local variable, from its name and the JSON that Sentry's SDK makes of its value.
    variable: Callable[[str, object], Variable] = lambda name, value: Variable(name, "unknown")

    # Of a deployed path, with a slash in front.
    installed: re.Pattern[str] = _NEVER  # with the package's `name`, and the `path` in it
    runtime: re.Pattern[str] = _NEVER
    mocking: re.Pattern[str] = _NEVER

    manifests: tuple[str, ...] = ()  # the files at the top of a package's source
    published_name: Callable[[Callable[[str], str | None]], str] = lambda text_of_file: ""
    holds_package: Callable[[SourceFolder, str], bool] = holds_package
    built_from: Callable[[str], Iterable[str]] = lambda path: ()  # the sources that a built file may have


def error_raised(stderr: str) -> str:
    """The error that ended a program, without where it was raised."""
    for language in all_tracebacks().values():
        if errors := language.last_error.findall(stderr):
            return _GUESS.sub("", _QUOTED.sub("…", errors[-1])).strip()
    return ""


def find_error(lines: Sequence[str]) -> ErrorEvent | None:
    """The first exception in pasted lines."""
    languages = all_tracebacks().values()
    for language in languages:
        if event := language.error_in(lines):
            return event
    for index in range(len(lines)):
        for language in languages:
            if event := language.error_at(lines, index):
                return event
    return None


def frame_in(line: str) -> Frame | None:
    """Reads one line of a backtrace, in any language."""
    return _frame_in(line) if len(line) <= MAX_LINE else None


@lru_cache(maxsize=4096)
def _frame_in(line: str) -> Frame | None:
    for language in all_tracebacks().values():
        if found := language.frame_line(line):
            return language.frame_of(found)
    return None


def path_of(location: str) -> str:
    """The path in a module's URL. Anything else is one already."""
    return unquote(found[1]) if (found := _URL.match(location)) else location


def language_of(frames: Iterable[Frame]) -> str | None:
    for frame in frames:
        for name, language in all_tracebacks().items():
            if frame.file.endswith(language.suffixes):
                return name
    return None


def is_between_frames(line: str) -> bool:
    """Whether a stack may go on after this line, which is no frame."""
    return bool(_BETWEEN_FRAMES.match(line)) or " at " in line


def starts_with_exception(line: str) -> bool:
    first = _HEADING.match(line.lstrip())
    return bool(first and _EXCEPTIONAL.search(first["name"]))


def exception_above(above: Sequence[str]) -> tuple[str, str]:
    """The class and the message, from the lines above a stack whose innermost frame comes first."""
    lines = list(takewhile(lambda line: not FENCE.match(line), reversed(above)))[::-1] or above
    lines = [line for line in lines if not (FENCE.match(line) or line.lstrip().startswith("at "))]
    # Node points at the source, and names the exception below that.
    for index, line in enumerate(lines[:-2]):
        if re.fullmatch(r"\s*+\^+", line) and not lines[index + 1]:
            below = "\n".join(map(str.strip, lines[index + 2 :])).strip()
            if found := _HEADING.match(below):
                return found["name"], below[found.end() :]
    # The nearest that sounds like an exception; failing that, the nearest "Name: text".
    for strict in (True, False):
        for index in reversed(range(len(lines))):
            for found in _HEADING.finditer(lines[index]):
                if _EXCEPTIONAL.search(found["name"]) if strict else _may_be_class(found):
                    if lines[index].lstrip().startswith("Failure/Error"):  # RSpec quotes the source there
                        break
                    said = [lines[index][found.end() :], *map(str.strip, lines[index + 1 :])]
                    return found["name"], _message("\n".join(said).strip(), found["joint"])
    return "", ""


def _may_be_class(found: re.Match[str]) -> bool:
    """After a logger's own words, it takes a name such as OutOfStock."""
    starts_line = not found.string[: found.start()].strip()
    return found["joint"] == ": " and (starts_line or bool(re.search("[a-z][A-Z]", found["name"])))


def _message(text: str, joint: str) -> str:
    if joint == " (":
        return text.rpartition("):")[0] or text.removesuffix(")")
    return text.removesuffix(":") if joint == " - " else text
