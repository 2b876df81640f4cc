"""Finds, files and edits issues. Every write is safe to repeat."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fixhunt.github.api import GitHubError, find_or_create
from fixhunt.github.posts import Post, body_text, title_text
from fixhunt.github.repository import ReadOnlyError, Repository

MAX_QUERY_CHARACTERS = 240  # GitHub takes 256, besides qualifiers
MAX_PHRASES = 5


class Issue(Post):
    number: int
    title: str
    state: str
    repository_url: str = ""

    @property
    def is_open(self) -> bool:
        return self.state == "open"


def read_issue(repository: Repository, number: int) -> Issue | None:
    """The issue, or None if it was deleted or moved to another repository."""
    try:
        issue = Issue.of(repository.api.get(f"{repository.path}/issues/{number}"))
    except GitHubError as error:
        if error.status not in {404, 410}:
            raise
        _require_issues(repository)
        return None
    return issue if _lies_in(repository, issue) else None


def find_issue(repository: Repository, marker: str) -> Issue | None:
    """The newest that we filed with this marker, open or closed. The list, unlike search, does not lag."""
    _require_issues(repository)
    listed = repository.api.get_all(
        f"{repository.path}/issues", state="all", creator=repository.account.login
    )
    return next((i for i in _issues(listed) if repository.is_us(i.author) and i.bears(marker)), None)


def search_issues(repository: Repository, *phrases: str) -> list[Issue]:
    """Anyone's open issues that hold all of the phrases, best first. New ones may be missing."""
    if not (terms := _terms(phrases)):
        return []
    query = f"{terms} repo:{repository.details.full_name} is:issue is:open in:title,body"
    found = repository.api.get("/search/issues", q=query, per_page=30)["items"]
    return [issue for issue in _issues(found) if _lies_in(repository, issue)]


def create_issue(repository: Repository, marker: str, title: str, body: str) -> Issue:
    """File an issue. If we have filed one with this marker before, return that one, as it is."""
    repository.require_writable()
    fields = {"title": title_text(title), "body": body_text(body, marker)}
    return find_or_create(
        lambda: find_issue(repository, marker),
        lambda: Issue.of(repository.api.post(f"{repository.path}/issues", fields)),
    )


def edit_issue(repository: Repository, number: int, marker: str, body: str) -> Issue:
    """Replace the text of an issue of ours."""
    return _update(repository, number, body=body_text(body, marker))


def reopen_issue(repository: Repository, number: int) -> Issue:
    return _update(repository, number, state="open")


def _update(repository: Repository, number: int, **fields: str) -> Issue:
    repository.require_writable()
    _require_issues(repository)
    return Issue.of(repository.api.patch(f"{repository.path}/issues/{number}", fields))


def _require_issues(repository: Repository) -> None:
    if not repository.details.has_issues:
        raise ReadOnlyError(
            f"{repository.full_name} has issues switched off.", "Switch them on under Settings, Features."
        )


def _issues(listed: Iterable[Any]) -> Iterator[Issue]:
    """GitHub counts pull requests as issues."""
    return (Issue.of(item) for item in listed if not item.get("pull_request"))


def _lies_in(repository: Repository, issue: Issue) -> bool:
    return issue.repository_url.casefold().endswith(f"/repos/{repository.details.full_name}".casefold())


def _terms(phrases: Sequence[str]) -> str:
    """Search ignores punctuation, and without it no text can leave its quotation marks."""
    split = (re.findall(r"\w+", phrase[:1000]) for phrase in phrases)
    worded = [words for words in split if words][:MAX_PHRASES]
    terms = []
    for words in worded:
        room = MAX_QUERY_CHARACTERS // len(worded) - len('"" ')
        while len(words) > 1 and len(" ".join(words)) > room:
            words.pop()
        terms.append(f'"{" ".join(words)[:room]}"')
    return " ".join(terms)
