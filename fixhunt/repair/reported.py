"""Whether an exception that a test ran into is the one that was reported."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.languages.outcomes import Raised
from fixhunt.languages.registry import all_tracebacks
from fixhunt.languages.test_files import is_test_file
from fixhunt.languages.tracebacks import SourceFolder
from fixhunt.repair.events.identities import PLACEHOLDER
from fixhunt.repair.events.origin import CodeOrigin, origin_of, package_key
from fixhunt.repair.events.recursion import cycle_of, is_same_cycle

Parts = tuple[str, ...]

# What a project's folder is called where it is deployed.
_DEPLOYED_AS = re.compile(r"app|src|code|srv|task|current|workspace|project|www|v?\d[\w.-]*|[0-9a-f]{7,40}")
_LANGUAGES = all_tracebacks().values()
_MANIFESTS = [name for language in _LANGUAGES for name in language.manifests]
_NOT_DEPLOYED = {"test", "tests", "spec", "fixtures", "examples", "docs", "vendor", "node_modules"}


def published_names(text_of_file: Callable[[str], str | None]) -> list[str]:
    """What the checkout's manifests say that its packages are published as."""
    return [language.published_name(text_of_file) for language in _LANGUAGES]


def locate(event: ErrorEvent, files: Collection[str], names: Collection[str] = ()) -> list[Frame]:
    """The frames in the checkout, innermost first. `names` are what its packages are published as."""
    checkout = _Checkout(files, [event.package, event.lex, *names])
    found: dict[tuple[str, int | None], Frame] = {}
    for frame in filter(None, [*event.frames, event.caller]):
        if located := checkout.find(frame):
            found.setdefault((located.file, located.line), located)
    return list(found.values())


class _Checkout:
    def __init__(self, files: Collection[str], names: Collection[str]) -> None:
        self._files = {_parts(file): file for file in files}
        self._names = {package_key(name) for name in names if name}
        self._by_name: dict[str, list[Parts]] = defaultdict(list)
        for parts in filter(None, self._files):
            self._by_name[parts[-1]].append(parts)

    def find(self, frame: Frame) -> Frame | None:
        origin = origin_of(frame.file)
        if origin.kind == "runtime" or (origin.kind == "application" and frame.in_app is False):
            return None
        as_deployed = self._best(origin, origin.path)
        if not as_deployed or not {"dist", "build"}.isdisjoint(as_deployed):
            sources = [source for language in _LANGUAGES for source in language.built_from(origin.path)]
            for source in sources:
                if file := self._best(origin, source):
                    return replace(frame, file=self._files[file], line=None)  # the line is the built file's
        return replace(frame, file=self._files[as_deployed]) if as_deployed else None

    def _best(self, origin: CodeOrigin, path: str) -> Parts | None:
        """The file that shares the longest ending with the path. Two that fit equally well are no answer."""
        parts = _parts(path)
        if not parts:
            return None
        ranked = []
        for file in self._files if PLACEHOLDER.search(parts[-1]) else self._by_name.get(parts[-1], ()):
            shared = _shared_ending(parts, file)
            root, deployed_in = file[: len(file) - shared], parts[: len(parts) - shared]
            if not shared or (root and _NOT_DEPLOYED.intersection(root) and deployed_in):
                continue
            if origin.package:
                fits = not deployed_in and self._is_home_of(origin, root)
            else:
                fits = not root or shared > 1 or self._may_be_deployed_as(root, deployed_in)
            if fits:
                named = self._names.union(map(package_key, deployed_in)).intersection(map(package_key, root))
                ranked.append(((shared, not root, len(named), _NOT_DEPLOYED.isdisjoint(root)), file))
        ranked.sort(reverse=True)
        return ranked[0][1] if ranked and (len(ranked) == 1 or ranked[0][0] > ranked[1][0]) else None

    def _may_be_deployed_as(self, root: Parts, folder: Parts) -> bool:
        """Whether a file's name is enough, when its folders differ."""
        if not folder or root == ("src",) or self._has_manifest(root):
            return True
        return bool(_DEPLOYED_AS.fullmatch(folder[-1])) or package_key(folder[-1]) in self._names

    def _is_home_of(self, origin: CodeOrigin, root: Parts) -> bool:
        """Whether the installed package was built from this folder, and is no stranger with a like file."""
        name = package_key(origin.package)
        if not origin.language or not _NOT_DEPLOYED.isdisjoint(root):
            return False
        folder = SourceFolder(
            parts=root,
            has_file=lambda file: (*root, file) in self._files,
            has_manifest=self._has_manifest(root),
            is_called_like_package=bool(root) and package_key(root[-1]) == name,
            is_package_published=name in self._names,
        )
        return origin.language.holds_package(folder, origin.package)

    def _has_manifest(self, folder: Parts) -> bool:
        return any((*folder, name) in self._files for name in _MANIFESTS)


