"""Running the set-up command once, and keeping what it made as a layer for every run."""

import shutil
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Network
from fixhunt.trial.layer import EXCHANGE, HOME, PACKAGE_CACHES, PROJECT, read_layer
from fixhunt.trial.shell import Shell
from fixhunt.trial.tree import remove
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


def prepare(workspace: Workspace, shell: Shell, setup: str, folder: Path) -> None:
    """Leave in `folder` whatever the command created or changed."""
    with workspace.copy({}, workspace.placement.for_setup(workspace.snapshot)) as copy:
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


def use_prepared(workspace: Workspace, folder: Path) -> None:
    workspace.layer = workspace.snapshot | read_layer(folder)


def _keep_what_was_written(copy: Copy, folder: Path) -> None:
    top = copy.mirror.top
    written = set(copy.mirror.written())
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
