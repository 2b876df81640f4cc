"""How a copy of the project is put before the programs that run in it.

A sandbox that can mount shows every copy at the same path. Any other leaves it where it lies on the host,
so that whatever names the checkout must be led to the copy instead.
"""

import os
import re
import stat
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Protocol

from fixhunt.sandbox.command import Mount, Sandbox
from fixhunt.sandbox.pythons import is_environment, managed_programs
from fixhunt.trial.layer import EXCHANGE, HOME, OUTSIDE, PACKAGE_CACHES, PROJECT, TMP, Layer
from fixhunt.trial.places import Places
from fixhunt.trial.pointers import SetupPlace, global_editables
from fixhunt.trial.relocation import Relocation
from fixhunt.trial.tree import walk

# Anywhere else, these tools would name an environment after the path of the one copy that made it.
_IN_THE_PROJECT = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}


class Placement(Protocol):
    """Where a copy appears to the programs in it. Throughout, `top` is the host's folder that holds one."""

    has_lasting_paths: bool  # what set-up makes works in later scans too, so it can be cached
    turn: AbstractContextManager[object]  # held for as long as a copy is in use

    def for_copy(self, layer: Layer, top: Path) -> Layer:
        """What a copy of this layer must hold."""

    def for_setup(self, snapshot: Layer) -> Layer:
        """What set-up starts from. It must not be able to install into the user's own environments."""

    def after_setup(self, folder: Path, top: Path) -> None:
        """Add to the folder of what set-up made whatever other copies need in order to use it."""

    def share_environments(self, layer: Layer, top: Path) -> list[Mount]:
        """Give a copy the layer's package folders. A run in it needs the mounts that come back."""

    def inside(self, path: str, top: Path) -> Path:
        """Where a program sees this path of the copy."""

    def seen_at(self, mount: Mount) -> Path:
        """Where a program sees a file or folder that its command mounts."""

    def relocate(self, text: str, top: Path) -> str:
        """The text, with the checkout's path leading to the copy."""

    def steady(self, output: bytes, top: Path) -> bytes:
        """What a run wrote, with one name for each folder beside the project, whichever copy it had."""

    def variables(self, env: Mapping[str, str], top: Path) -> Mapping[str, str]:
        """What to lay over the sandbox's variables, for a run that wants these."""

    def import_variables(self, cwd: Path) -> Mapping[str, str]:
        """The variables that make the project's own commands import the copy's code."""


class Mounted:
    """Copies appear at `mount_at`. If that is the checkout's path, editable installs resolve to them."""

    has_lasting_paths = True

    def __init__(self, sandbox: Sandbox, mount_at: Path) -> None:
        self.turn: AbstractContextManager[object] = nullcontext()
        self._users_environments = {f"{OUTSIDE}{folder}": folder for folder in sandbox.environments}
        self._places = {PROJECT: mount_at, HOME: sandbox.home, TMP: Path("/tmp"), OUTSIDE: Path("/")}

    def for_copy(self, layer: Layer, top: Path) -> Layer:
        return layer

    def for_setup(self, snapshot: Layer) -> Layer:
        outside = self._users_environments
        folders = (str(f) for path in outside for f in reversed([Path(path), *Path(path).parents[:-1]]))
        return (snapshot | Layer(dict.fromkeys(folders), outside)).copied_whole()

    def after_setup(self, folder: Path, top: Path) -> None:
        pass

    def share_environments(self, layer: Layer, top: Path) -> list[Mount]:
        copied = [p for p in self._users_environments if p in layer.files and p not in layer.environments]
        writable = [PROJECT, HOME, TMP, EXCHANGE, *copied]
        mounts = [Mount(top / path, self.inside(path, top), writable=True) for path in writable]
        for path, source in layer.environments.items():
            target = self.inside(path, top)
            mounts.append(Mount(source, target))
            for cache in (source / name for name in PACKAGE_CACHES):
                if cache.is_dir() and not cache.is_symlink():
                    (top / path / cache.name).mkdir()
                    mounts.append(Mount(top / path / cache.name, target / cache.name, writable=True))
        return mounts

    def inside(self, path: str, top: Path) -> Path:
        part, _, rest = path.partition("/")
        return self._places.get(part, Path(f"/run/fixhunt-{part}")) / rest

    def seen_at(self, mount: Mount) -> Path:
        return mount.target

    def relocate(self, text: str, top: Path) -> str:
        return text

    def steady(self, output: bytes, top: Path) -> bytes:
        return output

    def variables(self, env: Mapping[str, str], top: Path) -> Mapping[str, str]:
        return env

    def import_variables(self, cwd: Path) -> Mapping[str, str]:
        return {}


