"""Lays out the project's source for a model: numbered excerpts, search results and the list of files."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from fixhunt.domain.error import Frame
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.sources import Sources

EXCERPT_LINES = 200
EXCERPT_CHARACTERS = 11_000
MAX_MATCHES = 30
_LINE_CHARACTERS = 500
_CONTEXT = 2
_LISTED_FILES = 150
_LISTED_IN_A_FOLDER = 30
_FIXTURES = re.compile(
    r"(?i)(?:^|/)_*(?:fixtures?|test_?data|snapshots?|cassettes|golden|locales?|vendor|assets)_*/"
)


@dataclass(frozen=True, slots=True)
class Excerpt:
    heading: str
    text: str


class Reader:
    """Gives the excerpts of one conversation, and sends no line twice."""

    def __init__(self, sources: Sources, frames: Collection[Frame]) -> None:
        self._sources = sources
        self._marked = {(frame.file, frame.line) for frame in frames}
        self._sent: dict[str, set[int]] = defaultdict(set)

    def read(self, request: str) -> Excerpt:
        """A request is `path`, `path:first` or `path:first-last`."""
        path, *numbers = re.split(r":(\d{1,9})(?:-(\d{1,9}))?$", request.strip()[:1000])
        first = int(numbers[0]) if numbers else 1
        last = int(numbers[1]) if numbers and numbers[1] else 10**9
        return self.excerpt(path.removeprefix("./"), range(first, last + 1))

    def excerpt(self, path: str, *wanted: range) -> Excerpt:
        text = self._sources.text(path)
        if text is None:
            return Excerpt(path, "(There is no such text file among those that you may read.)")
        lines, sent = text.removesuffix("\n").split("\n"), self._sent[path]
        heading = f"{path}, which has {len(lines)} lines"
        numbers = [number for number in range(1, len(lines) + 1) if any(number in each for each in wanted)]
        shown: list[str] = []
        previous = size = 0
        for number in islice((each for each in numbers if each not in sent), EXCERPT_LINES):
            if shown and number != previous + 1:
                shown.append("…")
            mark = ">" if (path, number) in self._marked else " "
            shown.append(f"{mark}{number:4}| {_cut(lines[number - 1])}")
            sent.add(number)
            previous, size = number, size + len(shown[-1]) + 1
            if size > EXCERPT_CHARACTERS:
                break
        nothing = "(You have these lines already.)" if numbers else "(It has no such lines.)"
        return Excerpt(heading, "\n".join(shown) or nothing)

    def grep(self, words: str, near: str) -> Excerpt:
        """Matches in the code that is nearest to the file `near` come first, and those in fixtures last."""
        files = sorted(
            self._sources.nearest(near), key=lambda file: (_is_fixture(file, near), is_test_file(file))
        )
        matches = list(islice(self._matches(words.lower(), files), MAX_MATCHES + 1))
        shown: dict[tuple[str, int], str] = {}
        for file, lines, index in matches[:MAX_MATCHES]:
            for each in range(max(index - _CONTEXT, 0), min(index + _CONTEXT + 1, len(lines))):
                sign = ":" if words.lower() in lines[each].lower() else "-"
                shown[file, each] = f"{file}:{each + 1}{sign} {_cut(lines[each], 200)}"
        text = "".join(
            ("" if (file, at - 1) in shown else "--\n") + f"{line}\n" for (file, at), line in shown.items()
        )
        more = "(There are more.)" if matches[MAX_MATCHES:] else ""
        return Excerpt(f"Lines with {words}", text.removeprefix("--\n") + more or "(There are none.)")

    def _matches(self, words: str, files: Sequence[str]) -> Iterator[tuple[str, list[str], int]]:
        for file in files:
            # Masking is slow, so a file that can't match is passed over first.
            raw = (self._sources.read(file) or b"").decode(errors="replace")
            text = (self._sources.text(file) or "") if words in raw.lower() or "secret" in words else ""
            lines = text.removesuffix("\n").split("\n") if words in text.lower() else []
            yield from ((file, lines, index) for index, line in enumerate(lines) if words in line.lower())


def file_list(sources: Sources, near: str) -> str:
    """The files that are nearest to this one. Fixtures and the rest are only counted, by folder."""
    listed: list[str] = []
    in_folder: Counter[PurePosixPath] = Counter()
    counted: Counter[str] = Counter()
    for file in sources.nearest(near):
        folder = PurePosixPath(file).parent
        has_room = len(listed) < _LISTED_FILES and in_folder[folder] < _LISTED_IN_A_FOLDER
        if has_room and not _is_fixture(file, near):
            listed.append(file)
            in_folder[folder] += 1
        else:
            counted["/".join(folder.parts[:2]) or "."] += 1
    rest = [f"{folder}/ has {count} not listed" for folder, count in counted.most_common(20)]
    return "\n".join([*sorted(listed), *sorted(rest)])


def _is_fixture(file: str, near: str) -> bool:
    is_data = is_test_file(file) and not re.search(r"\.(?:py|rb|[cm]?[jt]sx?)$", file)
    return file != near and (is_data or bool(_FIXTURES.search(file)))


def _cut(line: str, limit: int = _LINE_CHARACTERS) -> str:
    return line if len(line) <= limit else f"{line[:limit]}…"
