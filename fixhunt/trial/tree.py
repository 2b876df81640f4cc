"""Listing and copying folders that untrusted code may have written. No link is ever followed."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

# What belongs at each relative path, parents first: the file or link to copy, or None for a folder.
Listing = dict[str, Path | None]

_SHARED_MEMORY = Path("/dev/shm")


def walk(top: Path, enter: Callable[[str], bool] = lambda _: True) -> Iterator[tuple[str, os.stat_result]]:
    """Files, links and folders, parents first. `enter` is asked after a folder has been yielded."""
    folders = [""]
    while folders:
        prefix = folders.pop()
        try:
            with os.scandir(top / prefix) as entries:
                found = [(prefix + entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
        except (PermissionError, FileNotFoundError, NotADirectoryError):
            continue
        for path, status in found:
            yield path, status
            if stat.S_ISDIR(status.st_mode) and enter(path):
                folders.append(f"{path}/")


def listing(top: Path, enter: Callable[[str], bool] = lambda _: True) -> Listing:
    """What a folder holds, less sockets, pipes and devices."""
    return {
        path: None if stat.S_ISDIR(status.st_mode) else top / path
        for path, status in walk(top, enter)
        if stat.S_IFMT(status.st_mode) in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK)
    }


def copy_entry(source: Path | None, target: Path) -> None:
    if source is None:
        target.mkdir()
    elif source.is_symlink():
        target.symlink_to(source.readlink())
    else:
        status = source.lstat()
        shutil.copyfile(source, target)
        target.chmod(status.st_mode & 0o777)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def memory_folder() -> Path | None:
    """A place for thousands of small, short-lived files, which a disk makes slow. None for the usual one."""
    with suppress(OSError, AttributeError):
        status = os.statvfs(_SHARED_MEMORY)
        roomy = status.f_bavail * status.f_frsize > 1 << 30 and not status.f_flag & os.ST_NOEXEC
        if roomy and "TMPDIR" not in os.environ and os.access(_SHARED_MEMORY, os.W_OK):
            return _SHARED_MEMORY
    return None
