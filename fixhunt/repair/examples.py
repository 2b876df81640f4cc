"""Finds the tests that run the failing code, for a model to write its own like them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePosixPath

from fixhunt.domain.error import Frame
from fixhunt.domain.finding import Site
from fixhunt.domain.fix import Edit, Fix
from fixhunt.languages.guards import last_name
from fixhunt.languages.language import Language
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import Suite

MAX_EXAMPLES = 3
_FRAMES = 3
_LINES_ABOVE = 20  # of a frame's line, that are marked too
_HEAD_LINES = 15  # of a test file, for its imports
_TEST_LINES = 30
_TRIED_TESTS = 50
_TITLE = re.compile(r"""\bdef (\w+)|\b(?:it|test|specify|scenario)\b[\w.]*[ (]+(["'`])(.+?)\2""")


@dataclass(frozen=True, slots=True)
class ExampleTest:
    file: str
    lines: tuple[range, ...]
    runs_the_code: bool


def find_examples(
    frames: Sequence[Frame], sources: Sources, suite: Suite, language: Language
) -> list[ExampleTest]:
    """Tests that run most of the lines which lead to the error. If none does, one that is near by name."""
    frames = [frame for frame in frames if not is_test_file(frame.file)][:_FRAMES]
    examples: dict[ExampleTest, None] = {}
    for test in _tests_that_run(frames, sources, suite, language)[:_TRIED_TESTS]:
        example = _locate(test, sources)
        if example:
            examples[example] = None
        if len(examples) == MAX_EXAMPLES:
            break
    if examples:
        return list(examples)
    neighbour = sources.neighbouring_test(frames[0].file if frames else "")
    return [ExampleTest(neighbour, (range(1, 2 * _TEST_LINES),), runs_the_code=False)] if neighbour else []


def _tests_that_run(frames: Sequence[Frame], sources: Sources, suite: Suite, language: Language) -> list[str]:
    """Best first. Each line stands as a fix, since a probe tells which tests run a fix."""
    # One line of an inner frame outweighs all of an outer one.
    weights = {
        line: (_LINES_ABOVE + 2) ** -depth
        for depth, frame in enumerate(frames)
        for line in _lines_leading_to(frame, sources)
    }
    probe = language.probe(sources.workspace.files, sources.read, list(weights)) if weights else None
    if not probe or not suite.passing:
        return []
    reach = probe.read(suite.trials.probe(probe.changes, probe.env).result().reports)
    scores: dict[str, float] = defaultdict(float)
    for line, tests in reach.tests.items():
        for test in tests & suite.passing:
            scores[test] += weights[line]
    return sorted(scores, key=lambda test: (-scores[test], test))


def _lines_leading_to(frame: Frame, sources: Sources) -> Iterator[Fix]:
    """The frame's line, and those above it in its function."""
    lines = (sources.read(frame.file) or b"").split(b"\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    name = re.escape(last_name(frame.function).encode(errors="replace"))
    heading = re.compile(rb"\b(?:def|function)\b.*\b%b\b|^\s*(?:\w+ )*%b\b.*(?:\{|=>)\s*$" % (name, name))
    last = min(frame.line or 0, len(lines))
    for number in range(last, max(last - _LINES_ABOVE - 1, 0), -1):
        line = lines[number - 1]
        if number < last and heading.search(line):
            return
        word = re.match(rb"\s*([\w@]+)", line)
        if word:
            start, end = (starts[number - 1] + offset for offset in word.span(1))
            site = Site(frame.file, number, 1, number, "", "")
            yield Fix((site,), (Edit(start, end, b"?"),), start, end)


def _locate(test: str, sources: Sources) -> ExampleTest | None:
    """A test's id has its file or its class, and then its name or title."""
    words = set(re.findall(r"\w+", test))
    files = sorted(file for file in sources.files if is_test_file(file))
    named = [file for file in files if file in test] or [f for f in files if PurePosixPath(f).stem in words]
    found = []
    for file in named or files:
        lines = (sources.read(file) or b"").decode(errors="replace").split("\n")
        for index, title in enumerate(map(_TITLE.search, lines)):
            if title and (title[1] in words or (title[3] and title[3] in test)):
                found.append((len(title[1] or title[3]), file, index, lines))
    head = range(1, _HEAD_LINES + 1)
    if not found:  # as with tests that are made from data
        return ExampleTest(named[0], (range(1, 2 * _TEST_LINES),), runs_the_code=True) if named else None
    _, file, index, lines = max(found, key=lambda each: each[0])
    return ExampleTest(file, (head, _block(lines, index)), runs_the_code=True)


def _block(lines: Sequence[str], index: int) -> range:
    """The numbers of the lines of the test that starts at this index, with its decorators."""

    def depth(line: str) -> int:
        return len(line) - len(line.lstrip())

    first = index
    while first > 0 and index - first < _TEST_LINES // 3 and lines[first - 1].strip():
        first -= 1
    following = range(index + 1, min(index + _TEST_LINES, len(lines)))
    ends = (at for at in following if lines[at].strip() and depth(lines[at]) <= depth(lines[index]))
    last = next(ends, following.stop)
    is_closing = last < len(lines) and re.match(r"\s*(?:end\b|[})])", lines[last])
    return range(first + 1, last + (2 if is_closing else 1))
