"""Running the set-up command once, keeping what it made as a layer for every run, and caching that."""

import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Network
from fixhunt.sandbox.removal import remove
from fixhunt.trial.layer import EXCHANGE, HOME, PACKAGE_CACHES, PROJECT, read_layer
from fixhunt.trial.shell import Shell
from fixhunt.trial.tree import walk
from fixhunt.trial.workspace import Copy, Workspace

TIMEOUT_SECONDS = 1800
# Downloads that no run needs again.
_DROPPED = (
    *(f"{HOME}/.cache/{name}" for name in ("pip", "uv", "pypoetry/artifacts", "pypoetry/cache", "yarn")),
    *(f"{HOME}/{name}" for name in (".npm/_cacache", ".local/share/pnpm/store")),
    f"{PROJECT}/.git",
    EXCHANGE,
)


class SetupError(FixhuntError):
    def __init__(self, cause: str, remedy: str, detail: str, *, was_stopped: bool) -> None:
        super().__init__(cause, remedy, detail)
        self.was_stopped = was_stopped  # at a time-out or another limit


def prepare(workspace: Workspace, shell: Shell, setup: str, changes: Changes, folder: Path) -> None:
    """Leave in `folder` whatever the command created or changed."""
    with workspace.copy(changes, workspace.placement.for_setup(workspace.snapshot)) as copy:
        done = shell.run(copy, setup, timeout=TIMEOUT_SECONDS, installing=True)
        if done.exit != 0:
            how = f"failed with exit status {done.exit}" if done.exit else done.limit_hit or "timed out"
            raise SetupError(
                f"The set-up command {how}: {setup}",
                "The network is off for set-up too. " * (shell.network is Network.OFF)
                + "Name one that works with --setup, or with `setup` in .github/fixhunt.yml.",
                (done.stdout + done.stderr)[-4000:].decode(errors="replace"),
                was_stopped=done.exit is None,
            )
        _keep_what_was_written(copy, folder)
        workspace.placement.after_setup(folder, copy.mirror.top)


def _keep_what_was_written(copy: Copy, folder: Path) -> None:
    top = copy.mirror.top
    written = set(copy.mirror.written())
    for path, status in walk(top):
        if stat.S_ISDIR(status.st_mode):  # nothing can be moved out of one that set-up made read-only
            (top / path).chmod(status.st_mode | stat.S_IRWXU)
    made = read_layer(top, leave_out=frozenset(top / path for path in _DROPPED))
    folder.mkdir(parents=True)
    for path, source in made.files.items():
        if path in made.environments or (source and path in written):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(top / path, folder / path)
        elif path in written:
            (folder / path).mkdir(parents=True, exist_ok=True)
    for path in made.environments:
        for name in PACKAGE_CACHES if path.endswith("/node_modules") else ():
            remove(folder / path / name)
            (folder / path / name).mkdir()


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
    """Remove the longest unused environment, if it has idled this long. One only, since that is slow."""
    with suppress(OSError):  # there is no shelf yet, or a scan is pruning too
        entry = min((cache / "environments").iterdir(), key=os.path.getmtime, default=None)
        if entry and time.time() - entry.stat().st_mtime > min(seconds, MAX_IDLE_SECONDS):
            remove(entry)


def forget_environments(cache: Path, scopes: tuple[str, ...]) -> None:
    """Remove the cached environments whose scope begins with one of these."""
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
