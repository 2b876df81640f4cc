"""Commits a patch and pushes it to a branch of ours, from a repository that no tested code has touched."""

import os
import re
import tempfile
from pathlib import Path

import httpx

from fixhunt.domain.text import encodable
from fixhunt.errors import FixhuntError
from fixhunt.github.api import repeat
from fixhunt.github.checkout import check_out_commit
from fixhunt.github.git import Git, GitError
from fixhunt.github.lfs import pointers_in
from fixhunt.github.pulls import BRANCH_PREFIX
from fixhunt.github.repository import Repository

_BRANCH = re.compile(rf"{BRANCH_PREFIX}[\w-]+(?:[./][\w-]+)*", re.ASCII)


class BranchTakenError(FixhuntError):
    """Someone else has committed to the branch, so it stays as it is."""


class ProtectedPathError(FixhuntError):
    """The patch changes .github/."""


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
    repository.require_writable()
    if branch == repository.details.default_branch:
        raise FixhuntError(f"fixhunt never pushes to the default branch, which {branch} is.")
    if scratch:
        scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="fixhunt-push-", dir=scratch) as folder:
        git = Git(repository, Path(folder, "repository").absolute())
        check_out_commit(repository, git.folder, base)
        _stage(git, patch.encode(errors="surrogateescape"))
        tree = git.line("write-tree")
        seal = _seal(tree, base.lower())
        commit = git.line(
            *("commit-tree", "-p", base, tree),
            stdin=f"{encodable(message).strip()}\n\n{seal}\n".encode(),
            config={"user.name": repository.account.login, "user.email": _email(repository)},
        )
        try:
            return repeat(lambda: _publish(git, branch, commit, seal))
        except GitError as error:
            raise FixhuntError(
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


def _publish(git: Git, branch: str, commit: str, seal: str) -> str:
    ref, tip = f"refs/heads/{branch}", ""
    if ref in git.remote("ls-remote", "--heads", "--", git.url, ref).split():
        tip = git.fetch(ref)
        if not (found := _our_seal(git, tip)):
            raise BranchTakenError(
                f"{branch} holds a commit that fixhunt did not make, so it was left as it is.",
                "Delete the branch to let fixhunt push again.",
            )
        if found == seal:
            return tip
    # The lease is on what was just seen. An empty one holds only while there is no such branch.
    git.remote("push", f"--force-with-lease={ref}:{tip}", "--", git.url, f"{commit}:{ref}")
    return commit


def _our_seal(git: Git, commit: str) -> str | None:
    """A token's user commits under our name too, but whatever they add, amend or rebase breaks the seal."""
    head, _, message = git.line("cat-file", "commit", commit).partition("\n\n")
    fields = re.match(r"tree (\w+)\nparent (\w+)\nauthor .*\ncommitter .*<(.*)>", head)
    if not fields or fields[3] != _email(git.repository):
        return None
    seal = _seal(fields[1], fields[2])
    return seal if message.endswith(seal) else None


def _seal(tree: str, parent: str) -> str:
    return f"Fixhunt-Tree: {tree[:16]} on {parent[:16]}"


def _email(repository: Repository) -> str:
    """The address by which GitHub credits a commit to the account."""
    account = repository.account
    return f"{account.id}+{account.login}@users.noreply.{httpx.URL(repository.web_url).host}"
