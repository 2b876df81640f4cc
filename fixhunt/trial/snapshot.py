"""Freezing a checkout as it is, so that the user can go on working while it is scanned."""

import subprocess
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.project import Project
from fixhunt.trial.layer import HOME, PROJECT, TMP, Layer, read_layer
from fixhunt.trial.tree import Listing, copy_entry, listing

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
    _check_size(project, files)
    git_files, git_objects = _git_state(project.root)
    frozen: Listing = {}
    for path, source in ({PROJECT: None, HOME: None, TMP: None} | files | git_files).items():
        with suppress(FileNotFoundError, PermissionError):  # gone meanwhile, or unreadable to the tests too
            copy_entry(source, folder / path)
            frozen[path] = source and folder / path
    return Snapshot(Layer(frozen, live.environments), git_objects)


def _check_size(project: Project, files: Listing) -> None:
    size = 0
    for source in files.values():
        with suppress(FileNotFoundError):
            size += source.lstat().st_size if source else 0
    if len(files) > MAX_FILES or size > MAX_BYTES:
        raise FixhuntError(
            f"{project.root} has {len(files):,} files and {size / (1 << 30):.1f} GB, not counting"
            f" installed packages; the limits are {MAX_FILES:,} and {MAX_BYTES >> 30} GB.",
            "Remove build output, or scan a fresh clone.",
        )


def _git_state(root: Path) -> tuple[Listing, Path | None]:
    """Enough of .git for ignore rules and `git describe`, without its configuration, hooks or tokens."""
    if not (root / ".git").exists():
        return {}, None
    command = ["git", "rev-parse", "--git-dir", "--git-common-dir"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    top = f"{PROJECT}/.git"
    files: Listing = {f"{top}{inner}": None for inner in ("", "/info", "/objects", "/objects/info", "/refs")}
    if done.returncode != 0:
        return files, None
    own, common = ((root / line).resolve() for line in done.stdout.splitlines())
    for name in _GIT_STATE:
        if source := next((f / name for f in (own, common) if (f / name).is_file()), None):
            files[f"{top}/{name}"] = source
    files |= {f"{top}/refs/{path}": source for path, source in listing(common / "refs").items()}
    return files, common / "objects"
