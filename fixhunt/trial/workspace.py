"""A project plus its prepared environment. It gives disposable copies with changes applied."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.project import Project
from fixhunt.sandbox.command import Command, Completed, Mount, Network, Sandbox
from fixhunt.trial.layer import EXCHANGE, PROJECT, Layer, take_snapshot
from fixhunt.trial.mirror import Mirror
from fixhunt.trial.patch import Modes
from fixhunt.trial.placement import Mounted, Placement, Relocated, Unmounted
from fixhunt.trial.tree import listing

_GIT_OBJECTS = Path("/run/fixhunt-git")


class Workspace:
    def __init__(
        self,
        project: Project,
        sandbox: Sandbox,
        scratch: Path,
        *,
        mount_at: Path,
        leave_out: Collection[Path],
    ) -> None:
        """Takes a snapshot of the project. If the sandbox can mount, copies of it appear at `mount_at`."""
        self.project = project
        self.sandbox = sandbox
        self.scratch = scratch
        self.mount_at = mount_at
        self.frozen = scratch / "snapshot"
        self.frozen.mkdir()
        snapshot = take_snapshot(project, self.frozen, [*leave_out, scratch])
        self.snapshot = self.layer = snapshot.layer
        self._git_mounts = [Mount(snapshot.git_objects, _GIT_OBJECTS)] if snapshot.git_objects else []
        self._prefix = f"{Path(PROJECT, project.subfolder)}/"
        self.placement: Placement
        if sandbox.can_mount:
            self.placement = Mounted(sandbox, mount_at)
        elif sandbox.confined:
            self.placement = Relocated(sandbox, project.root, scratch)
        else:
            self.placement = Unmounted(sandbox, project.root, scratch)
        self._idle: list[Mirror] = []
        self._numbers = count()
        self.runs = 0  # of any program
        self.just_edited: frozenset[str] = frozenset()  # files that every copy dates to the present
        self.modes: Mapping[str, Modes] = {}  # of files that get another mode with any change to them
        self.programs: str | None = None  # a folder of the project that goes first on the linter's PATH
        self.overrides: Mapping[str, str] = {}  # variables that every run gets, whatever it asks for

    @property
    def files(self) -> list[str]:
        """The checkout's own files below the scanned folder."""
        paths = (path for path, source in self.snapshot.files.items() if source)
        below = (path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix))
        return [path for path in below if not path.startswith(".git/")]

    def read(self, path: str) -> bytes | None:
        """One of the checkout's own files as it was when the scan began. None for a link."""
        source = self.snapshot.files.get(self._prefix + path)
        return source.read_bytes() if source and not source.is_symlink() else None

    def rewind(self, changes: Changes, modes: Mapping[str, Modes]) -> None:
        """Make these changes, and the old ones of these modes, part of the unmodified project."""
        self.modes = modes
        earlier = Mirror(self.scratch / "rewound")
        placed = {self._prefix + path: content for path, content in changes.items()}
        # With their parents, which the mirror checks to be folders, and the originals, for their modes.
        related = {str(part) for path in placed for part in (Path(path), *Path(path).parents)}
        earlier.restore({p: source for p, source in self.snapshot.files.items() if p in related}, placed)
        earlier.stamp(placed, {self._prefix + path: mode.old for path, mode in modes.items() if mode.old})
        kept = {path: source for path, source in self.snapshot.files.items() if path not in placed}
        self.snapshot = self.layer = Layer(kept | listing(earlier.top), self.snapshot.environments)

    def bring_back(self, sources: Mapping[str, Path]) -> None:
        """Add these files and links to the unmodified project, unless something else has their place."""
        files, environments = dict(self.snapshot.files), self.snapshot.environments
        for file, source in sources.items():
            path = self._prefix + file
            folders = [str(parent) for parent in reversed(Path(path).parents[:-1])]
            if path not in files and not any(files.get(each) or each in environments for each in folders):
                files |= dict.fromkeys(folders) | {path: source}
        self.snapshot = self.layer = Layer(files, environments)

    def restricted(self, layer: Layer, overrides: Mapping[str, str]) -> "Workspace":
        """A workspace in the same sandbox that holds only this layer, without git's objects."""
        other = copy.copy(self)
        other.snapshot = Layer({p: source for p, source in layer.files.items() if p in self.snapshot.files})
        other.layer = layer
        other.overrides = overrides
        other._git_mounts = []
        return other

    def rewritten_by_setup(self, path: str) -> bool:
        original, current = (layer.files.get(self._prefix + path) for layer in (self.snapshot, self.layer))
        return current != original and (
            not current or current.is_symlink() or current.read_bytes() != self.read(path)
        )

    @contextmanager
    def copy(self, changes: Changes, layer: Layer | None = None) -> Iterator["Copy"]:
        layer = layer or self.layer
        new_modes = {
            self._prefix + path: mode.new for path, mode in self.modes.items() if path in changes and mode.new
        }
        with self.placement.turn:
            try:
                mirror = self._idle.pop()
            except IndexError:
                # With paths of one length, one can replace another even in a compiled program.
                mirror = Mirror(self.scratch / f"copy-{next(self._numbers):03}")
            try:
                layer = self.placement.for_copy(layer, mirror.top)
                mirror.restore(layer.files | {EXCHANGE: None}, self._placed(changes))
                mirror.stamp((self._prefix + path for path in self.just_edited), new_modes)
                mounts = self.placement.share_environments(layer, mirror.top)
                yield Copy(self, mirror, changes, [*mounts, *self._git_mounts])
            finally:
                self._idle.append(mirror)

    def _placed(self, changes: Changes) -> Changes:
        placed = {self._prefix + path: content for path, content in changes.items()}
        for mount in self._git_mounts:
            placed[f"{PROJECT}/.git/objects/info/alternates"] = bytes(self.placement.seen_at(mount)) + b"\n"
        return placed


