"""Reading a checkout's own files, which may be a stranger's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git

MAX_READ_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Project:
    root: Path  # the repository around `directory`: configuration and lock files often live there
    directory: Path

    @classmethod
    def at(cls, directory: Path) -> "Project":
        directory = directory.expanduser().resolve()
        if not directory.is_dir():
            raise FixhuntError(f"{directory} is not a folder.", "Name the project's folder with --dir.")
        if Path.home().resolve().is_relative_to(directory):
            raise FixhuntError(
                f"{directory} holds your whole home folder.", "Name the project's folder with --dir."
            )
        for folder in (directory, *directory.parents):
            if Path.home().resolve().is_relative_to(folder):
                break
            if (folder / ".git").exists():
                return cls(directory if _ignores(folder, directory) else folder, directory)
        return cls(directory, directory)

    @property
    def subfolder(self) -> Path:
        return self.directory.relative_to(self.root)

    @property
    def folders(self) -> list[Path]:
        """From the scanned folder up to the root."""
        return [self.directory, *self.directory.parents[: len(self.subfolder.parts)]]

    def glob(self, pattern: str, *, upwards: bool = False) -> Iterator[Path]:
        """Matching files and folders, less those that link out of the checkout."""
        for folder in self.folders if upwards else [self.directory]:
            yield from (path for path in sorted(folder.glob(pattern)) if self._holds(path))

    def find(self, *patterns: str, upwards: bool = False) -> Path | None:
        return next((path for pattern in patterns for path in self.glob(pattern, upwards=upwards)), None)

    def text(self, name: str | Path) -> str:
        """The file's text with plain newlines, or "" if there is none."""
        path = self.directory / name
        if not (self._holds(path) and path.is_file()):
            return ""
        if path.stat().st_size > MAX_READ_BYTES:
            raise FixhuntError(f"{name} is larger than {MAX_READ_BYTES >> 20} MB.")
        return path.read_text(encoding="utf-8-sig", errors="replace")

    def _holds(self, path: Path) -> bool:
        return path.exists() and path.resolve().is_relative_to(self.root)


def _ignores(repository: Path, folder: Path) -> bool:
    """A project unpacked into an ignored folder is no part of the repository around it."""
    if folder == repository:
        return False
    arguments = ["-c", "core.fsmonitor=false", "check-ignore", str(folder)]
    try:
        return bool(run_users_git(repository, *arguments, ok=(0, 1)))
    except FixhuntError:
        return True  # nor of one that git can't read


def table(value: object, *path: str) -> dict[str, Any]:
    """The table at this path in parsed TOML or YAML. Empty if anything else is there."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
