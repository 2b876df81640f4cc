"""Lays the sandbox's file system and a command's mounts over one another, as arguments for bubblewrap."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.sandbox.command import Mount
from fixhunt.sandbox.etc import build_etc
from fixhunt.sandbox.toolchain import Toolchain
from fixhunt.sandbox.view import SYSTEM, real

_NOTHING = Path(os.devnull)
_KERNEL_SECRETS = ("cmdline", "keys", "kpageflags", "slabinfo", "timer_list", "vmallocinfo")
# The shims are read-only, so a rehash after `pip install` would fail or wait for its lock.
_REHASHERS = {"PYENV_ROOT": "pyenv-rehash", "RBENV_ROOT": "rbenv-rehash", "NODENV_ROOT": "nodenv-rehash"}


@dataclass(frozen=True, slots=True)
class Scratch:
    """An empty, writable folder in memory."""

    target: Path


@dataclass(frozen=True, slots=True)
class Replacement:
    """A read-only file that lies over one of the host's."""

    target: Path
    content: bytes = b""


Layer = Mount | Scratch | Replacement


class Layout:
    def __init__(self, toolchain: Toolchain, settings: Mapping[Path, bytes]) -> None:
        etc = build_etc(toolchain.home, toolchain.concealed)
        system = [path for path in (*SYSTEM, Path("/sys/devices/system/cpu")) if path.exists()]
        self._links = {**etc.links, **{path: path.readlink() for path in system if path.is_symlink()}}
        self._files = {**etc.files, **settings}
        self._mounts = [
            *(Mount(path, path) for path in system if not path.is_symlink()),
            *etc.mounts,
        ]
        in_etc = {*self._links, *self._files, *(mount.target for mount in etc.mounts)}
        self._mounts += (m for m in toolchain.mounts if in_etc.isdisjoint((m.target, *m.target.parents)))
        self._concealed = toolchain.concealed
        self._empty = (Path("/tmp"), Path("/var/tmp"), toolchain.home)
        self._covered = list(self._showing([*toolchain.concealed, *etc.concealed]))
        rehashers = [
            real(Path(toolchain.variables[variable], "libexec", name))
            for variable, name in _REHASHERS.items()
            if variable in toolchain.variables
        ]
        self._fixed: list[Layer] = [
            *(Replacement(at, b"#!/bin/sh\n") for path, at in self._showing(rehashers) if path.is_file()),
            *map(Scratch, self._empty),
        ]

    def layers(self, mounts: Sequence[Mount]) -> list[Layer]:
        """All that is mounted for a command with these mounts, shallowest first."""
        # A concealed path may have been created since the last run.
        covers = [_cover(path, target) for path, target in self._covered if os.path.exists(path)]
        # A command's mount replaces what was there, but may be a copy with the same secrets in it.
        replaced = {mount.target for mount in mounts}
        covers = [cover for cover in covers if self._shown_by(cover.target, replaced) not in replaced]
        covers += (cover for mount in mounts for cover in self._covers_in_copy(mount))
        by_target = {layer.target: layer for layer in (*self._mounts, *covers, *self._fixed, *mounts)}
        for target in by_target:
            _refuse_links_on_the_way(target, by_target, replaced)
        return sorted(by_target.values(), key=lambda layer: len(layer.target.parts))

    def arguments(
        self, layers: Sequence[Layer], descriptor: Callable[[bytes], int], devices: Mapping[Path, Path]
    ) -> Iterator[object]:
        yield from ("--proc", "/proc", "--dev", "/dev", "--dir", "/run")
        for target, node in devices.items():
            yield from ("--dev-bind", node, target)
        if os.getuid() == 0:
            # Root owns the kernel's settings, and needs no capability to read or write them.
            for path in filter(os.path.exists, (f"/proc/{name}" for name in _KERNEL_SECRETS)):
                yield from ("--dev-bind", devices.get(_NOTHING, _NOTHING), path)
            yield from ("--remount-ro", "/proc")
        for target, content in self._files.items():
            yield from ("--perms", "0644", "--file", descriptor(content), target)
        for target, destination in self._links.items():
            yield from ("--symlink", destination, target)
        for layer in layers:
            match layer:
                case Mount(source, target, writable):
                    yield from ("--bind" if writable else "--ro-bind", source, target)
                case Scratch(target):
                    yield from ("--tmpfs", target)
                case Replacement(target, content):
                    mode = "0555" if content else "0444"
                    yield from ("--perms", mode, "--ro-bind-data", descriptor(content), target)
        yield from ("--remount-ro", "/")

    def _showing(self, paths: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
        """Each of the host's `paths`, with each place where a mount shows it."""
        for path in paths:
            for mount in self._mounts:
                if path.is_relative_to(mount.source):
                    yield path, mount.target / path.relative_to(mount.source)

    def _covers_in_copy(self, mount: Mount) -> Iterator[Layer]:
        for path in self._concealed if mount.target not in self._empty else ():
            if mount.target in path.parents:
                copy = real(mount.source) / path.relative_to(mount.target)
                if os.path.exists(copy) and real(copy) == copy:
                    yield _cover(copy, path)

    def _shown_by(self, target: Path, replaced: set[Path]) -> Path | None:
        targets = replaced.union(mount.target for mount in self._mounts)
        return next((above for above in target.parents if above in targets), None)


def _cover(path: Path, target: Path) -> Layer:
    return Scratch(target) if os.path.isdir(path) else Replacement(target)


def _refuse_links_on_the_way(target: Path, layers: Mapping[Path, Layer], replaced: set[Path]) -> None:
    """bubblewrap would follow a link that an earlier run left, and create the mount point on the host."""
    below = next((layers[above] for above in target.parents if above in layers), None)
    if isinstance(below, Mount) and below.target in replaced:
        inner = target.relative_to(below.target)
        for step in (inner, *inner.parents[:-1]):
            if os.path.islink(below.source / step):
                raise FixhuntError(
                    f"The sandbox cannot mount {target}, because {below.target / step} is a symbolic link.",
                    "Make it a plain folder, or stop the command from replacing it.",
                )