@dataclass(frozen=True, slots=True)
class Copy:
    workspace: Workspace
    mirror: Mirror
    changes: Changes
    mounts: Sequence[Mount]

    @property
    def cwd(self) -> Path:
        return self.inside(PROJECT) / self.workspace.project.subfolder

    def inside(self, path: str) -> Path:
        return self.workspace.placement.inside(path, self.mirror.top)

    def read(self, path: str) -> bytes | None:
        return self.changes[path] if path in self.changes else self.workspace.read(path)

    def read_back(self, path: str) -> bytes | None:
        """The file as the last run left it. None if it is gone, or if a link leads to it."""
        file = self.mirror.top / PROJECT / self.workspace.project.subfolder / path
        return file.read_bytes() if file.resolve() == file and file.is_file() else None

    def relocate(self, text: str) -> str:
        """The text, with the checkout's path leading to this copy."""
        return self.workspace.placement.relocate(text, self.mirror.top)

    def steady(self, output: bytes) -> bytes:
        """What a run wrote, with the same names for the home and temporary folders in every copy."""
        return self.workspace.placement.steady(output, self.mirror.top)

    def run(
        self,
        argv: Sequence[str],
        *,
        timeout: float,
        env: Mapping[str, str] | None = None,
        mounts: Sequence[Mount] = (),
        output_limit: int = 32 * 1024 * 1024,
        network: Network = Network.OFF,
    ) -> Completed:
        self.workspace.runs += 1
        sandbox, env = self.workspace.sandbox, {**(env or {}), **self.workspace.overrides}
        if self.workspace.programs:
            env.setdefault("PATH", f"{self.cwd / self.workspace.programs}:{sandbox.environ.get('PATH', '')}")
        command = Command(
            argv,
            self.cwd,
            timeout=timeout,
            mounts=[*self.mounts, *mounts],
            env=self.workspace.placement.variables(env, self.mirror.top),
            network=network,
            output_limit=output_limit,
        )
        done = sandbox.run(command)
        return replace(done, stdout=self.steady(done.stdout), stderr=self.steady(done.stderr))
