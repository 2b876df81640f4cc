"""Makes a layer work in a copy at any path, by leading all that names the checkout or another copy there.

A package folder is too large to copy. It becomes a folder of links to its packages, in which only the
files and links that name a path are the copy's own.
"""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from itertools import count
from pathlib import Path

from fixhunt.sandbox.view import entries
from fixhunt.trial.layer import OUTSIDE, PACKAGE_CACHES, PROJECT, Layer, is_environment
from fixhunt.trial.places import Places
from fixhunt.trial.pointers import SetupPlace, outline, written_by_tools
from fixhunt.trial.tree import Listing

_LONGEST_TEXT = 8 << 20
_PYTHON = re.compile(r"/bin/(?:python|pypy)[\d.]*t?$")


class Relocation:
    """Not for several threads at once."""

    def __init__(
        self, places: Places, additions: Mapping[str, Path], concealed: Collection[Path], folder: Path
    ) -> None:
        """Every copy gets the `additions`. `folder` takes the corrected files and links."""
        self._places = places
        self._additions = additions
        self._concealed = frozenset(concealed)
        self._folder = folder
        self._numbers = count()
        self._links: dict[str, Path] = {}
        self._outlines: dict[Path, dict[str, os.DirEntry[str]]] = {}
        folder.mkdir()

    def with_users_environments(self, layer: Layer) -> Layer:
        """The layer with the package folders from outside the checkout, unless set-up left its own."""
        missing = {
            path: source
            for path, source in self._places.environments.items()
            if not (path in layer.files and is_environment(source))
        }
        paths = [f"{OUTSIDE}/-", *(f"{path}/-" for path in missing), *self._additions]
        folders: Listing = {str(f): None for path in paths for f in reversed(Path(path).parents[:-1])}
        return Layer(folders | layer.files | dict(self._additions), missing | layer.environments)

    def copied_whole(self, layer: Layer) -> Layer:
        """The layer with its package folders as ordinary files, less the secrets in them."""
        files = dict(layer.files)
        for path, folder in layer.environments.items():
            secrets = [f"{path}/{p.relative_to(folder)}/" for p in self._concealed if folder in p.parents]
            whole = Layer({}, {path: folder}).copied_whole().files
            files |= {p: source for p, source in whole.items() if not f"{p}/".startswith(tuple(secrets))}
        return Layer(files)

    def moved(self, layer: Layer, top: Path) -> Layer:
        """What the copy at `top` must hold. It must be able to read the environments that are left."""
        origin = SetupPlace.of(layer)
        layer = self._with_workspaces_copied(self.with_users_environments(layer), origin)
        self._places.add(path for path in layer.environments if not path.startswith(f"{PROJECT}/"))
        files: Listing = {}
        for path, folder in layer.environments.items():
            inside = self._may_point(path, folder, origin)
            files |= self._linked(path, folder, dict(self._corrected(inside, layer, origin, top)))
        files = {p: source for p, source in layer.files.items() if source is None} | files | layer.files
        files.update(self._corrected(layer.files, layer, origin, top))
        return Layer(files, layer.environments)

    def _with_workspaces_copied(self, layer: Layer, origin: SetupPlace) -> Layer:
        """Node.js follows a package's link, and would look for the workspace's own beside the original."""
        modules = {path: f for path, f in layer.environments.items() if path.endswith("/node_modules")}
        shared = tuple(f"{path}/" for path in layer.environments)
        for path, folder in modules.items():
            for inner, entry in self._outline(folder).items():
                if entry.is_symlink():
                    target = self._target(f"{path}/{inner}", os.readlink(entry), origin)
                    is_absolute = os.path.isabs(os.readlink(entry))
                    if target and (is_absolute or not f"{target}/".startswith(shared)):
                        rest = {p: f for p, f in layer.environments.items() if p not in modules}
                        return Layer(self.copied_whole(Layer(layer.files, modules)).files, rest)
        return layer

    def _target(self, path: str, destination: str, origin: SetupPlace) -> str | None:
        """Where in the project the link at this path leads. None if it leads elsewhere."""
        top = Path(origin.top or "/-")
        if not os.path.isabs(destination):
            destination = os.path.normpath(self._places.on_host(path).parent / destination)
        moved = Path(self._places.led_to_copy(destination, top))
        return str(moved.relative_to(top)) if moved.is_relative_to(top / PROJECT) else None

    def _outline(self, folder: Path) -> dict[str, os.DirEntry[str]]:
        if folder not in self._outlines:
            self._outlines[folder] = dict(outline(folder))
        return self._outlines[folder]

    def _may_point(self, path: str, folder: Path, origin: SetupPlace) -> Listing:
        """The part of a package folder that `_corrected` must see."""
        found = {f"{path}/{inner}": entry for inner, entry in self._outline(folder).items()}
        wanted = {*written_by_tools(found), *(p for p, entry in found.items() if entry.is_symlink())}
        wanted |= {file for file in origin.files if file.startswith(f"{path}/")}
        markers: Listing = {p: None for p in found if p == f"{path}/conda-meta"}
        return markers | {p: folder / p.removeprefix(f"{path}/") for p in wanted}

    def _corrected(
        self, files: Listing, layer: Layer, origin: SetupPlace, top: Path
    ) -> Iterator[tuple[str, Path]]:
        """What must take the place of those files and links that would lead out of the copy."""
        of_tools = set(written_by_tools(files))
        for path, source in files.items():
            if source is None:
                continue
            if source.is_symlink():
                old = os.readlink(source)
                if (new := self._destination(path, old, layer, origin, top)) != old:
                    yield path, self._link_to(new)
            elif path in origin.files:
                # All copies have paths of one length, so this holds for compiled programs too.
                yield (
                    path,
                    self._file(source, source.read_bytes().replace(os.fsencode(origin.top), bytes(top))),
                )
            elif path in of_tools and self._is_open(source):
                if _PYTHON.search(path):  # it finds its packages by where it really is
                    yield path, source
                elif (text := _text_of(source)) != (new := self._places.led_to_copy(text, top)):
                    yield path, self._file(source, os.fsencode(new))

    def _destination(self, path: str, old: str, layer: Layer, origin: SetupPlace, top: Path) -> str:
        if origin.top and f"{old}/".startswith(f"{origin.top}/"):
            return f"{top}{old.removeprefix(origin.top)}"
        if os.path.isabs(old):
            moved = self._places.led_to_copy(old, top)
            # The checkout may have another name too.
            in_project = moved == old and self._target(path, os.path.realpath(old), origin)
            return str(top / in_project) if in_project else moved
        inside = os.path.normpath(os.path.join(os.path.dirname(path), old))
        shared = (PROJECT, *layer.environments)
        if inside in layer.files or f"{inside}/".startswith(tuple(f"{each}/" for each in shared)):
            return old
        return self._places.led_to_copy(os.path.normpath(self._places.on_host(path).parent / old), top)

    def _is_open(self, source: Path) -> bool:
        """Whether it is a file that a run could read where it lies."""
        return source not in self._concealed and source.is_file() and os.access(source, os.R_OK)

    def _linked(self, path: str, folder: Path, own: Mapping[str, Path]) -> Listing:
        """A package folder as links to its entries, with real folders on the way to the copy's `own`."""
        sites = (f"{path}/{inner}/-" for inner in self._outline(folder) if inner.endswith("/site-packages"))
        rewritten = {os.path.splitext(file)[0] for file in own if file.endswith(".py")}
        bytecode = (f"{os.path.dirname(module)}/__pycache__/-" for module in rewritten)
        opened = {str(parent) for file in (*own, *sites, *bytecode) for parent in Path(file).parents}
        listing: Listing = {}
        pending = [(path, folder)]
        while pending:
            place, source = pending.pop()
            listing[place] = None
            for entry in entries(source):
                inner = f"{place}/{entry.name}"
                module = f"{place.removesuffix('/__pycache__')}/{entry.name.partition('.')[0]}"
                if inner in own:
                    listing[inner] = own[inner]
                elif entry in self._concealed or (entry.suffix == ".pyc" and module in rewritten):
                    continue
                elif entry.is_symlink():
                    listing[inner] = entry
                elif inner in opened:
                    pending.append((inner, entry))
                elif place != path or entry.name not in PACKAGE_CACHES:
                    listing[inner] = self._link_to(str(entry))
        return listing

    def _link_to(self, destination: str) -> Path:
        if destination not in self._links:
            self._links[destination] = self._folder / str(next(self._numbers))
            self._links[destination].symlink_to(destination)
        return self._links[destination]

    def _file(self, original: Path, content: bytes) -> Path:
        """It keeps the original's date, or a build would take it for newer than a fixed source."""
        file = self._folder / str(next(self._numbers))
        file.write_bytes(content)
        shutil.copystat(original, file)
        return file


def _text_of(file: Path) -> str:
    """Empty for a compiled program, in which a path can't change its length."""
    with file.open("rb") as opened:
        start = opened.read(1024)
        content = b"" if b"\0" in start else start + opened.read(_LONGEST_TEXT)
    return "" if b"\0" in content or len(content) > _LONGEST_TEXT else os.fsdecode(content)
