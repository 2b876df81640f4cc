"""Puts a patch on a branch as one commit, from a repository that no tested code has touched.

GitHub makes the commit, so that it is signed. git then moves the branch, because only a push can say
"if the branch is still at this commit": the REST API either forces, or takes any ancestor.
"""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fixhunt.domain.text import encodable
from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError, repeat
from fixhunt.github.checkout import check_out_commit
from fixhunt.github.commits import create_commit
from fixhunt.github.git import Git, GitError
from fixhunt.github.lfs import pointers_in
from fixhunt.github.pulls import BRANCH_PREFIX
from fixhunt.github.repository import Repository

_BRANCH = re.compile(rf"{BRANCH_PREFIX}[\w-]+(?:[./][\w-]+)*", re.ASCII)

# The trailers that seal a commit. One that was added to a branch may rest on people's work, so it is
# never replaced.
_REPLACEABLE = "Fixhunt-Tree"
_ADDED = "Fixhunt-Added"

# GitHub's own troubles, and lost races, after which the next try looks at the branch again.
_MOMENTARY = re.compile(
    r"\((?:failure|failed|stale info|failed to update ref)\)|fatal error in commit_refs|due to timeout"
    r"|cannot lock ref(?!.*exists; cannot create)|not our ref"
)


class BranchTakenError(FixhuntError):
    """Someone else has committed to the branch, so it stays as it is."""


class ProtectedPathError(FixhuntError):
    """The patch changes .github/."""


class PushRefusedError(FixhuntError):
    """A rule, or the lack of a permission, forbids the push."""


def push_patch(
    repository: Repository, *, base: str, patch: str, branch: str, message: str, scratch: Path | None = None
) -> str:
    """Make `branch` one commit, of `patch` on the commit `base`, and return its id. Safe to repeat.

    The work is done in a new folder under `scratch`, which is removed afterwards.
    """
    if not _BRANCH.fullmatch(branch):
        raise FixhuntError(
            f"fixhunt pushes only to plainly named {BRANCH_PREFIX}… branches, not to {branch!r}."
        )
    with _staged(repository, base, patch, branch, scratch) as git:
        return repeat(lambda: _replace(git, branch, message))


def add_commit(
    repository: Repository, *, base: str, patch: str, branch: str, message: str, scratch: Path | None = None
) -> str:
    """Add `patch` to anyone's `branch`, only if that is at `base`, and return the commit. Safe to repeat."""
    with _staged(repository, base, patch, branch, scratch) as git:
        return repeat(lambda: _add(git, branch, message))


@contextmanager
def _staged(
    repository: Repository, base: str, patch: str, branch: str, scratch: Path | None
) -> Iterator[Git]:
    """A checkout of `base` with the patch in its index, from which to push to `branch`."""
    repository.require_writable()
    if branch == repository.details.default_branch:
        raise PushRefusedError(f"fixhunt never pushes to the default branch, which {branch} is.")
    if scratch:
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="fixhunt-push-", dir=scratch) as folder:
        git = Git(repository, Path(folder, "repository").absolute())
        check_out_commit(repository, git.folder, base)
        _stage(git, patch.encode(errors="surrogateescape"))
        try:
            yield git
        except (GitError, GitHubError) as error:
            if isinstance(error, GitHubError) and error.transient:
                raise
            raise PushRefusedError(
                f"GitHub refused the push of {branch} to {repository.full_name}.",
                "Check that the App or the token may write contents, and that no rule forbids the branch.",
                error.detail or error.cause,
            ) from error


