"""Adds to a checkout the commit at which it parted from a base branch, and lists what changed since."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from pydantic import AliasPath, Field

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError, GitHubObject, repeat
from fixhunt.github.git import Git, GitError
from fixhunt.github.lfs import pointers_in
from fixhunt.github.repository import Repository


@dataclass(frozen=True, slots=True)
class MergeBase:
    sha: str
    changed_files: frozenset[str]  # since then, with the removed ones and both names of a renamed one


class _Comparison(GitHubObject):
    merge_base: str = Field(validation_alias=AliasPath("merge_base_commit", "sha"))


def fetch_merge_base(repository: Repository, folder: Path, base_sha: str) -> MergeBase:
    """For a fresh checkout in `folder`. What the base branch has gained since is not part of the change."""
    git = Git(repository, folder.absolute())
    head_sha = git.line("rev-parse", "HEAD")
    try:
        sha = _ask_github(repository, base_sha, head_sha) or _search_history(git, base_sha, head_sha)
        git.fetch(sha)
    except GitError as error:
        raise FixhuntError(
            f"Could not fetch the commit at which {head_sha[:7]} parted from its base branch.",
            "Check that the two share a commit, and that no force-push removed it.",
            error.detail or error.cause,
        ) from error
    git.measure(sha)  # its files get written out too
    # GitHub's own list ends at 300 files.
    listed = git.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", sha, head_sha)
    return MergeBase(sha, frozenset(os.fsdecode(listed).split("\0")[:-1]))


def contains(repository: Repository, ref: str, sha: str) -> bool | None:
    """Whether the commit `sha` is in the history of a commit or tag. None if GitHub doesn't know that one."""
    merge_base = _ask_github(repository, sha, quote(ref, safe=""))
    return None if merge_base is None else merge_base == sha


def hide_lfs_downloads(repository: Repository, folder: Path) -> None:
    """Keep git from taking an LFS file's content for a change of its pointer. Call it before downloading."""
    git = Git(repository, folder.absolute())
    paths = b"".join(os.fsencode(path) + b"\0" for path in pointers_in(git))
    git.run("update-index", "--assume-unchanged", "-z", "--stdin", stdin=paths)


def _ask_github(repository: Repository, base_sha: str, head_sha: str) -> str | None:
    """None if GitHub won't compare them, as when the diff is too large."""
    try:
        comparison = repository.api.get(f"{repository.path}/compare/{base_sha}...{head_sha}", per_page=1)
    except GitHubError as error:
        if error.status in {404, 422}:
            return None
        raise
    return _Comparison.of(comparison).merge_base


def _search_history(git: Git, base_sha: str, head_sha: str) -> str:
    """It takes the whole history, since a part of it can show an older common commit as the newest."""
    repeat(lambda: git.remote("fetch", "--unshallow", "--no-tags", "--", git.url, base_sha, head_sha))
    return git.line("merge-base", base_sha, head_sha)
