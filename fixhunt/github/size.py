"""Refuses a repository that is too large, as early as that can be told."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.repository import Repository, UnreachableError

MB = 1024 * 1024
MAX_ENTRIES = 250_000


class Limited(Protocol):
    """A repository on any host, and how large it may be."""

    @property
    def full_name(self) -> str: ...

    @property
    def max_mb(self) -> int: ...


@dataclass(frozen=True, slots=True)
class SizeLimit:
    """The limit of a repository that no token opens."""

    full_name: str
    max_mb: int


class TooLargeError(FixhuntError):
    def __init__(self, repository: Limited, what: str) -> None:
        super().__init__(
            f"{repository.full_name} is too large: {what} more than {repository.max_mb:,} MB.",
            "Ask whoever runs this App to raise FIXHUNT_MAX_REPOSITORY_MB, or run fixhunt in a terminal.",
        )


def check_stated_size(repository: Repository) -> None:
    """Refuse a repository that GitHub says is too large.

    GitHub's figure can be absent or an hour old, and leaves out forks: passing proves nothing.
    """
    try:
        kilobytes = repository.details.size or 0
    except UnreachableError:
        return
    except GitHubError as error:
        if error.transient:
            raise
        return
    if kilobytes * 1024 > repository.max_mb * MB:
        raise TooLargeError(repository, f"GitHub counts {kilobytes // 1024:,} MB, which is")


def measure_tree(repository: Limited, listing: Iterable[bytes]) -> tuple[int, int]:
    """The bytes and the entries in the lines of `git ls-tree -rtl`.

    A small download can unpack to any size, so it refuses as soon as a limit is passed.
    """
    total = count = 0
    for count, line in enumerate(listing, 1):
        size = line.split(maxsplit=4)[3]
        total += int(size) if size.isdigit() else 0
        if total > repository.max_mb * MB:
            raise TooLargeError(repository, "its files take")
        if count > MAX_ENTRIES:
            raise FixhuntError(
                f"{repository.full_name} is too large: it has more than {MAX_ENTRIES:,} files and folders.",
                "Run fixhunt in a terminal, with --dir naming a part of it.",
            )
    return total, count
