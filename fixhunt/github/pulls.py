"""Finds and opens pull requests from our own branches. Nothing here merges one."""

from collections.abc import Iterator

from pydantic import AliasPath, AwareDatetime, Field

from fixhunt.github.api import GitHubError, find_or_create
from fixhunt.github.posts import Post, body_text, title_text
from fixhunt.github.repository import Repository

BRANCH_PREFIX = "fixhunt/"


class Pull(Post):
    number: int
    title: str
    state: str
    merged_at: AwareDatetime | None = None  # lists have no `merged`
    merge_commit_sha: str | None = None  # once merged, the base branch's commit that brought it in
    branch: str = Field(validation_alias=AliasPath("head", "ref"))
    head_sha: str = Field(validation_alias=AliasPath("head", "sha"))
    head_repository_id: int | None = Field(default=None, validation_alias=AliasPath("head", "repo", "id"))
    base: str = Field(validation_alias=AliasPath("base", "ref"))

    @property
    def is_open(self) -> bool:
        return self.state == "open"

    @property
    def merged(self) -> bool:
        return self.merged_at is not None


def read_pull(repository: Repository, number: int) -> Pull:
    return Pull.of(repository.api.get(f"{repository.path}/pulls/{number}"))


def find_pull(repository: Repository, branch: str) -> Pull | None:
    """The open pull request from that branch, else the newest closed one."""
    owner = repository.details.full_name.partition("/")[0]
    pulls = [p for p in _listed(repository, state="all", head=f"{owner}:{branch}") if p.branch == branch]
    return max(pulls, key=lambda pull: (pull.is_open, pull.number), default=None)


def our_open_pulls(repository: Repository) -> list[Pull]:
    """The open ones that fixhunt made. A token's user has some of their own, so the branch counts too."""
    listed = _listed(repository, state="open")
    return [p for p in listed if p.branch.startswith(BRANCH_PREFIX) and repository.is_us(p.author)]


def create_pull(repository: Repository, branch: str, title: str, body: str, *, base: str = "") -> Pull:
    """Open a pull request against `base` or the default branch, or return the branch's open one as it is.

    A closed one is no obstacle: ask `find_pull` first whether it was declined.
    """
    repository.require_writable()
    base = base or repository.details.default_branch
    fields = {"title": title_text(title), "body": body_text(body), "head": branch, "base": base}

    def find() -> Pull | None:
        pull = find_pull(repository, branch)
        return pull if pull and pull.is_open else None

    try:
        return find_or_create(find, lambda: Pull.of(repository.api.post(f"{repository.path}/pulls", fields)))
    except GitHubError as error:
        pull = find() if error.status == 422 else None
        if pull:
            return pull
        raise


def put_pull(repository: Repository, branch: str, title: str, body: str, *, base: str) -> Pull:
    """Make the branch's one open pull request say this. Safe to repeat."""
    pull = create_pull(repository, branch, title, body, base=base)
    fields = {"title": title_text(title), "body": body_text(body), "base": base}
    changed = {name: text for name, text in fields.items() if getattr(pull, name).strip() != text.strip()}
    return (
        Pull.of(repository.api.patch(f"{repository.path}/pulls/{pull.number}", changed)) if changed else pull
    )


def _listed(repository: Repository, **query: str) -> Iterator[Pull]:
    """Without those from forks, whose branches anyone can name like ours."""
    pulls = map(Pull.of, repository.api.get_all(f"{repository.path}/pulls", within=None, **query))
    return (pull for pull in pulls if pull.head_repository_id == repository.details.id)