def _parts(path: str) -> Parts:
    # macOS spells an accent as two characters.
    parts = posixpath.normpath(unicodedata.normalize("NFC", path)).split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _shared_ending(deployed: Parts, file: Parts) -> int:
    pairs = list(zip(reversed(deployed), reversed(file), strict=False))
    return next((index for index, pair in enumerate(pairs) if not _is_same(*pair)), len(pairs))


def _is_same(deployed: str, name: str) -> bool:
    """Scrubbing may have taken a word out of the path, if a user is called like a folder."""
    before, *after = PLACEHOLDER.split(deployed)
    return name.startswith(before) and name.endswith(after[-1]) if after else deployed == name


_QUOTED = re.compile(r"""(["'`])[^\n]*?["'`]""")


@dataclass(frozen=True)
class Reported:
    event: ErrorEvent
    files: Collection[str]
    names: Collection[str] = ()  # what the checkout's packages are published as

    @cached_property
    def frames(self) -> list[Frame]:
        """In the checkout, innermost first. Of an endless recursion, those of its cycle come first."""
        frames = (*cycle_of(self.event), *self.event.frames)
        return locate(replace(self.event, frames=frames), self.files, self.names)

    @property
    def place(self) -> Frame | None:
        return next((frame for frame in self.frames if not is_test_file(frame.file)), None)

    def difference(self, raised: Raised, test_files: Collection[str]) -> str | None:
        """None if it is the same error; else a sentence that says how it differs."""
        event, place = self.event, self.place
        if event.exception_class and not any(_same_class(event.exception_class, n) for n in raised.names):
            return "The test fails, but not with the reported exception."
        if cycle := self._own_cycle(event, self.names):
            met = ErrorEvent("", event.exception_class, raised.message, raised.frames)
            if is_same_cycle(cycle, self._own_cycle(met)):
                return None
            return "The test's recursion goes through other functions than the reported one."
        frames = locate(ErrorEvent("", frames=raised.frames), {*self.files, *test_files})
        if not frames or frames[0].file in test_files or self._is_test_code(frames[0]):
            return "The exception is raised by the test itself, not by the project's code."
        is_mock = any(language.mocking.search(raised.frames[0].file) for language in _LANGUAGES)
        if is_mock and not self._came_from_a_library():
            return "The exception is raised by a mock, not by the project's code."
        alike = _alike(event.message, raised.message)
        if place is None:
            return None if alike else "The exception's message is not like the reported one."
        # With no backtrace, the place may be where the error was caught and logged.
        if any(_same_place(place, frame, alike) for frame in (frames[:1] if event.frames else frames)):
            return None
        return "The exception is raised at another place than the reported one."

    def _own_cycle(self, event: ErrorEvent, names: Collection[str] = ()) -> list[Frame]:
        """The checkout's frames in the recursion that overflowed the stack, if one did."""
        return locate(replace(event, frames=cycle_of(event), caller=None), self.files, names)

    def _is_test_code(self, frame: Frame) -> bool:
        return is_test_file(frame.file) and frame.file not in {each.file for each in self.frames[:1]}

    def _came_from_a_library(self) -> bool:
        innermost = self.event.frames[:1]
        return bool(innermost) and not locate(ErrorEvent("", frames=innermost), self.files, self.names)


def _same_class(one: str, other: str) -> bool:
    """Reporters differ in how much of the namespace they give."""
    names = (reversed(re.split(r"\.|::", name.strip(":"))) for name in (one, other))
    return all(
        mine == theirs for mine, theirs in zip(*names, strict=False) if "__main__" not in (mine, theirs)
    )


def _same_place(reported: Frame, frame: Frame, alike: bool) -> bool:
    """Lines move between a release and the checkout, so the function and the message may stand in."""
    if reported.file != frame.file:
        return False
    names = {_bare(reported.function), _bare(frame.function)}
    same_function = len(names) == 1 or "" in names
    return (reported.line == frame.line and (same_function or alike)) or (same_function and alike)


def _bare(function: str) -> str:
    """`total`, from `block in Cart#total` or `Cart.total [as sum]`. Empty for one without a name."""
    name = re.split(r"[ .#]", function.partition(" [as ")[0])[-1]
    return "" if name.endswith(">") or name == "?" else name


def _alike(one: str, other: str) -> bool:
    """Apart from the values in them, and from a runtime's changes of wording."""
    fewer, more = sorted((_words(one), _words(other)), key=len)
    return 3 * len(fewer & more) >= 2 * len(fewer)


def _words(message: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", _QUOTED.sub("", message[:1000].partition("\n")[0]).lower()))
