"""Fetches the tip of a URL scan's branch: through the App where it is installed, else as nobody."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fixhunt.errors import FixhuntError
from fixhunt.github.auth import SuspendedError
from fixhunt.github.git import Git, GitError, PlainGit
from fixhunt.github.parts import Parts, fetch_parts
from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.github.size import SizeLimit
from fixhunt.planning.config import config_text
from fixhunt.project import Project
from fixhunt.settings import Settings
from jobs.repository_config import read_config
from jobs.scans.address import Address, read_address

if TYPE_CHECKING:
    from jobs.scans.url_scan import UrlScanSpec

MAX_BRANCH_PARTS = 6

_NO_REF = "couldn't find remote ref"
_REDIRECTED = re.compile(r"returned error: 30\d")
_HIDDEN = re.compile(r"could not read Username|Authentication failed|returned error: 40[134]|not found")


@dataclass(frozen=True, slots=True)
class Fetched:
    sha: str
    branch: str | None
    config: str  # the text of fixhunt.yml
    private: bool
    parts: Parts


def fetch(settings: Settings, spec: "UrlScanSpec", folder: Path) -> Fetched:
    # The list of hosts may have changed since the scan was asked for.
    address = read_address(spec.url, settings.allowed_hosts, settings.github.server_url)
    if not (spec.repository and settings.github.app_id):
        return _fetch_openly(settings, spec, address, folder)
    try:
        return _fetch_as_app(settings, spec, spec.repository, folder)
    except SuspendedError as suspension:
        if folder.exists():  # it was suspended in the midst of the fetch
            raise
        try:
            return _fetch_openly(settings, spec, address, folder)  # a public repository needs no App
        except FixhuntError as error:
            if _HIDDEN.search(error.detail):
                raise suspension from error
            raise


def _fetch_as_app(settings: Settings, spec: "UrlScanSpec", ref: RepositoryRef, folder: Path) -> Fetched:
    with open_repository(settings.github, ref) as repository:
        config, git = read_config(repository).text, Git.create(repository, folder)
        sha, branch = _check_out(git, spec, git.fetch)
        parts = fetch_parts(settings.github, folder, repository)
        return Fetched(sha, branch, config, repository.details.private, parts)


def _fetch_openly(settings: Settings, spec: "UrlScanSpec", address: Address, folder: Path) -> Fetched:
    folder.mkdir(mode=0o700, parents=True)
    git = PlainGit(SizeLimit(spec.name, settings.github.max_repository_mb), folder.absolute())
    git.run("init", "--template=")
    # Some hosts redirect to the name with .git, and some don't know it.
    bare = address.url.removesuffix(".git")
    urls = [f"{bare}.git"] if address.on_github else list(dict.fromkeys([address.url, f"{bare}.git", bare]))
    sha, branch = _check_out(git, spec, partial(_as_nobody, git, urls))
    config = config_text(Project.at(folder))
    parts = fetch_parts(settings.github, folder, address.name if address.on_github else None)
    # Any other host may answer this service and still be closed to the world.
    return Fetched(sha, branch, config, private=not address.on_github, parts=parts)


def _as_nobody(git: PlainGit, urls: list[str], ref: str) -> str:
    try:
        git.fetch_as_nobody(urls[0], ref)
    except GitError as error:
        if urls[1:] and (_REDIRECTED.search(error.detail) or _HIDDEN.search(error.detail)):
            try:
                return _as_nobody(git, urls[1:], ref)
            except GitError as other:
                if _NO_REF in other.detail:
                    raise
        raise
    return git.line("rev-parse", "FETCH_HEAD^{commit}")


def _check_out(git: PlainGit, spec: "UrlScanSpec", fetch_ref: Callable[[str], str]) -> tuple[str, str | None]:
    git.run("config", "http.followRedirects", "false")  # one could lead to a host that is not allowed
    for branch in _branches(spec):
        try:
            git.check_out(sha := fetch_ref(f"refs/heads/{branch}" if branch else "HEAD"))
        except GitError as error:
            if _NO_REF not in error.detail:
                raise _explained(spec, error) from error
        else:
            return sha, branch
    if wanted := spec.branch or spec.tree:
        raise FixhuntError(f"{spec.name} has no branch {wanted}.", "Check its name and its letter case.")
    raise FixhuntError(f"{spec.name} has no commit on its default branch.", "Push one, or name a branch.")


def _branches(spec: "UrlScanSpec") -> list[str | None]:
    """A page's address doesn't say where the branch ends, but git allows no branch inside another."""
    if spec.branch or not spec.tree:
        return [spec.branch]
    parts = spec.tree.split("/")[:MAX_BRANCH_PARTS]
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _explained(spec: "UrlScanSpec", error: GitError) -> FixhuntError:
    if _REDIRECTED.search(error.detail):
        remedy = "Its host redirects, which is never followed. Give the address that it has moved to."
    elif _HIDDEN.search(error.detail):
        remedy = "Check the address. If the repository is private, install the App on it, and retry."
    else:
        remedy = "Check that its host is up, and retry."
    return FixhuntError(f"Could not fetch {spec.url}.", remedy, error.detail or error.cause)
