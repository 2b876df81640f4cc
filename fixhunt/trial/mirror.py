"""A folder that is put back to a listing between runs, at the cost of what the last run changed."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.errors import FixhuntError
from fixhunt.sandbox.removal import remove
from fixhunt.trial.tree import Listing, copy_entry, walk


def _fingerprint(status: os.stat_result) -> tuple[int, ...]:
    # A program can set a file's mtime back, but not its ctime.
    details = () if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    return status.st_ino, status.st_mode, *details


class Mirror:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._placed: dict[str, tuple[Path | bytes | None, tuple[int, ...]]] = {}

    def restore(self, listing: Listing, changes: Changes) -> None:
        """Make the folder hold the listing with the changes, and nothing else."""
        wanted: dict[str, Path | bytes | None] = dict(listing)
        for path, content in changes.items():
            if content is None:
                wanted.pop(path, None)
                continue
            if path not in wanted:
                for parent in reversed(Path(path).parents[:-1]):
                    if wanted.setdefault(str(parent), None) is not None:
                        raise FixhuntError(f"Cannot write {path}: {parent} is not a folder.")
            wanted[path] = content
        self.top.mkdir(parents=True, exist_ok=True)
        placed = {}
        for path, status in walk(self.top):
            if path in wanted and self._placed.get(path) == (wanted[path], _fingerprint(status)):
                placed[path] = self._placed[path]
            else:
                remove(self.top / path)
        self._placed = placed
        for path, source in wanted.items():
            if path not in placed:
                self._place(path, source, listing.get(path))

    def stamp(self, paths: Iterable[str], modes: Mapping[str, int]) -> None:
        """Make these files look just edited, and give those in `modes` theirs."""
        now = time.time_ns()
        for path in paths:
            target = self.top / path
            if path in self._placed and stat.S_ISREG(self._placed[path][1][1]):
                os.utime(target, ns=(now, now))
                if path in modes:
                    target.chmod(modes[path])
                    del self._placed[path]  # the next run may want its old mode
                else:
                    self._placed[path] = self._placed[path][0], _fingerprint(target.lstat())

    def written(self) -> Iterator[str]:
        """The files, links and folders that are new or changed since `restore`."""
        for path, status in walk(self.top):
            if path not in self._placed or self._placed[path][1] != _fingerprint(status):
                yield path

    def _place(self, path: str, source: Path | bytes | None, original: Path | None) -> None:
        target = self.top / path
        if isinstance(source, bytes):
            target.write_bytes(source)
            if original:
                target.chmod(original.lstat().st_mode & 0o777)
        else:
            with suppress(PermissionError):
                copy_entry(source, target)
        with suppress(FileNotFoundError):
            self._placed[path] = source, _fingerprint(target.lstat())
