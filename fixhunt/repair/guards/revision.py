"""One file before and after an edit. Guards ask what it gained, so what it had is never held against it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.guards import FunctionOutline, Guards, Outline
from fixhunt.languages.registry import all_guards
from fixhunt.languages.test_files import is_test_file

_T = TypeVar("_T", bound=Hashable)
_DATA = re.compile(
    r"(?i)\.(md|rst|rdoc|txt|json[l5]?|ya?ml|toml|ini|cfg|[ct]sv|xml|css|po|html|snap|sql|eml|ics|log)$"
    r"|(^|/)(changelog|changes|news|history|readme)$"
)


class UncheckableError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Revision:
    path: str
    old: bytes | None
    new: bytes | None
    language: Guards | None  # None for data, whose outlines are empty
    before: Outline
    after: Outline

    @property
    def is_code(self) -> bool:
        return self.language is not None

    def added(self, facts: Callable[[Outline], Iterable[_T]]) -> list[_T]:
        """The facts that it now has more often."""
        return list(Counter(facts(self.after)) - Counter(facts(self.before)))


def revise(path: str, old: bytes | None, new: bytes | None) -> Revision:
    language = _language_of(path, old or new or b"")
    if not language:
        if new is not None and not (_DATA.search(path) or _is_fixture(path, new)):
            titles = ", ".join(each.title for each in all_guards())
            raise UncheckableError(f"is neither {titles} nor plain data, so it can't be checked")
        return Revision(path, old, new, language=None, before=Outline(), after=Outline())
    try:
        before, after = language.outline(path, old or b""), language.outline(path, new or b"")
    except RecursionError:
        raise UncheckableError("is nested too deeply to be checked") from None
    if after is None:
        raise UncheckableError("has a syntax error" if before else "has syntax that fixhunt can't read")
    return Revision(path, old, new, language=language, before=before or Outline(), after=after)


def frames_in(path: str, event: ErrorEvent) -> list[Frame]:
    """By the file's name alone, since the folders around it differ where it is deployed."""
    name = PurePosixPath(path).name
    return [frame for frame in frames_of(event) if file_name(frame) == name]


def failing_functions(revision: Revision, event: ErrorEvent) -> list[FunctionOutline]:
    """Those of the unedited file that the error came through."""
    frames = frames_in(revision.path, event)
    return [
        function
        for function in revision.before.functions
        if any(function_name(frame) == function.name or frame.line in function.lines for frame in frames)
    ]


def frames_of(event: ErrorEvent) -> list[Frame]:
    return [*event.frames, *filter(None, [event.caller])]


def file_name(frame: Frame) -> str:
    return re.split(r"[/\\]", frame.file)[-1]


def function_name(frame: Frame) -> str:
    """`total` for "block in Cart#total", "async Cart.total" and the like."""
    return re.split(r"[ .#]", frame.function.partition(" [as ")[0])[-1]


def of_any_language(pattern_of: Callable[[Guards], str]) -> str:
    """One pattern for all, since a file may start or name another language's."""
    return "|".join(map(pattern_of, all_guards()))


def text_of(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "surrogateescape")


def _is_fixture(path: str, content: bytes) -> bool:
    """Recorded input for a test, such as the body of a request, often has no suffix."""
    return is_test_file(path) and not PurePosixPath(path).suffix and not content.startswith(b"#!")


def _language_of(path: str, source: bytes) -> Guards | None:
    suffix = PurePosixPath(path).suffix.lower()
    shebang = source.partition(b"\n")[0] if not suffix and source.startswith(b"#!") else b""
    return next(
        (each for each in all_guards() if suffix in each.suffixes or each.interpreter in shebang), None
    )
