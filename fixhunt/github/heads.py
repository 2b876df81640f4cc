"""Which commit a pull request or a branch is at."""

import tempfile
from pathlib import Path

from pydantic import AliasPath, AwareDatetime, Field

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubObject, repeat
from fixhunt.github.repository import Repository, RepositoryRef


class Head(GitHubObject):
    sha: str = Field(validation_alias=AliasPath("head", "sha"))
    branch: str = Field(default="", validation_alias=AliasPath("head", "ref"))
    state: str = "open"
    author: str = Field(default="", validation_alias=AliasPath("user", "login"))
    # Where the base branch stood when the pull request was last pushed to or given another base.
    base_sha: str = Field(default="", validation_alias=AliasPath("base", "sha"))
    origin_id: int | None = Field(default=None, validation_alias=AliasPath("head", "repo", "id"))
    origin_name: str = Field(default="", validation_alias=AliasPath("head", "repo", "full_name"))
    # The last push to any branch of the repository that the head is in.
    pushed_at: AwareDatetime | None = Field(None, validation_alias=AliasPath("head", "repo", "pushed_at"))

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    def is_fork_of(self, repository: RepositoryRef) -> bool:
        """Whether it comes from another repository. A deleted fork has neither id nor name, and counts."""
        if self.origin_id is None:
            return self.origin_name.casefold() != repository.full_name.casefold()
        return self.origin_id != repository.id


def read_head(repository: Repository, pull_number: int) -> Head:
    return Head.of(repository.api.get(f"{repository.path}/pulls/{pull_number}"))


def default_branch_tip(repository: Repository) -> str:
    return branch_tip(repository, repository.details.default_branch)


def branch_tip(repository: Repository, branch: str) -> str:
    """A branch's newest commit. It is asked of git, so that it is one that can be fetched."""
    from fixhunt.github.git import Git

    with tempfile.TemporaryDirectory(prefix="fixhunt-tip-") as folder:
        git = Git(repository, Path(folder))
        ref = f"refs/heads/{branch}"
        listed = repeat(lambda: git.remote("ls-remote", "--heads", "--", git.url, ref))
    for line in listed.splitlines():
        sha, _, name = line.partition("\t")
        if name == ref:
            return sha
    where = "its default branch" if branch == repository.details.default_branch else f"the branch {branch}"
    raise FixhuntError(f"{repository.full_name} has no commit on {where}.", "Push one first.")
