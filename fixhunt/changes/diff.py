"""The hunks since a commit, as a source of sites: for fixes that are applied already."""

from dataclasses import dataclass, replace
from pathlib import Path

from fixhunt.changes.hunks import hunk_fixes, is_text
from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes
from fixhunt.domain.result import ScanResult
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git
from fixhunt.planning.plan import CheckoutPlan
from fixhunt.trial.patch import Modes
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Workspace

_EXECUTABLE, _SUBMODULE, _ABSENT = "100755", "160000", "000000"
_PERMISSIONS = {"100644": 0o644, _EXECUTABLE: 0o755, _ABSENT: None}  # by git's mode; links have none


@dataclass(frozen=True, slots=True)
class DiffSource:
    ref: str

    def collect(self, plan: CheckoutPlan, workspace: Workspace, record: ResultBuilder[ScanResult]) -> FixSet:
        commit = _fork_point(self.ref, workspace)
        checkout, passed_over = _rewind_to(commit, workspace)
        record.update(base=commit)
        record.progress.chose("base", commit[:12], f"where the checkout parted from {self.ref}")
        if passed_over:
            record.note(f"Not text, so their change is untested: {some_of(sorted(passed_over))}.")
        return replace(hunk_fixes(checkout, plan, workspace, record), is_applied=True)


def _rewind_to(commit: str, workspace: Workspace) -> tuple[Changes, list[str]]:
    """Take the workspace back to the commit.

    Gives the text files that differ, as the checkout has them, and the names of the other files that do.
    """
    directory = workspace.project.directory
    # Plumbing, because `git diff` may write the user's index.
    raw = run_users_git(directory, "diff-index", "-z", "--relative", "--no-renames", commit, "--", ".")
    fields = raw.decode(errors="surrogateescape").split("\0")
    modes = {file: record[1:].split()[:2] for record, file in zip(fields[::2], fields[1::2], strict=False)}
    regular = [file for file in modes if all(mode in _PERMISSIONS for mode in modes[file])]
    old_files = _files_at(commit, [f for f in modes if modes[f][0] not in (_ABSENT, _SUBMODULE)], workspace)
    before = {file: old_files[file].read_bytes() for file in regular if file in old_files}
    pairs = {file: (before.get(file), workspace.read(file)) for file in regular}
    unplain = {
        file: Modes(*(_PERMISSIONS[mode] for mode in modes[file]))
        for file in regular
        if _needs_a_header(modes[file], *pairs[file])
    }
    changed = {file: pair for file, pair in pairs.items() if pair[0] != pair[1] or file in unplain}
    text = {file: pair for file, pair in changed.items() if all(map(is_text, pair))}
    # The old code may need a binary file or a link that has since been renamed or removed.
    gone = [file for file in old_files if modes[file][1] == _ABSENT and file not in text]
    workspace.bring_back({file: old_files[file] for file in gone})
    workspace.rewind(
        {file: old for file, (old, _) in text.items()},
        {file: unplain[file] for file in unplain if file in text},
    )
    passed_over = [file for file in modes if file not in regular or (file in changed and file not in text)]
    return {file: new for file, (_, new) in text.items()}, passed_over


def _needs_a_header(modes: list[str], old: bytes | None, new: bytes | None) -> bool:
    """A plain diff says nothing of the executable bit, nor that an empty file comes or goes."""
    if modes.count(_EXECUTABLE) == 1:
        return True
    return {old, new} == {None, b""}


def _fork_point(ref: str, workspace: Workspace) -> str:
    """Like a pull request: what the base branch gained since is not part of the change."""
    directory = workspace.project.directory
    if not (workspace.project.root / ".git").exists():
        raise FixhuntError(f"--base needs a git repository, and {directory} is not in one.")
    try:
        commit = run_users_git(directory, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except FixhuntError as error:
        raise FixhuntError(
            f"There is no commit {ref} in this repository.", "In a shallow clone, fetch it first."
        ) from error
    try:
        return run_users_git(directory, "merge-base", commit.decode().strip(), "HEAD").decode().strip()
    except FixhuntError:
        return commit.decode().strip()  # a shallow clone knows no common ancestor


def _files_at(commit: str, files: list[str], workspace: Workspace) -> dict[str, Path]:
    """As a checkout would write them, line endings and all."""
    folder, index = workspace.scratch / "base", {"GIT_INDEX_FILE": str(workspace.scratch / "base.index")}
    root, paths = workspace.project.root, {file: workspace.project.subfolder / file for file in files}
    run_users_git(root, "-c", "core.splitIndex=false", "read-tree", commit, env=index)
    listed = b"\0".join(map(bytes, paths.values()))
    run_users_git(root, "checkout-index", "-z", "--stdin", f"--prefix={folder}/", stdin=listed, env=index)
    return {file: folder / path for file, path in paths.items()}
