"""Where a linter runs, and how its files are put back after it rewrote them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Completed, Mount

FILES_PER_CALL = 2000  # keeps the command line within what the kernel takes

_ARCHIVE = '"${TMPDIR:-/tmp}/fixhunt-unfixed.tar"'


class Place(Protocol):
    """A disposable copy of the project."""

    @property
    def cwd(self) -> Path:
        """The scanned folder, as a program inside sees it."""

    def read(self, path: str) -> bytes | None:
        """The file as it was handed to the copy, whatever has run there since."""

    def read_back(self, path: str) -> bytes | None:
        """The file as the programs that ran there left it."""

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        env: Mapping[str, str] = ...,
        mounts: Sequence[Mount] = ...,
        output_limit: int = ...,
    ) -> Completed: ...


def batches(files: Sequence[str]) -> Iterator[Sequence[str]]:
    return (files[first : first + FILES_PER_CALL] for first in range(0, len(files), FILES_PER_CALL))


def as_arguments(files: Sequence[str]) -> list[str]:
    """File names for a command line, written so that none can be taken for a flag."""
    return [f"./{file}" for file in files]


def relative(name: str, place: Place, directory: str = "") -> str:
    return os.path.relpath(os.path.join(place.cwd, directory, name), place.cwd)


def keep_unfixed(place: Place, files: Sequence[str]) -> None:
    """Save the files, and make them writable: a linter may pass over a read-only file in silence."""
    _run(place, f'chmod u+w "$@" && tar -cf {_ARCHIVE} "$@"', files)


def restore_unfixed(place: Place, files: Sequence[str]) -> None:
    """Put back some of the files that `keep_unfixed` last saved."""
    if files:
        _run(place, f'tar --no-same-owner -xmf {_ARCHIVE} "$@"', files)


def _run(place: Place, script: str, files: Sequence[str]) -> None:
    done = place.run(["sh", "-c", script, "sh", *as_arguments(files)], timeout=600)
    if done.exit != 0:
        detail = done.stderr.decode(errors="replace")[-2000:]
        raise FixhuntError("Could not set the unfixed files aside.", "Check that tar is installed.", detail)
