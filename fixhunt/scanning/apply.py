"""Writing a scan's safe patch into the user's checkout: every file or none, as it was only tested whole.

Files are written in place, as linters do, so that they keep their owner, ACL, attributes and hard links.
That can't be atomic, so a journal outside the checkout holds the old contents until all are written.
After a kill they are put back at once, and after a power cut by the next `apply`.
"""

import base64
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fixhunt.domain.fix import shared_start
from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.project import Project
from fixhunt.scanning.outcome import digest
from fixhunt.trial.patch import apply_patch


@dataclass(frozen=True, slots=True)
class _Rewrite:
    file: str
    old: bytes | None  # None stands for no file
    new: bytes | None


class PartlyWrittenError(FixhuntError):
    """A write failed, and so did putting back the files in `written`."""

    def __init__(self, cause: str, written: list[str]) -> None:
        super().__init__(cause, "Mend the cause and run `fixhunt apply` again, which first puts them back.")
        self.written = written


def write_safe_patch(directory: Path, result: ScanResult, home: Path) -> list[str]:
    """Write the patch, and give the files written. The journal goes into `home`, if that is writable."""
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.access(home, os.W_OK):
        return _write(directory, result, home)
    with tempfile.TemporaryDirectory(prefix="fixhunt-") as folder:
        return _write(directory, result, Path(folder))


def _write(directory: Path, result: ScanResult, home: Path) -> list[str]:
    journal = _journal_of(directory, home)
    try:
        rewrites = _planned(directory, result)
        for rewrite in (each for each in rewrites if each.old is not None):
            (directory / rewrite.file).open("r+b").close()  # most failures show before anything is written
        _save(journal, rewrites)
    except OSError as error:
        raise FixhuntError(f"Could not write the fixes, so no file was changed: {error}") from error
    try:
        with _undone_if_killed(directory, home):
            for rewrite in rewrites:
                _overwrite(directory / rewrite.file, rewrite.new)
    except OSError as error:
        _undo(directory, rewrites, f"Could not write the fixes: {error}.")
        journal.unlink()
        raise FixhuntError(f"Could not write the fixes, so every file was put back: {error}") from error
    journal.unlink()
    return [rewrite.file for rewrite in rewrites]


def undo_unfinished_write(directory: Path, home: Path) -> list[str]:
    """After an `apply` that was killed as it wrote, put its files back. Gives those that were."""
    journal = _journal_of(directory, home)
    if not journal.exists():
        return []
    entries = json.loads(journal.read_bytes())
    rewrites = [_Rewrite(file, _decoded(old), _decoded(new)) for file, old, new in entries]
    is_finished = all(_read(directory / rewrite.file) == rewrite.new for rewrite in rewrites)
    undone = [] if is_finished else _undo(directory, rewrites, "An earlier `apply` was stopped as it wrote.")
    journal.unlink()
    return undone


@contextmanager
def _undone_if_killed(directory: Path, home: Path) -> Iterator[None]:
    """A watcher in a session of its own undoes the writes, unless it gets a line before its input ends."""
    undo = [sys.executable, "-I", "-m", __name__, str(directory), str(home)]
    watch = ["/bin/sh", "-c", 'read -r _ || exec "$@"', "sh", *undo]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"\n")


def _planned(directory: Path, result: ScanResult) -> list[_Rewrite]:
    current = {file: _read(directory / file) for file in sorted(result.scanned_digests)}
    changed = [
        file
        for file, content in current.items()
        # A link where a new file is to be would lead the write elsewhere.
        if digest(content) != result.scanned_digests[file] or (directory / file).is_symlink()
    ]
    if changed:
        raise FixhuntError(
            f"{', '.join(changed)} changed during the scan, so nothing was written.", "Run it again."
        )
    fixed = apply_patch(result.safe_patch, current, current.get, Project.at(directory).subfolder)
    # Two names of one file were two files in the copy, and can't get different fixes.
    by_inode: dict[tuple[int, int], str] = {}
    for file in sorted({*result.sites_by_file, *fixed}):
        with suppress(FileNotFoundError):
            status = (directory / file).stat()
            twin = by_inode.setdefault((status.st_dev, status.st_ino), file)
            if fixed.get(twin) != fixed.get(file):
                raise FixhuntError(
                    f"{twin} and {file} are one file but get different fixes, so nothing was written.",
                    "Have the linter ignore one of the two names.",
                )
    return [_Rewrite(file, current[file], fixed[file]) for file in current]


def _undo(directory: Path, rewrites: list[_Rewrite], why: str) -> list[str]:
    """Puts back what was written, in whole or in part. A file that was edited since is left alone."""
    undone, stuck = [], []
    for rewrite in rewrites:
        content = _read(directory / rewrite.file)
        if content != rewrite.old and _is_ours(content, rewrite):
            try:
                _overwrite(directory / rewrite.file, rewrite.old)
                undone.append(rewrite.file)
            except OSError:
                stuck.append(rewrite.file)
    if stuck:
        raise PartlyWrittenError(f"{why} These files could not be put back: {', '.join(stuck)}.", stuck)
    return undone


def _is_ours(content: bytes | None, rewrite: _Rewrite) -> bool:
    """A write that is cut off leaves the start of one version over the rest of the other."""
    if content is None:
        return rewrite.new is None
    old, new = rewrite.old or b"", rewrite.new or b""
    for start, rest in [(new, old), (old, new)]:
        written = shared_start(content, start)
        if content == start or content[written:] == rest[written:]:
            return True
    return False


def _overwrite(path: Path, content: bytes | None) -> None:
    """Without emptying the file first, so that putting it back needs no free space."""
    if content is None:
        path.unlink()
        return
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())  # before the journal goes


def _journal_of(directory: Path, home: Path) -> Path:
    name = hashlib.sha256(bytes(directory.expanduser().resolve())).hexdigest()[:24]
    return home / "applying" / f"{name}.json"


def _save(journal: Path, rewrites: list[_Rewrite]) -> None:
    entries = [[each.file, _encoded(each.old), _encoded(each.new)] for each in rewrites]
    journal.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = journal.with_suffix(".draft")
    with draft.open("w") as file:
        json.dump(entries, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(journal)


def _encoded(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()


def _decoded(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


if __name__ == "__main__":
    undo_unfinished_write(Path(sys.argv[1]), Path(sys.argv[2]))
