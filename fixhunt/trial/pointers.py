"""Finds the files and links that name a path, and so would lead a program out of a copy that has moved."""

import json
import mmap
import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fixhunt.sandbox import pythons
from fixhunt.sandbox.view import entries
from fixhunt.trial.layer import HOME, Layer
from fixhunt.trial.tree import walk

_ORIGIN = "origin.json"  # at the top of set-up's layer, where no run can write
_EDITABLE = r"[^/]*(?:\.pth|\.egg-link|editable[^/]*\.py)"
_OF_AN_INSTALLER = re.compile(
    rf"/(?:site-packages/{_EDITABLE}|node_modules/\.bin/[^/]+|pyvenv\.cfg)$|^{HOME}/\.local/bin/[^/]+$"
)


@dataclass(frozen=True, slots=True)
class SetupPlace:
    """Where set-up ran, and which of the files that it made say so."""

    top: str = ""
    files: Collection[str] = ()

    @classmethod
    def of(cls, layer: Layer) -> Self:
        source = layer.files.get(_ORIGIN)
        if source is None:
            return cls()
        top, files = json.loads(source.read_text())
        return cls(top, frozenset(files))

    @staticmethod
    def note(folder: Path, top: Path) -> None:
        """Leave the origin in the folder of what set-up made in the copy at `top`."""
        # Python corrects the path in bytecode as it loads it.
        files = (path for path, status in walk(folder) if stat.S_ISREG(status.st_mode) and status.st_size)
        naming = [path for path in files if not path.endswith(".pyc") and _holds(folder / path, bytes(top))]
        (folder / _ORIGIN).write_text(json.dumps([str(top), naming]))


def _holds(file: Path, text: bytes) -> bool:
    with (
        suppress(PermissionError),
        file.open("rb", buffering=0) as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(text) >= 0
    return False


def written_by_tools(files: Collection[str]) -> Iterator[str]:
    """Those of these paths in which an installer or CMake may have written where the project is."""
    programs = {f"{os.path.dirname(p)}/bin" for p in files if p.endswith(("/pyvenv.cfg", "/conda-meta"))}
    builds = tuple(path.removesuffix("CMakeCache.txt") for path in files if path.endswith("/CMakeCache.txt"))
    for path in files:
        if _OF_AN_INSTALLER.search(path) or path.rpartition("/")[0] in programs or path.startswith(builds):
            yield path


def outline(environment: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The entries of a package folder, but for those inside Python's packages. No link is followed."""
    folders = [""]
    while folders:
        prefix = folders.pop()
        with suppress(OSError), os.scandir(environment / prefix) as listed:
            holds_packages = (environment / prefix).name == "site-packages"
            for entry in listed:
                yield prefix + entry.name, entry
                if not holds_packages and entry.is_dir(follow_symlinks=False):
                    folders.append(f"{prefix}{entry.name}/")


def global_editables(root: Path, prefixes: Collection[Path]) -> dict[str, Path]:
    """The project's editable installs in whole installations of Python, by a path in a copy's home.

    Python reads the user's packages first, so a corrected file there takes the place of the original.
    """
    found: dict[str, Path] = {}
    for site in (site for prefix in prefixes for site in pythons.site_folders(prefix)):
        own = [file for file in entries(site) if re.fullmatch(_EDITABLE, file.name) and not file.is_symlink()]
        naming = [
            file for file in own if file.is_file() and file.stat().st_size and _holds(file, bytes(root))
        ]
        # A finder is imported by a .pth file, which may stay where it is.
        found |= {f"{HOME}/.local/lib/{site.parent.name}/site-packages/{f.name}": f for f in naming}
    return found