def _stage(git: Git, patch: bytes) -> None:
    """By way of the work tree, whose line ends the patch has: .gitattributes may store others."""
    try:
        # Each direction lists one side of a rename.
        listed = b"".join(git.run("apply", "--numstat", "-z", *way, stdin=patch) for way in [(), ("-R",)])
        paths = {entry.split(b"\t", 2)[2] for entry in listed.split(b"\0") if entry}
        if any(path.split(b"/")[0].lower() == b".github" for path in paths):
            raise ProtectedPathError("The patch changes .github/, which fixhunt never does.")
        _refuse_parts(git, paths)
        git.run("apply", "--whitespace=nowarn", stdin=patch)
        names = b"".join(path + b"\0" for path in sorted(paths))
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
    except GitError as error:
        raise FixhuntError("The patch does not apply to its commit.", detail=error.detail) from error
    if not git.run("diff-index", "--cached", "--name-only", "HEAD"):
        raise FixhuntError("The patch changes nothing.")


def _refuse_parts(git: Git, paths: set[bytes]) -> None:
    """A commit holds only a reference to a submodule or an LFS file, which a patch would destroy."""
    parts = {*git.gitlinks(), *pointers_in(git)}
    for path in sorted(Path(os.fsdecode(path)) for path in paths):
        if not parts.isdisjoint(map(str, [path, *path.parents])):
            raise FixhuntError(
                f"The patch changes a submodule or an LFS file, which fixhunt never does: {str(path)!r}."
            )


def _replace(git: Git, branch: str, message: str) -> str:
    seal = _staged_seal(git, _REPLACEABLE)
    tip = _tip(git, branch)
    if tip:
        found = _our_seal(git, tip, _REPLACEABLE)
        if found == seal:
            return tip
        if not found:
            raise BranchTakenError(
                f"{branch} holds a commit that fixhunt did not make, so it was left as it is.",
                "Delete the branch to let fixhunt push again.",
            )
    return _move(git, branch, tip, message, seal)


def _add(git: Git, branch: str, message: str) -> str:
    seal = _staged_seal(git, _ADDED)
    tip = _tip(git, branch)
    if tip == git.line("rev-parse", "HEAD"):
        return _move(git, branch, tip, message, seal)  # a fast-forward, since `tip` is the commit's parent
    if tip and _our_seal(git, tip, _ADDED) == seal:
        return tip
    raise BranchTakenError(f"{branch} has moved since it was scanned, so it was left as it is.")


def _tip(git: Git, branch: str) -> str:
    """The branch's commit, fetched. Empty if there is no such branch."""
    ref = f"refs/heads/{branch}"
    return git.fetch(ref) if ref in git.remote("ls-remote", "--heads", "--", git.url, ref).split() else ""


def _move(git: Git, branch: str, tip: str, message: str, seal: str) -> str:
    """Point the branch at a new commit, only if it is still at `tip`, or still absent if that is empty."""
    ref = f"refs/heads/{branch}"
    commit = create_commit(git, f"{encodable(message).strip()}\n\n{seal}\n")
    try:
        git.remote("fetch", "--no-tags", "--negotiation-tip=HEAD", "--", git.url, commit)
        git.remote("push", f"--force-with-lease={ref}:{tip}", "--", git.url, f"{commit}:{ref}")
    except GitError as error:
        if _MOMENTARY.search(error.detail):
            raise GitHubError(f"GitHub did not complete the push of {branch}.", detail=error.detail) from None
        raise
    return commit


def _our_seal(git: Git, commit: str, trailer: str) -> str | None:
    """A token's user commits under our name too, but whatever they add, amend or rebase breaks the seal."""
    head, _, message = git.line("cat-file", "commit", commit).partition("\n\n")
    fields = re.match(r"tree (\w+)\nparent (\w+)\nauthor (.*) <", head)
    if not fields or not git.repository.is_us(fields[3]):
        return None
    seal = _seal(trailer, fields[1], fields[2])
    return seal if message.endswith(seal) else None


def _staged_seal(git: Git, trailer: str) -> str:
    return _seal(trailer, git.line("write-tree"), git.line("rev-parse", "HEAD"))


def _seal(trailer: str, tree: str, parent: str) -> str:
    return f"{trailer}: {tree[:16]} on {parent[:16]}"
