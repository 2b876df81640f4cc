"""Installing a release into the cache."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.linters.registries import LAYOUTS
from fixhunt.linters.release import Release
from fixhunt.linters.spec import ToolSpec

TIMEOUT_SECONDS = 600


def install(spec: ToolSpec, release: Release) -> None:
    """Runs on the host, for its index credentials: the project chose a version number and nothing else."""
    if release.cached is None or release.program.exists():
        return
    failure = f"Could not install {spec.id} {release.version} ({release.origin})."
    remedy = (
        "Check that this release exists and that the package index can be reached, or pass --tool-version."
    )
    try:
        release.cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=release.cached.parent, prefix=".installing-") as scratch:
            folder = Path(scratch, "release")
            command = LAYOUTS[spec.release.registry].install(spec.release.package, release.version, folder)
            done = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
            )
            if done.returncode != 0:
                raise FixhuntError(failure, remedy, done.stderr[-2000:])
            with suppress(OSError):  # another process got there first
                folder.rename(release.cached)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise FixhuntError(failure, remedy, str(error)) from error
    if not release.program.exists():
        raise FixhuntError(
            f"{failure} It has no program {spec.release.program}.", f"Remove {release.cached}."
        )
