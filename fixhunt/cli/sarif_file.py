"""Writes the file of `--sarif`, with each site where code scanning will look for it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from fixhunt.domain.finding import Site
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git
from fixhunt.project import Project
from fixhunt.report.sarif import sarif_log

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)

# A hunk's lines at the base commit, and in the checkout.
_Hunk = tuple[range, range]


def write_sarif(file: Path, result: ScanResult, directory: Path) -> None:
    @cache
    def subfolder() -> Path:
        return Project.at(directory).subfolder

    @cache
    def hunks(path: str) -> list[_Hunk]:
        return _hunks(directory, result.base, path) if result.base else []

    def locate(site: Site) -> Site:
        first, last = (_in_checkout(line, hunks(site.file)) for line in (site.line, site.end_line))
        return replace(site, file=(subfolder() / site.file).as_posix(), line=first[0], end_line=last[-1])

    try:
        file.write_text(json.dumps(sarif_log(result, locate), indent=2) + "\n")
    except OSError as error:
        raise FixhuntError(f"The SARIF log was not written to {file}: {error.strerror}.") from error


@contextmanager
def failure_logged(file: Path | None, directory: Path) -> Iterator[None]:
    """Write a failure as the SARIF log, so that an earlier scan's log is not left to be uploaded."""
    try:
        yield
    except BaseException as error:
        problem = Problem(f"The scan was stopped by {type(error).__name__}.")
        if isinstance(error, FixhuntError):
            problem = Problem.of(error)
        if file:
            with suppress(FixhuntError):
                write_sarif(file, ScanResult(problem=problem), directory)
        raise


def _hunks(directory: Path, base: str, path: str) -> list[_Hunk]:
    # Plumbing, because `git diff` obeys the user's settings and may write the index.
    diff = run_users_git(
        directory, "--literal-pathspecs", "diff-index", "--unified=0", "--text", base, "--", path
    )
    return [(_lines(*found[:2]), _lines(*found[2:])) for found in _HUNK.findall(diff)]


def _lines(start: bytes, count: bytes) -> range:
    """git numbers an empty side by the line before it."""
    first, length = int(start), int(count or 1)
    return range(first, first + length) if length else range(first + 1, first + 1)


def _in_checkout(line: int, hunks: list[_Hunk]) -> range:
    """The lines that stand for a line of the base commit; never none."""
    shift = 0
    for old, new in hunks:
        # Lines that were only added are a site at the line before them.
        if line in old or (not old and line == max(old.start - 1, 1)):
            return new or range(new.start - 1, new.start)
        if old.stop <= line:
            shift = new.stop - old.stop
    return range(line + shift, line + shift + 1)
