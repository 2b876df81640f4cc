"""Fetches one commit, at depth 1, into a folder that doesn't exist yet."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fixhunt.errors import FixhuntError
from fixhunt.github.git import Git, GitError
from fixhunt.github.repository import Repository

_READABLE = "that the App or the token may read contents"


def check_out_pull(repository: Repository, pull_number: int, sha: str, folder: Path) -> None:
    """Check out exactly that commit of a pull request."""
    git, tip = Git.create(repository, folder), None
    with _explained(
        f"Could not fetch commit {sha[:7]} of the pull request.",
        f"If the branch was force-pushed, ask for a new scan. Else check {_READABLE}.",
    ):
        # The base repository has this ref for forks too. It may have moved since the scan was asked for.
        with suppress(GitError):
            tip = git.fetch(f"refs/pull/{pull_number}/head")
        git.check_out(tip if tip == sha else git.fetch(sha))


def check_out_default_branch(repository: Repository, folder: Path) -> str:
    """Check out the default branch, and return the commit at its tip."""
    git = Git.create(repository, folder)
    with _explained(
        f"Could not fetch the default branch of {repository.full_name}.",
        f"Check that it exists, and {_READABLE}.",
    ):
        git.check_out(sha := git.fetch("HEAD"))
    return sha


def check_out_commit(repository: Repository, folder: Path, sha: str) -> None:
    if not re.fullmatch(r"[0-9a-fA-F]{40}", sha):
        raise FixhuntError(f"{sha[:80]!r} is not a commit's full id.")
    git = Git.create(repository, folder)
    with _explained(
        f"Could not fetch commit {sha[:7]} of {repository.full_name}.",
        f"Check that no force-push removed it, and {_READABLE}.",
    ):
        git.check_out(git.fetch(sha))


@contextmanager
def _explained(cause: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        raise FixhuntError(cause, remedy, error.detail or error.cause) from error
