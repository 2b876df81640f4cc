"""Reads a pull request's diff, and leaves a review with comments on its lines. No review approves."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixhunt.github.api import Json, find_or_create
from fixhunt.github.posts import Post, body_text
from fixhunt.github.repository import Repository


@dataclass(frozen=True, slots=True)
class LineComment:
    """A comment on lines of the head commit, which must lie in one hunk of the pull request's diff."""

    path: str
    first: int
    last: int
    markdown: str


def read_diffs(repository: Repository, number: int) -> dict[str, str]:
    """Each changed file's hunks. GitHub shows none for a binary file, or for a very large change."""
    files = repository.api.get_all(f"{repository.path}/pulls/{number}/files")
    return {file["filename"]: file.get("patch", "") for file in files}


def create_review(
    repository: Repository,
    number: int,
    *,
    sha: str,
    marker: str,
    markdown: str,
    comments: Sequence[LineComment],
) -> Post:
    """Review the commit `sha`. If we have left a review with this marker before, return that one."""
    repository.require_writable()
    path = f"{repository.path}/pulls/{number}/reviews"
    fields = {
        "commit_id": sha,
        "event": "COMMENT",
        "body": body_text(markdown, marker),
        "comments": [_comment_json(comment) for comment in comments],
    }

    def find() -> Post | None:
        reviews = map(Post.of, repository.api.get_all(path))
        return next((each for each in reviews if each.bears(marker) and repository.is_us(each.author)), None)

    return find_or_create(find, lambda: Post.of(repository.api.post(path, fields)))


def _comment_json(comment: LineComment) -> Json:
    fields = {"path": comment.path, "body": comment.markdown, "line": comment.last, "side": "RIGHT"}
    if comment.first == comment.last:  # GitHub refuses a range of one line
        return fields
    return {**fields, "start_line": comment.first, "start_side": "RIGHT"}
