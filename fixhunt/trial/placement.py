"""Keeping links inside the copy, where no sandbox puts the copy at the checkout's own path.

A link that led back to the checkout would let the tests load the unfixed code, and pass with any fix.
"""

import os
import stat
from pathlib import Path

from fixhunt.trial.layer import PROJECT, Layer
from fixhunt.trial.tree import walk


class Links:
    def __init__(self, root: Path, folder: Path) -> None:
        """`root` is the checkout. `folder` takes the links that stand in for its own."""
        self._root = root
        self._folder = folder
        self._made = 0
        self._last: tuple[Layer, Layer] | None = None

    def kept_inside(self, layer: Layer) -> Layer:
        """The same layer, with every link to one of the checkout's files leading to the copy's."""
        if self._last is None or self._last[0] is not layer:
            self._last = layer, self._redirected(layer)
        return self._last[1]

    def _redirected(self, layer: Layer) -> Layer:
        # A package folder is lent as a link, and whatever is reached through that is the original.
        leaky = {path: source for path, source in layer.environments.items() if self._leads_out(path, layer)}
        files = Layer(layer.files, leaky).copied_whole().files
        for path, source in files.items():
            if source and source.is_symlink():
                files[path] = self._relative(path, source)
        return Layer(
            files, {path: source for path, source in layer.environments.items() if path not in leaky}
        )

    def _leads_out(self, environment: str, layer: Layer) -> bool:
        """Whether the package folder has a link to the project's own files, as a workspace's has."""
        folder = layer.environments[environment]
        lent = tuple(f"{path}/" for path in layer.environments)
        links = (path for path, status in walk(folder) if stat.S_ISLNK(status.st_mode))
        targets = (self._target(f"{environment}/{path}", folder / path) for path in links)
        return any(target and not f"{target}/".startswith(lent) for target in targets)

    def _target(self, path: str, link: Path) -> str | None:
        """Where in the copy the link at this path should lead. None if it leads out of the checkout."""
        if not path.startswith(f"{PROJECT}/"):
            return None
        place = self._root / path.removeprefix(f"{PROJECT}/")
        target = Path(os.path.normpath(place.parent / link.readlink()))
        if not target.is_relative_to(self._root):
            target = Path(os.path.realpath(target))  # the checkout may have another name too
        return str(PROJECT / target.relative_to(self._root)) if target.is_relative_to(self._root) else None

    def _relative(self, path: str, link: Path) -> Path:
        target = self._target(path, link)
        if target is None:
            return link
        relative = Path(os.path.relpath(target, Path(path).parent))
        if relative == link.readlink():
            return link
        self._made += 1
        self._folder.mkdir(exist_ok=True)
        replacement = self._folder / str(self._made)
        replacement.symlink_to(relative)
        return replacement
