"""A layer of the workspace: files that each copy gets, and package folders that all copies share."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git
from fixhunt.project import Project
from fixhunt.trial.tree import Listing, copy_entry, listing

# A copy has these at its top; inside the sandbox they appear as the checkout, the home folder and /tmp.
PROJECT, HOME, TMP = "project", "home", "tmp"
# Holds the private copies of the user's environments, which lie elsewhere.
OUTSIDE = "outside"
EXCHANGE = "exchange"  # where a run's hooks leave their reports
# Tools write these inside node_modules. Each run gets them empty, so that none can be stale.
PACKAGE_CACHES = (".cache", ".vite", ".vite-temp")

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


MAX_FILES = 250_000
MAX_BYTES = 4 << 30

_GIT_STATE = ("HEAD", "index", "packed-refs", "shallow", "info/exclude")


@dataclass(frozen=True, slots=True)
class Snapshot:
    layer: Layer
    git_objects: Path | None


def take_snapshot(project: Project, folder: Path, leave_out: Collection[Path]) -> Snapshot:
    live = read_layer(project.root, f"{PROJECT}/", frozenset([*leave_out, project.root / ".git"]))
    # A nested repository's configuration may hold a token too.
    files = {path: source for path, source in live.files.items() if not path.endswith("/.git/config")}
    _check_size(files)
    git_files, git_objects = _git_state(project.root)
    frozen: Listing = {}
    for path, source in ({PROJECT: None, HOME: None, TMP: None} | files | git_files).items():
        with suppress(FileNotFoundError, PermissionError):  # gone meanwhile, or unreadable to the tests too
            copy_entry(source, folder / path)
            frozen[path] = source and folder / path
    return Snapshot(Layer(frozen, live.environments), git_objects)


def _check_size(files: Listing) -> None:
    size = 0
    for source in files.values():
        with suppress(FileNotFoundError):
            size += source.lstat().st_size if source else 0
    if len(files) > MAX_FILES or size > MAX_BYTES:
        raise FixhuntError(
            f"The project has {len(files):,} files and {size / (1 << 30):.1f} GB, not counting"
            f" installed packages; the limits are {MAX_FILES:,} and {MAX_BYTES >> 30} GB.",
            "Remove build output, or scan a fresh clone.",
        )


def _git_state(root: Path) -> tuple[Listing, Path | None]:
    """Enough of .git for ignore rules and `git describe`, without its configuration, hooks or tokens."""
    if not (root / ".git").exists():
        return {}, None
    top = f"{PROJECT}/.git"
    files: Listing = {f"{top}{inner}": None for inner in ("", "/info", "/objects", "/objects/info", "/refs")}
    try:
        folders = run_users_git(root, "rev-parse", "--git-dir", "--git-common-dir")
    except FixhuntError:
        return files, None
    own, common = ((root / os.fsdecode(line)).resolve() for line in folders.splitlines())
    for name in _GIT_STATE:
        if source := next((f / name for f in (own, common) if (f / name).is_file()), None):
            files[f"{top}/{name}"] = source
    files |= {f"{top}/refs/{path}": source for path, source in listing(common / "refs").items()}
    return files, common / "objects"
