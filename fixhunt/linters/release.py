"""Which release of a linter a project uses."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from fixhunt.domain.result import OWN_BUILD
from fixhunt.errors import FixhuntError
from fixhunt.linters.registries import LAYOUTS, with_dependencies
from fixhunt.linters.spec import ReleaseSpec
from fixhunt.linters.template import numbers
from fixhunt.project import Project
from fixhunt.settings import Settings

_VERSION = re.compile(r"\d[0-9A-Za-z.+-]{0,40}")
# The revision may be frozen to a commit, with the tag in a comment.
_HOOK = (
    r"""repo:\s*\S*/NAME(?:\.git)?/?["']?.*\n(?:\s*(?:#.*)?\n)*\s*rev:(?:.*frozen:)?\s*["']?v?(\d+\.[\w.]+)"""
)


class Installable(Protocol):
    """A tool spec, or another program that is found and installed like a linter."""

    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def release(self) -> ReleaseSpec: ...

    @property
    def version_variables(self) -> Mapping[str, str]: ...


@dataclass(frozen=True, slots=True)
class Release:
    version: str
    origin: str
    program: Path  # relative to the scanned folder when the project holds it
    cached: Path | None = None  # its folder in the cache, which may not be filled yet
    home: Path | None = None  # what the sandbox must show of a build that lies elsewhere
    launcher: tuple[str, ...] = ()  # the words before `program`, which is then a bare name
    note: str = ""  # why it is not the project's own release
    python: str = ""  # set for a script, which is installed with its dependencies for that version
    memory: Path | None = None  # a folder for answers of this very program. None if it may change unseen


def choose_release(
    spec: Installable, project: Project, settings: Settings, wanted: str | None = None, *, own: bool = True
) -> Release:
    """The release to use for a project. It installs nothing.

    `own` is False for a stranger's checkout, which has nothing to do with our shell's environment.
    """
    release = _any_release(spec, project, settings, wanted, own=own)
    return supported(spec, release, settings, asked=wanted is not None)


def projects_release(spec: Installable, project: Project, settings: Settings) -> Release | None:
    """The release that the project has installed or pins, if it has one."""
    if spec.release.registry == "none":
        return None
    pin = _pinned(spec, project)
    return installed_release(spec, project) or (pin and _in_cache(spec, settings, *pin))


def supported(spec: Installable, release: Release, settings: Settings, *, asked: bool = False) -> Release:
    """The release itself, or a stand-in if it is too old and was only the project's choice."""
    oldest = spec.release.oldest
    if not oldest or numbers(release.version) >= numbers(oldest):
        return release
    cause = f"{spec.id} {release.version} ({release.origin}) is too old: fixhunt needs {oldest} or newer."
    stand_in = spec.release.stand_in or oldest
    if spec.release.registry == "none":
        raise FixhuntError(cause, f"Update {spec.name}.")
    if asked:
        raise FixhuntError(cause, f"Pass --tool-version {stand_in}.")
    note = f"{cause} These are the fixes of {stand_in}, which may differ; --tool-version chooses another."
    return replace(_in_cache(spec, settings, stand_in, f"in place of {release.version}"), note=note)


def _any_release(
    spec: Installable, project: Project, settings: Settings, wanted: str | None, *, own: bool
) -> Release:
    if spec.release.registry == "none":
        return _system_release(spec, project, settings, wanted)
    installed = installed_release(spec, project) or (_in_active_environment(spec, settings) if own else None)
    if wanted is not None:
        version, origin = wanted.strip().removeprefix("v"), "as asked"
        if not _VERSION.fullmatch(version):
            raise FixhuntError(f"{wanted} is not a version.", f"Write it like {spec.release.default}.")
    elif installed:
        return installed
    elif pin := _pinned(spec, project):
        version, origin = pin
    else:
        default = _in_cache(spec, settings, spec.release.default, "fixhunt's default")
        return (_on_path(spec, project, settings) if own else None) or default
    cached = _in_cache(spec, settings, version, origin)
    if cached.program.exists():
        return cached
    at_hand = installed or (_on_path(spec, project, settings) if own else None)
    return replace(at_hand, origin=origin) if at_hand and at_hand.version == version else cached


