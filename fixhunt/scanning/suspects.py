"""Where a search for one difference starts: with which fixes, and with which tests."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation
from fixhunt.languages.language import Reach, Read
from fixhunt.scanning.reach import reached_by, runs_outside_tests
from fixhunt.trial.reference import Differences

MAX_SELECTED_TESTS = 100
_MAX_NAMED_FILES = 3
_MAX_LINES_TO_MATCH = 5_000  # matching two versions of a file is quadratic at worst
_OUTPUT_READ = 1 << 20

# As in `src/a.ts:12:5`, `File "a.py", line 12` and `a.ts(12,5)`.
_PLACE = re.compile(r"(?<![\w./@-])([\w./@-]{1,300}\.\w{1,6})(?::|\", line |\()(\d{1,7})")

_Place = tuple[str, int]


def likeliest_first(
    fixes: Sequence[Fix], tests: Differences, reach: Reach, *, named: Sequence[Fix], in_bank: Collection[Fix]
) -> list[Fix]:
    """Order fixes for a search. An error points at those `named`; the bank has the rules of `in_bank`."""
    named_rank = {fix: rank for rank, fix in enumerate(named)}
    in_bank = set(in_bank)

    def reach_rank(fix: Fix) -> int:
        """What the changed tests run, then what may run on import, and last what they can't have met."""
        if reached_by(reach, fix, tests):
            return 0
        return 1 if not reach.tests.get(fix) or runs_outside_tests(reach, fix) else 2

    return sorted(
        fixes, key=lambda fix: (reach_rank(fix), named_rank.get(fix, len(named)), fix not in in_bank)
    )


def tests_to_search_with(changed: Differences) -> Differences | None:
    """The tests that a search runs. When very many changed, as when files fail to load, one file will do."""
    if len(changed) <= MAX_SELECTED_TESTS:
        return changed or None
    by_file: dict[str, list[str]] = {}
    for test in sorted(changed):
        by_file.setdefault(test.partition("::")[0] if "::" in test else "", []).append(test)
    return frozenset(min(by_file.values(), key=len)[:MAX_SELECTED_TESTS])


def named_by_errors(
    fixes: Sequence[Fix], changes: Changes, after: Observation, before: Observation, read: Read
) -> list[Fix]:
    """The fixes at the lines that new errors name, or else the rest of those files' fixes, nearest first."""
    mentioned_anyway = set(_places(before, changes))
    lines: dict[str, list[int]] = {}
    for file, line in _places(after, changes):
        if (file, line) not in mentioned_anyway and (file in lines or len(lines) < _MAX_NAMED_FILES):
            lines.setdefault(file, []).append(line)
    distances = distances_to(lines, fixes, changes, read)
    return [fix for fix in distances if distances[fix] == 0] or list(distances)


def distances_to(
    lines: Mapping[str, Sequence[int]], fixes: Sequence[Fix], changes: Changes, read: Read
) -> dict[Fix, int]:
    """How far each fix in those files is from the nearest of these lines of the fixed file, nearest first."""
    spans = {
        file: _unfixed_spans(read(file) or b"", changes.get(file) or read(file) or b"", lines[file])
        for file in lines
    }

    def distance(fix: Fix) -> int:
        site = fix.sites[0]
        return min(max(first - site.end_line, site.line - last, 0) for first, last in spans[fix.file])

    distances = {fix: distance(fix) for fix in fixes if fix.file in spans}
    return {fix: distances[fix] for fix in sorted(distances, key=distances.__getitem__)}


def _places(run: Observation, files: Collection[str]) -> list[_Place]:
    by_name: dict[str, list[str]] = {}
    for file in sorted(files, key=len, reverse=True):
        by_name.setdefault(PurePosixPath(file).name, []).append(file)
    places = []
    for path, line in dict.fromkeys(_PLACE.findall(run.stderr[:_OUTPUT_READ] + run.stdout[:_OUTPUT_READ])):
        alike = by_name.get(PurePosixPath(path).name, ())
        # A path may be given from the repository's root, or from a workspace's own folder.
        matches = (file for file in alike if f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}"))
        if file := next(matches, ""):
            places.append((file, int(line)))
    return places


def _unfixed_spans(unfixed: bytes, fixed: bytes, lines: Sequence[int]) -> list[tuple[int, int]]:
    """For each line of the fixed file, the first and last line that it came from."""
    # By their words alone, since fixes of layout may have touched every line.
    old, new = ([re.sub(rb"\W", b"", line) for line in text.splitlines()] for text in (unfixed, fixed))
    if len(old) > _MAX_LINES_TO_MATCH:
        return [(line, line) for line in lines]
    blocks = SequenceMatcher(None, old, new).get_opcodes()
    spans = []
    for line in lines:
        span = line, line
        for kind, old_start, old_end, new_start, new_end in blocks:
            if new_start < line <= new_end:
                same = old_start + line - new_start
                span = (same, same) if kind == "equal" else (old_start + 1, max(old_end, old_start + 1))
        spans.append(span)
    return spans
