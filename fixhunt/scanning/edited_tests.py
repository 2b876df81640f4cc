"""The tests that hunks edit. A refactoring may rename, move or remove them, and that is no finding."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from fixhunt.domain.fix import Fix
from fixhunt.languages.language import Read
from fixhunt.languages.test_files import is_test_file

REMOVES_TESTS = "it renames or removes a test"


class EditedTests:
    def __init__(self, hunks: Sequence[Fix], read: Read) -> None:
        own = [hunk for hunk in hunks if is_test_file(hunk.file)]
        sources = {file: read(file) or b"" for file in {hunk.file for hunk in own}}
        self._removed = {hunk: sources[hunk.file][hunk.start : hunk.end] for hunk in own}
        self._text = b"\n".join(sources.values())
        self._stems = {PurePosixPath(file).name.partition(".")[0] for file in sources}

    def __contains__(self, test: str) -> bool:
        """Whether its id names a file with hunks, or such a file has its name."""
        is_in_text = any(name.encode(errors="replace") in self._text for name in _names_in(test))
        return is_in_text or not self._stems.isdisjoint(re.findall(r"[\w-]+", test))

    def removing(self, tests: Collection[str]) -> tuple[Fix, ...]:
        """The hunks that take out the name of one of these tests, or of a group that has it."""
        names = {name.encode(errors="replace") for test in tests for name in _names_in(test)}
        return tuple(hunk for hunk, text in self._removed.items() if any(name in text for name in names))


def _names_in(test: str) -> list[str]:
    """Without the file and the parameters. A short one could stand anywhere."""
    parts = re.split(r"::| > |(?<=\w)\.(?=\w)", re.sub(r"\[.*\]$| #\d+$", "", test))
    return [part for part in parts[-2:] if len(part) > 3]