def _system_release(spec: Installable, project: Project, settings: Settings, wanted: str | None) -> Release:
    remedy = f"fixhunt cannot install {spec.name}: put it on PATH yourself."
    found = _on_path(spec, project, settings)
    if not found:
        raise FixhuntError(f"There is no working {spec.release.program} on PATH.", remedy)
    if wanted is not None and wanted.strip().removeprefix("v") != found.version:
        raise FixhuntError(f"The {spec.release.program} on PATH is {found.version}, not {wanted}.", remedy)
    return found


def _in_cache(spec: Installable, settings: Settings, version: str, origin: str) -> Release:
    release = spec.release
    folder = settings.cache / "linters" / release.registry / f"{release.package.replace('/', '+')}@{version}"
    program = folder / LAYOUTS[release.registry].installed_programs / release.program
    return Release(version, origin, program, cached=folder, memory=folder)


def for_python(release: Release, version: str) -> Release:
    """The same release in the cache, as a script for this version of Python."""
    assert release.cached is not None
    folder = release.cached.with_name(f"{release.cached.name}-python{version}")
    program = folder / release.program.relative_to(release.cached)
    return replace(release, cached=folder, program=program, python=version)


def installed_release(spec: Installable, project: Project) -> Release | None:
    """The release in the project's environment, by its metadata: its programs run only in the sandbox."""
    layout = LAYOUTS.get(spec.release.registry)
    for name in layout.environments if layout else ():
        for folder in project.glob(name, upwards=True):
            if found := _installed(spec, Project(project.root, folder)):
                program = Path(os.path.relpath(found[1], project.directory))
                return Release(found[0], f"installed in {name}", program)
    return None


def _in_active_environment(spec: Installable, settings: Settings) -> Release | None:
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    folder = Path(active or sys.prefix).resolve()
    if folder == Path(sys.prefix).resolve():
        return None
    found = _installed(spec, Project(folder, folder))
    return found and _with_memory(
        Release(found[0], "installed in the active environment", found[1]), settings
    )


def _installed(spec: Installable, environment: Project) -> tuple[str, Path] | None:
    layout, package = LAYOUTS[spec.release.registry], spec.release.package
    names = (package, package.replace("-", "_"))
    metadata = environment.find(*(layout.metadata.replace("NAME", name) for name in names))
    version = metadata and re.search(layout.metadata_version, environment.text(metadata))
    program = environment.directory / layout.programs / spec.release.program
    return (version[1], program) if version and _VERSION.fullmatch(version[1]) and program.exists() else None


def _pinned(spec: Installable, project: Project) -> tuple[str, str] | None:
    patterns = [*spec.release.pins.items()]
    patterns += LAYOUTS[spec.release.registry].pin_patterns(spec.release.package).items()
    if hook := spec.release.pre_commit:
        patterns.append((".pre-commit-config.y*ml", re.compile(_HOOK.replace("NAME", re.escape(hook)))))
    for glob, pattern in patterns:
        for file in project.glob(glob, upwards=True):
            match = pattern.search(project.text(file))
            if match and _VERSION.fullmatch(match[1]):
                return match[1], f"pinned in {file.name}"
    return None


def _on_path(spec: Installable, project: Project, settings: Settings) -> Release | None:
    found = shutil.which(spec.release.program)
    if not found or Path(found).resolve().is_relative_to(project.root):
        return None
    release = _as_it_says(spec, Path(found).absolute(), "found on PATH")
    return release and _with_memory(release, settings)


