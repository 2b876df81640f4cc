"""A layer of the workspace: files that each copy gets, and package folders that are only lent to it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.trial.tree import Listing, listing

# A copy has these at its top; inside the sandbox they appear as the checkout, the home folder and /tmp.
PROJECT, HOME, TMP = "project", "home", "tmp"
# Holds the private copies of the user's environments, which lie elsewhere.
OUTSIDE = "outside"

# Stale bytecode makes every fix look harmless, and the rest is other runs' leftovers.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})


@dataclass(frozen=True, slots=True)
class Layer:
    files: Listing = field(default_factory=dict)
    environments: dict[str, Path] = field(default_factory=dict)  # too large to copy for every run

    def __or__(self, upper: "Layer") -> "Layer":
        """What lies below a path goes when the upper layer makes that path a file, link or environment."""
        covered = {path for path, source in upper.files.items() if source is not None}
        covered = {path for path in covered if self.files.get(path, path) is None} | set(upper.environments)
        prefixes = tuple(f"{path}/" for path in covered)
        files = {path: source for path, source in self.files.items() if not path.startswith(prefixes)}
        kept = {p: s for p, s in self.environments.items() if not f"{p}/".startswith(prefixes)}
        return Layer(files | upper.files, kept | upper.environments)

    def copied_whole(self) -> "Layer":
        """The same, with the environments as ordinary files that a run may write to."""
        files = dict(self.files)
        for path, source in self.environments.items():
            files |= {f"{path}/{inner}": entry for inner, entry in listing(source).items()}
        return Layer(files)


def is_environment(folder: Path) -> bool:
    if folder.name in ("node_modules", "site-packages"):
        return True
    return any(os.path.lexists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))


def read_layer(top: Path, prefix: str = "", leave_out: frozenset[Path] = frozenset()) -> Layer:
    environments = {}

    def enter(path: str) -> bool:
        folder = top / path
        if folder.name in CACHES or folder in leave_out:
            return False
        if is_environment(folder):
            environments[prefix + path] = folder
        return prefix + path not in environments

    found = listing(top, enter).items()
    files = {prefix + p: s for p, s in found if top / p not in leave_out and Path(p).name not in CACHES}
    return Layer(files, environments)
