"""Between changed files and a patch, through git."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fixhunt.domain.fix import Changes
from fixhunt.git import run_git
from fixhunt.languages.language import Read
from fixhunt.trial.tree import memory_folder

# With git's own header, `git apply` in a subfolder of a repository would skip every file in silence.
_GIT_HEADER = re.compile(r"^(?:diff --git|index|new file mode|deleted file mode) [^\n]*\n", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Modes:
    """A file's permissions before and after a change. None stands for no file."""

    old: int | None
    new: int | None


@dataclass(frozen=True, slots=True)
class Patcher:
    """Makes patches for one folder of a repository."""

    read: Read
    subfolder: Path = Path()
    # The files whose change a plain diff can't state: another mode, or an empty file that comes or goes.
    modes: Mapping[str, Modes] = field(default_factory=dict)

    def make(self, changes: Changes) -> str:
        plain = {file: content for file, content in changes.items() if file not in self.modes}
        with_modes = (self._with_header(file, changes[file]) for file in changes if file in self.modes)
        return make_patch(plain, self.read) + "".join(with_modes)

    def between(self, earlier: Changes, later: Changes) -> str:
        """The patch that leads to the later changes, once that of the earlier ones is applied."""

        def read(file: str) -> bytes | None:
            return earlier[file] if file in earlier else self.read(file)

        wanted = {file: self.read(file) for file in earlier} | dict(later)
        modes = {file: each for file, each in self.modes.items() if file not in earlier}
        changes = {file: text for file, text in wanted.items() if text != read(file) or file in modes}
        return Patcher(read, self.subfolder, modes).make(changes)

    def applied(self, patch: str, files: Iterable[str]) -> Changes:
        """The files as `git apply` leaves them."""
        subfolder = self.subfolder if self.modes else Path()
        return apply_patch(patch, files, self.read, subfolder) if patch else {}

    def _with_header(self, file: str, content: bytes | None) -> str:
        """Under git's own header, paths start at the repository's root."""
        path, modes = str(self.subfolder / file), self.modes[file]
        with tempfile.TemporaryDirectory(prefix="fixhunt-patch-", dir=memory_folder()) as scratch:
            for side, text, mode in [("a", self.read(file), modes.old), ("b", content, modes.new)]:
                _write(Path(scratch, side), [path], {path: text}.get)
                if text is not None and mode:
                    Path(scratch, side, path).chmod(mode)
            # The blank line ends a header that has no hunk, or the next file's lines would be read into it.
            return _diff(Path(scratch), context=3) + "\n"


def make_patch(changes: Changes, read: Read, context: int = 3) -> str:
    if not changes:
        return ""
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-", dir=memory_folder()) as scratch:
        _write(Path(scratch, "a"), changes, read)
        _write(Path(scratch, "b"), changes, changes.get)
        return _GIT_HEADER.sub("", _diff(Path(scratch), context))


def _diff(folder: Path, context: int) -> str:
    """From the files in `a` to those in `b`."""
    options = ["--no-index", "--no-prefix", "--no-renames", "--text", f"--unified={context}"]
    patch = run_git(folder, "-c", "core.quotePath=false", "diff", *options, "a", "b", ok=(0, 1))
    return patch.decode(errors="surrogateescape")


def apply_patch(patch: str, files: Iterable[str], read: Read, subfolder: Path = Path()) -> Changes:
    """The files as `git apply` leaves them, when it is run in that subfolder of a repository."""
    files = list(files)
    with tempfile.TemporaryDirectory(prefix="fixhunt-patch-", dir=memory_folder()) as scratch:
        root, repository = Path(scratch, "project"), Path(scratch, "repository")
        folder = root / subfolder
        _write(folder, files, read)
        command, given = ["apply", "--whitespace=nowarn"], patch.encode(errors="surrogateescape")
        if subfolder.parts:
            run_git(folder, "init", "--quiet", "--bare", "--template=", repository=repository)
            run_git(folder, f"--work-tree={root}", *command, stdin=given, repository=repository)
        else:
            run_git(folder, *command, stdin=given)
        return {file: (folder / file).read_bytes() if (folder / file).exists() else None for file in files}


def _write(folder: Path, files: Iterable[str], read: Read) -> None:
    folder.mkdir(parents=True)
    for file in files:
        content = read(file)
        if content is not None:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
