"""The cache of prepared environments."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.trial.layer import read_layer
from fixhunt.trial.tree import remove
from fixhunt.trial.workspace import Workspace

MAX_ENTRIES = 30
MAX_IDLE_SECONDS = 14 * 24 * 3600
_IN_USE_SECONDS = 6 * 3600  # no scan takes longer, so an entry idle for this long can go

# Beside the layer, where no sandbox could write it.
_LAYER, _OVERWRITTEN, _SCOPE = "layer", "overwritten.json", "scope"


def cached_environment(
    cache: Path, key: Sequence[object], workspace: Workspace, make: Callable[[Path], None], *, fresh: bool
) -> tuple[Path, bool]:
    """The folder that holds set-up's result, and whether it was there already. `key[0]` says whose it is."""
    shelf = cache / "environments"
    shelf.mkdir(parents=True, exist_ok=True, mode=0o700)
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    # Entries are never replaced, since another scan may be using one. The newest counts.
    newest = max(shelf.glob(f"{name}-*/{_OVERWRITTEN}"), key=os.path.getmtime, default=None)
    if newest and not fresh and newest.read_text() == _overwritten(newest.parent / _LAYER, workspace):
        newest.parent.touch()
        return newest.parent / _LAYER, True
    _prune(shelf)
    entry = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=shelf))
    try:
        (entry / _SCOPE).write_bytes(os.fsencode(str(key[0])))
        make(entry / _LAYER)
        (entry / _OVERWRITTEN).write_text(_overwritten(entry / _LAYER, workspace))
    except BaseException:
        remove(entry)
        raise
    return entry / _LAYER, False


def remove_idle(cache: Path, seconds: float) -> None:
    """Only the longest unused entry, since removing one takes a while."""
    with suppress(OSError):  # there is no shelf yet, or a scan is pruning too
        entry = min((cache / "environments").iterdir(), key=os.path.getmtime, default=None)
        if entry and time.time() - entry.stat().st_mtime > min(seconds, MAX_IDLE_SECONDS):
            remove(entry)


def forget_environments(cache: Path, scopes: tuple[str, ...]) -> None:
    """Those whose scope begins with one of these."""
    for file in cache.glob(f"environments/*/{_SCOPE}"):
        with suppress(OSError):  # a scan is pruning it
            if os.fsdecode(file.read_bytes()).startswith(scopes):
                remove(file.parent)


def _overwritten(layer: Path, workspace: Workspace) -> str:
    """The checkout's files that the layer hides. If one has changed since, the layer would undo that."""
    own = workspace.snapshot.files
    hidden = {path: own.get(path) for path, source in read_layer(layer).files.items() if source}
    return json.dumps({path: _digest(file) for path, file in hidden.items() if file}, sort_keys=True)


def _digest(file: Path) -> str:
    return hashlib.sha256(bytes(file.readlink()) if file.is_symlink() else file.read_bytes()).hexdigest()


def _prune(shelf: Path) -> None:
    with suppress(OSError):  # another scan is pruning too
        for rank, entry in enumerate(sorted(shelf.iterdir(), key=os.path.getmtime, reverse=True), 1):
            idle = time.time() - entry.stat().st_mtime
            if idle > (MAX_IDLE_SECONDS if rank < MAX_ENTRIES else _IN_USE_SECONDS):
                remove(entry)
