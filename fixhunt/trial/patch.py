"""Between changed files and a patch, through git, in folders that no sandbox ever sees."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.errors import FixhuntError

Read = Callable[[str], bytes | None]

# With git's own header, `git apply` in a subfolder of a repository would skip every file in silence.
_GIT_HEADER = re.compile(r"^(?:diff --git|index|new file mode|deleted file mode) [^\n]*\n", re.MULTILINE)


def make_patch(changes: Changes, read: Read) -> str:
    if not changes:
        return ""
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-") as scratch:
        _write(Path(scratch, "a"), changes, read)
        _write(Path(scratch, "b"), changes, changes.get)
        options = ["--no-index", "--no-prefix", "--no-renames", "--text"]
        done = _git(Path(scratch), "-c", "core.quotePath=false", "diff", *options, "a", "b")
    if done.returncode not in (0, 1):
        raise FixhuntError("git could not make the patch.", detail=done.stderr.decode(errors="replace"))
    return _GIT_HEADER.sub("", done.stdout.decode(errors="surrogateescape"))


def apply_patch(patch: str, files: Iterable[str], read: Read) -> Changes:
    """The files as `git apply` leaves them."""
    files = list(files)
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-") as scratch:
        folder = Path(scratch, "project")
        _write(folder, files, read)
        done = _git(folder, "apply", "--whitespace=nowarn", stdin=patch.encode(errors="surrogateescape"))
        if done.returncode != 0:
            raise FixhuntError("git could not apply the patch.", detail=done.stderr.decode(errors="replace"))
        return {file: (folder / file).read_bytes() if (folder / file).exists() else None for file in files}


def _write(folder: Path, files: Iterable[str], read: Read) -> None:
    folder.mkdir()
    for file in files:
        if (content := read(file)) is not None:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # The user's git configuration could convert line endings or colour the patch.
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": os.devnull}
    try:
        return subprocess.run(["git", *arguments], cwd=folder, env=env, input=stdin, capture_output=True)
    except FileNotFoundError as error:
        raise FixhuntError("git is not installed.", "Install git and run this again.") from error
