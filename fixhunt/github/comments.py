"""Reads the comments on an issue or a pull request, reacts to one, and keeps one of ours current."""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import Field

from fixhunt.github.api import GitHubError, find_or_create
from fixhunt.github.posts import Post, body_text
from fixhunt.github.repository import Repository


class Comment(Post):
    id: int
    url: str = Field(default="", validation_alias="html_url")


def read_comments(repository: Repository, number: int, since: datetime | None = None) -> Iterator[Comment]:
    """An issue's comments, oldest first. `since` leaves out those that were last edited earlier."""
    path = f"{repository.path}/issues/{number}/comments"
    if since:
        moment = since.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return map(Comment.of, repository.api.get_all(path, since=moment))
    return map(Comment.of, repository.api.get_all(path))


def find_comment(
    repository: Repository, number: int, marker: str, since: datetime | None = None
) -> Comment | None:
    comments = read_comments(repository, number, since)
    return next((each for each in comments if each.bears(marker) and _is_ours(repository, each)), None)


def put_comment(
    repository: Repository, number: int, marker: str, markdown: str, *, since: datetime | None = None
) -> Comment:
    """Make our one comment with this marker say `markdown`. Safe to repeat."""
    repository.require_writable()
    api, issues, body = repository.api, f"{repository.path}/issues", body_text(markdown, marker)
    comment = find_or_create(
        lambda: find_comment(repository, number, marker, since),
        lambda: Comment.of(api.post(f"{issues}/{number}/comments", {"body": body})),
    )
    if comment.body.strip() == body.strip():
        return comment
    return Comment.of(api.patch(f"{issues}/comments/{comment.id}", {"body": body}))


def react(repository: Repository, comment_id: int, content: str) -> None:
    """Add a reaction, in one try. GitHub keeps one of a kind for each account, so a repeat adds none."""
    repository.api.post(f"{repository.path}/issues/comments/{comment_id}/reactions", {"content": content})


def _is_ours(repository: Repository, comment: Comment) -> bool:
    try:
        return repository.is_us(comment.author)
    except GitHubError as error:
        if error.status != 404:
            raise
        return comment.author.endswith("[bot]")  # the server hides our account; no person has such a login