class Relocated:
    """Copies stay in the scan's scratch folder, and the sandbox lets a run read only its own.

    So a path that still leads to the checkout makes a run fail. It can never load the unfixed code.
    """

    has_lasting_paths = True

    def __init__(self, sandbox: Sandbox, root: Path, scratch: Path) -> None:
        self.turn: AbstractContextManager[object] = nullcontext()
        self._environ = sandbox.environ
        self._shown = scratch / "shown"
        self._places = Places(sandbox, root, scratch)
        on_path = map(Path, sandbox.environ.get("PATH", "").split(os.pathsep))
        prefixes = {folder.parent for folder in (*on_path, *managed_programs()) if folder.is_absolute()}
        installations = [p for p in prefixes if not p.is_relative_to(root) and not is_environment(p)]
        editables = global_editables(root, sorted({*installations, Path("/usr/local")}))
        self._relocation = Relocation(self._places, editables, sandbox.concealed, scratch / "corrected")
        self._lock = threading.Lock()
        self._moved: dict[tuple[int, Path], tuple[Layer, Layer]] = {}  # holding a layer keeps its id its own

    def for_copy(self, layer: Layer, top: Path) -> Layer:
        with self._lock:
            if (id(layer), top) not in self._moved:
                self._moved[id(layer), top] = layer, self._relocation.moved(layer, top)
            return self._moved[id(layer), top][1]

    def for_setup(self, snapshot: Layer) -> Layer:
        return self._relocation.copied_whole(self._relocation.with_users_environments(snapshot))

    def after_setup(self, folder: Path, top: Path) -> None:
        SetupPlace.note(folder, top)

    def share_environments(self, layer: Layer, top: Path) -> list[Mount]:
        own = [top / part for part in (PROJECT, HOME, TMP, EXCHANGE, OUTSIDE)]
        return [
            *(Mount(folder, folder, writable=True) for folder in own),
            *(Mount(folder, folder) for folder in layer.environments.values()),
        ]

    def inside(self, path: str, top: Path) -> Path:
        return top / path

    def seen_at(self, mount: Mount) -> Path:
        """Behind a link, so that nothing that lies beside the source seems to be there too."""
        link = self._shown / mount.target.relative_to("/")
        if not link.is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):  # another thread made it
                link.symlink_to(mount.source)
        return link

    def relocate(self, text: str, top: Path) -> str:
        return self._places.led_to_own_tmp(self._places.led_to_copy(text, top), top)

    def steady(self, output: bytes, top: Path) -> bytes:
        return self._places.as_on_host(output, top)

    def variables(self, env: Mapping[str, str], top: Path) -> Mapping[str, str]:
        wanted = {**_IN_THE_PROJECT, **self._environ, **env}
        relocated = {name: self.relocate(value, top) for name, value in wanted.items()}
        return relocated | {"HOME": str(top / HOME), "TMPDIR": str(top / TMP)}

    def import_variables(self, cwd: Path) -> Mapping[str, str]:
        return {}


class Unmounted:
    """Without a sandbox, copies stay in the scan's scratch folder, and the checkout stays in sight."""

    has_lasting_paths = False

    def __init__(self, sandbox: Sandbox, root: Path, scratch: Path) -> None:
        # What set-up installs only works at the path where it ran, so one copy serves all runs.
        self.turn: AbstractContextManager[object] = threading.Lock()
        self._environ = sandbox.environ
        self._checkout = re.compile(rf"(?<![\w/.-]){re.escape(str(root))}(?![\w.-])")
        self._links = _Links(root, scratch / "links")

    def for_copy(self, layer: Layer, top: Path) -> Layer:
        return self._links.kept_inside(layer)

    def for_setup(self, snapshot: Layer) -> Layer:
        # Even in a copy, the environments' scripts would point at the originals.
        return Layer({p: source for p, source in snapshot.files.items() if p not in snapshot.environments})

    def after_setup(self, folder: Path, top: Path) -> None:
        pass

    def share_environments(self, layer: Layer, top: Path) -> list[Mount]:
        for path, source in layer.environments.items():
            (top / path).rmdir()
            (top / path).symlink_to(source)
        return []

    def inside(self, path: str, top: Path) -> Path:
        return top / path

    def seen_at(self, mount: Mount) -> Path:
        return mount.source

    def relocate(self, text: str, top: Path) -> str:
        return self._checkout.sub(lambda _: str(top / PROJECT), text)

    def steady(self, output: bytes, top: Path) -> bytes:
        return output

    def variables(self, env: Mapping[str, str], top: Path) -> Mapping[str, str]:
        relocated = {name: self.relocate(value, top) for name, value in {**self._environ, **env}.items()}
        return relocated | {"TMPDIR": str(top / TMP)}

    def import_variables(self, cwd: Path) -> Mapping[str, str]:
        # Editable installs point at the original, which must be neither loaded nor given bytecode.
        folders = [cwd / "src", cwd, self._environ.get("PYTHONPATH")]
        return {"PYTHONPATH": ":".join(str(f) for f in folders if f), "PYTHONDONTWRITEBYTECODE": "1"}


class _Links:
    """Keeps links inside the copy. One that led back to the checkout would load the unfixed code."""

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
        # A package folder is shared as a link, and whatever is reached through that is the original.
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
        shared = tuple(f"{path}/" for path in layer.environments)
        links = (path for path, status in walk(folder) if stat.S_ISLNK(status.st_mode))
        targets = (self._target(f"{environment}/{path}", folder / path) for path in links)
        return any(target and not f"{target}/".startswith(shared) for target in targets)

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
