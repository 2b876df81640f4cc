"""Decides which of the host's paths a sandbox may see, and what is covered up inside them."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.sandbox.command import Mount

SYSTEM = tuple(
    map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"))
)
# Places where anything may lie. Only folders inside them are shown.
_SHARED = ("/tmp", "/var/tmp", "/var/lib", "/run", "/home", "/root", "/opt", "/srv", "/mnt", "/media")
_SHARED_IN_HOME = (".local/share", ".local/state", ".cache", ".cargo")
_NEVER = ("/proc", "/sys", "/dev", "/etc/ssh", "/etc/ssl/private")
_NEVER_IN_HOME = (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store")
_SECRET = re.compile(
    r"\.env(\..*|rc)?|\.?(netrc|npmrc|pypirc|yarnrc.*|condarc)|pip\.conf|fixhunt\.toml|auth\.toml"
    r"|\.git|\.(git-)?credentials.*|credentials(\.toml|\.json)?|\.secrets|id_(rsa|ecdsa|ed25519)"
    r"|.*(key.*\.pem|\.key)|\.(ssh|gnupg|config|aws|azure|kube|docker)"
)


class View:
    """Collects read-only mounts, each at the path by which it was asked for."""

    def __init__(self, home: Path, forbidden: Sequence[Path]) -> None:
        self._home = home
        self._never = _both_spellings(*_NEVER, *(home / name for name in _NEVER_IN_HOME), *forbidden)
        self._settings = _both_spellings("/etc", home / ".config")
        shared = _both_spellings(*_SHARED, *(home / name for name in _SHARED_IN_HOME), *self._settings)
        self._holds_shared = {folder for each in shared for folder in (each, *each.parents)}
        self._shown: dict[Path, Path] = {}
        self._asked: set[tuple[Path, bool]] = set()

    def admits(self, path: Path, *, named: bool = False) -> bool:
        """Whether a path may be shown. One among the settings must be `named` by one, as a certificate is."""
        source = real(path)
        return (
            (os.path.isdir(source) or os.path.isfile(source))
            and not self._is_barred(source, named)
            and source not in self._holds_shared
            and not os.path.exists(source / ".ssh")  # someone's home
        )

    def show(self, path: Path, *, named: bool = False) -> None:
        if (path, named) in self._asked:
            return
        self._asked.add((path, named))
        if self.admits(path, named=named):
            for spelling in spellings(path):
                if not self._is_barred(spelling, named):
                    self._shown[spelling] = real(path)

    def _is_barred(self, path: Path, named: bool) -> bool:
        barred = self._never if named else self._never | self._settings
        return not barred.isdisjoint((path, *path.parents))

    def mounts(self) -> list[Mount]:
        """The mounts to make. A path inside another is there already, unless the empty home lies between."""
        roots = {*SYSTEM, *self._shown}

        def is_there(target: Path) -> bool:
            nearest = next((above for above in target.parents if above in roots or above == self._home), None)
            return target in SYSTEM or nearest in roots

        return [Mount(source, target) for target, source in self._shown.items() if not is_there(target)]


def _both_spellings(*paths: Path | str) -> set[Path]:
    return {spelling for path in paths for spelling in (absolute(path), real(path))}


def secrets_in(folder: Path) -> Iterator[Path]:
    """Credentials and sockets in the places where a toolchain or a project keeps them."""
    for entry in listing(folder):
        with suppress(OSError):
            is_secret = _SECRET.fullmatch(entry.name) and not os.path.exists(Path(entry, "__init__.py"))
            is_plain = entry.is_symlink() or entry.is_file() or entry.is_dir()
            if is_secret or (not is_plain and stat.S_ISSOCK(entry.stat().st_mode)):
                yield Path(entry)
    for pattern in ("etc/npmrc", "versions/*/pip.conf", "versions/node/*/etc/npmrc", "envs/*/.condarc"):
        with suppress(OSError):
            yield from folder.glob(pattern)


def spellings(path: Path) -> Iterator[Path]:
    """`path`, and what it becomes as each of its symbolic links is followed."""
    path = absolute(path)
    for _ in range(40):  # the kernel's limit
        yield path
        link = next((part for part in (*reversed(path.parents), path) if os.path.islink(part)), None)
        if link is None:
            return
        path = absolute(link.parent / link.readlink() / path.relative_to(link))


def listing(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, by name, or nothing if it can't be read. Far quicker than a path for each."""
    try:
        with os.scandir(folder) as listed:
            return sorted(listed, key=lambda entry: entry.name)
    except OSError:
        return []


def entries(folder: Path) -> list[Path]:
    return [folder / entry.name for entry in listing(folder)]


def read_text(file: Path) -> str:
    """A file's text, or "" if it is missing or unreadable."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="surrogateescape") if file.is_file() else ""
    except OSError:
        return ""


def absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(path))


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