def _with_memory(release: Release, settings: Settings) -> Release:
    """Let the answers of one of the user's own programs be kept, for as long as its file stays the same.

    A script, or a link to a version manager, is left out: it starts other files, which may change.
    """
    program = release.program.resolve()
    if program.name != release.program.name or not _starts_with(program, b"\x7fELF"):
        return release
    status = program.stat()
    identity = f"{release.version}-{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"
    memory = settings.cache / "linters" / "found" / f"{program.name}@{identity}"
    # As `home`, the file lies over whatever a project's set-up installs in its place.
    return replace(release, program=program, home=program, memory=memory)


def _starts_with(file: Path, signature: bytes) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return stream.read(len(signature)) == signature
    return False


def own_build(spec: Installable, program: Path) -> Release:
    program = program.resolve()
    release = _as_it_says(spec, program, OWN_BUILD)
    if not release:
        raise FixhuntError(
            f"{program} does not print a version of {spec.id}.", "Name the built program itself."
        )
    is_script = _starts_with(program, b"#!")
    # A script needs the checkout around it.
    return replace(release, home=Project.at(program.parent).root if is_script else program)


def _as_it_says(spec: Installable, program: Path, origin: str) -> Release | None:
    command = [str(program), *spec.release.version_arguments]
    env = {**os.environ, **spec.version_variables}
    try:
        output = subprocess.run(command, capture_output=True, text=True, timeout=30, cwd="/", env=env)
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = spec.release.version_pattern.search(output.stdout)
    return match and Release(match[1], origin, program)


TIMEOUT_SECONDS = 600


def latest_version(spec: Installable) -> str:
    """Ask the package index that releases are installed from."""
    if spec.release.registry not in LAYOUTS:
        raise FixhuntError(f"fixhunt cannot install {spec.name}, so it cannot follow its releases.")
    failure = f"Could not look up the latest release of {spec.id}."
    remedy = "Check that the package index can be reached."
    command = LAYOUTS[spec.release.registry].latest(spec.release.package)
    try:
        done = subprocess.run(command, cwd="/", capture_output=True, text=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FixhuntError(failure, remedy, str(error)) from error
    found = re.search(rf"(?m)(?:^|\()({_VERSION.pattern})\)?$", done.stdout)
    if done.returncode != 0 or not found:
        raise FixhuntError(failure, remedy, done.stderr[-2000:])
    return found[1]


def install(spec: Installable, release: Release) -> None:
    """Install a release into the cache.

    Runs on the host, for its index credentials: the project chose a version number and nothing else.
    """
    if release.cached is None or release.program.exists():
        return
    failure = f"Could not install {spec.id} {release.version} ({release.origin})."
    remedy = (
        "Check that this release exists and that the package index can be reached, or pass --tool-version."
    )

    def command(folder: Path) -> list[str]:
        words = LAYOUTS[spec.release.registry].install(spec.release.package, release.version, folder)
        return with_dependencies(words, release.python) if release.python else words

    install_into(release.cached, command, failure, remedy)
    if not release.program.exists():
        raise FixhuntError(
            f"{failure} It has no program {spec.release.program}.", f"Remove {release.cached}."
        )


def install_into(cached: Path, command: Callable[[Path], list[str]], failure: str, remedy: str) -> None:
    """Have a command fill a folder, which appears in the cache only once it is complete."""
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with (
            _turn_to_fill(cached),
            tempfile.TemporaryDirectory(dir=cached.parent, prefix=".installing-") as scratch,
        ):
            if cached.exists():  # another process has filled it meanwhile
                return
            folder = Path(scratch, "release")
            done = subprocess.run(
                command(folder), cwd=scratch, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
            )
            if done.returncode != 0:
                raise FixhuntError(failure, remedy, done.stderr[-2000:])
            with suppress(OSError):  # another process got there first, where locks don't work
                folder.rename(cached)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FixhuntError(failure, remedy, str(error)) from error


@contextmanager
def _turn_to_fill(cached: Path) -> Iterator[None]:
    """Keeps jobs that need the same release from downloading it side by side."""
    with cached.with_name(f".{cached.name}.lock").open("w") as lock:
        with suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
