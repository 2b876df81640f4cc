"""Between changed files and a patch, through git."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read
from fixhunt.trial.git import run_git
from fixhunt.trial.tree import memory_folder

# With git's own header, `git apply` in a subfolder of a repository would skip every file in silence.
_GIT_HEADER = re.compile(r"^(?:diff --git|index|new file mode|deleted file mode) [^\n]*\n", re.MULTILINE)


def make_patch(changes: Changes, read: Read, context: int = 3) -> str:
    if not changes:
        return ""
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-", dir=memory_folder()) as scratch:
        _write(Path(scratch, "a"), changes, read)
        _write(Path(scratch, "b"), changes, changes.get)
        options = ["--no-index", "--no-prefix", "--no-renames", "--text", f"--unified={context}"]
        patch = run_git(Path(scratch), "-c", "core.quotePath=false", "diff", *options, "a", "b", ok=(0, 1))
    return _GIT_HEADER.sub("", patch.decode(errors="surrogateescape"))


def apply_patch(patch: str, files: Iterable[str], read: Read) -> Changes:
    """The files as `git apply` leaves them."""
    files = list(files)
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-", dir=memory_folder()) as scratch:
        folder = Path(scratch, "project")
        _write(folder, files, read)
        run_git(folder, "apply", "--whitespace=nowarn", stdin=patch.encode(errors="surrogateescape"))
        return {file: (folder / file).read_bytes() if (folder / file).exists() else None for file in files}


def _write(folder: Path, files: Iterable[str], read: Read) -> None:
    folder.mkdir()
    for file in files:
        if (content := read(file)) is not None:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
