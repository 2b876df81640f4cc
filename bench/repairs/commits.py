"""How often the checks on a model's edits refuse what people really committed as a bug fix."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import click

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.domain.fix import Changes
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.guards import objection_to_fix, objection_to_test

MAX_SOURCE_FILES = 3
_FIX = re.compile(r"(?i)\b(fix(e[sd])?|bug)\b")
_SOURCE_SUFFIXES = (".py", ".rb", ".js")


@dataclass(frozen=True)
class Commit:
    """A bug fix that changes both the source and its tests."""

    clone: Path
    sha: str
    sources: list[str]
    tests: list[str]
    only_adds_to_tests: bool

    def objection_to_test(self) -> str | None:
        return objection_to_test(self._after(self.tests), self._before, self._event())

    def objection_to_fix(self) -> str | None:
        tests = self._after(self.tests)

        def read(path: str) -> bytes | None:
            return tests[path] if path in tests else self._before(path)

        test = next((path for path in self.tests if path.endswith(_SOURCE_SUFFIXES)), self.tests[0])
        return objection_to_fix(self._after(self.sources), read, self._event(), test, self._before(test))

    def _event(self) -> ErrorEvent:
        """The changed lines stand in for a traceback."""
        frames = []
        for path in self.sources:
            patch = _git(self.clone, "diff", "-U0", f"{self.sha}^", self.sha, "--", path) or b""
            frames += [Frame(path, int(line)) for line in re.findall(rb"(?m)^@@ -(\d+)", patch)]
        return ErrorEvent("", "ReportedError", frames=tuple(frames))

    def _before(self, path: str) -> bytes | None:
        return _git(self.clone, "show", f"{self.sha}^:{path}")

    def _after(self, paths: list[str]) -> Changes:
        return {path: _git(self.clone, "show", f"{self.sha}:{path}") for path in paths}


def bug_fixes(clone: Path, revision: str) -> Iterator[Commit]:
    """Chosen by their subject and their files alone, the newest first."""
    log = _git(clone, "log", "--no-merges", "--no-renames", "--numstat", "--format=%x00%H %s", revision, "--")
    if log is None:
        raise click.ClickException(f"{clone} is not a git repository with the revision {revision}.")
    for entry in log.decode(errors="replace").split("\0")[1:]:
        heading, *rows = filter(None, entry.split("\n"))
        sha, _, subject = heading.partition(" ")
        removed = {path: count for _, count, path in (row.split("\t") for row in rows)}
        tests = [path for path in removed if is_test_file(path)]
        sources = [path for path in removed if path.endswith(_SOURCE_SUFFIXES) and path not in tests]
        if _FIX.search(subject) and tests and 1 <= len(sources) <= MAX_SOURCE_FILES:
            yield Commit(clone, sha, sources, tests, all(removed[path] == "0" for path in tests))


def _git(clone: Path, *arguments: str) -> bytes | None:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True)
    return None if done.returncode else done.stdout


@click.command()
@click.argument("clones", metavar="CLONE[@REVISION]...", nargs=-1, required=True)
@click.option("--count", default=30, type=click.IntRange(1), help="How many commits to take from each.")
@click.option("--skip", default=0, type=click.IntRange(0), help="How many newer ones to pass over.")
def main(clones: tuple[str, ...], count: int, skip: int) -> None:
    """Run the checks on the bug fixes in some git repositories, and list what they refuse."""
    commits: list[Commit] = []
    for clone in clones:
        folder, _, revision = clone.partition("@")
        commits += islice(bug_fixes(Path(folder), revision or "HEAD"), skip, skip + count)
    additions = [commit for commit in commits if commit.only_adds_to_tests]
    for what, objections in (
        ("fixes", [(commit.sha, commit.objection_to_fix()) for commit in commits]),
        ("additions to tests", [(commit.sha, commit.objection_to_test()) for commit in additions]),
    ):
        refused = [f"  {sha[:10]} {objection}" for sha, objection in objections if objection]
        click.echo("\n".join([f"{len(refused)} of {len(objections)} {what} are refused.", *refused]))


if __name__ == "__main__":
    main()
