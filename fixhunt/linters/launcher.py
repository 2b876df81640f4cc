"""A release that only the project's package manager can start, such as a gem in a bundle."""

from dataclasses import replace
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.linters.place import Place
from fixhunt.linters.release import Release, choose_release, supported
from fixhunt.linters.spec import ToolSpec
from fixhunt.project import Project
from fixhunt.settings import Settings

_SECONDS = 120


def has_launcher(spec: ToolSpec, project: Project) -> bool:
    signs = spec.release.launcher.detect if spec.release.launcher else {}
    return any(
        pattern.search(project.text(file))
        for glob, pattern in signs.items()
        for file in project.glob(glob, upwards=True)
    )


def launched_release(
    spec: ToolSpec, project: Project, place: Place, settings: Settings, wanted: str | None
) -> Release:
    """The release that the project's package manager starts.

    Asks in the sandbox, since the manifest is a program. If none starts there, the one on PATH serves.
    """
    launcher, program = spec.release.launcher, spec.release.program
    assert launcher is not None
    command = [*launcher.command, program, *spec.release.version_arguments]
    done = place.run(["env", *command], timeout=_SECONDS)  # env turns a missing program into an exit status
    last_line = done.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    found = spec.release.version_pattern.search(last_line) if done.exit == 0 else None
    if found and (wanted is None or wanted.strip().removeprefix("v") == found[1]):
        release = Release(found[1], launcher.origin, Path(program), launcher=tuple(launcher.command))
        return supported(spec, release, settings)
    if found:
        return choose_release(spec, project, settings, wanted)
    cause = f"The {spec.name} {launcher.origin} does not start: `{' '.join(command)}` fails."
    try:
        other = choose_release(spec, project, settings, wanted)
    except FixhuntError as error:
        raise FixhuntError(cause, launcher.remedy, done.stderr.decode(errors="replace")[-2000:]) from error
    note = f"{cause} These are the fixes of {other.version}, {other.origin}. {launcher.remedy}"
    return replace(other, note=note)
