"""Completes a fresh checkout with its submodules and LFS files, and says which it could not get."""

import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx

from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.github import lfs
from fixhunt.github.api import GitHubError, connect, repeat
from fixhunt.github.git import Git, GitError, PlainGit, raise_if_passing
from fixhunt.github.remote import TOO_LARGE, MissingError, Remote, Room
from fixhunt.github.repository import Repository
from fixhunt.github.size import MAX_ENTRIES, MB, SizeLimit
from fixhunt.github.submodules import (
    GITMODULES,
    MAX_GITMODULES_BYTES,
    name_on_github,
    private_remote,
    public_remote,
    read_gitmodules,
)
from fixhunt.settings import GitHubSettings

MAX_SUBMODULES = 100
MAX_DEPTH = 5
MAX_LFS_FILES = 5000

_NAMED_IN_A_NOTE = 10
_MAX_SHOWN_CHARACTERS = 200
_ELSEWHERE = "the repository is not on this service's GitHub host"


@dataclass(frozen=True, slots=True)
class Parts:
    """A checkout's submodules and LFS files."""

    ids: dict[str, str] = field(default_factory=dict)  # of each commit or content, by path; empty if missing
    notes: tuple[str, ...] = ()  # what is missing, and why


def fetch_parts(
    settings: GitHubSettings,
    folder: Path,
    source: Repository | str | None,
    *,
    pull_number: int | None = None,
    with_lfs: bool = True,
) -> Parts:
    """Fetch the submodules and LFS files of a checkout in which nothing has run yet.

    An outage of GitHub is raised, so that the job is retried.
    `source` is its repository: opened, or the name of a public one, or None if it is not on GitHub.
    """
    if isinstance(source, Repository):
        remote: Remote | None = Remote(settings.server_url, source.full_name, source)
    else:
        remote = Remote(settings.server_url, source) if source else None
    limit = SizeLimit(remote.full_name if remote else "The repository", settings.max_repository_mb)
    top = _Checkout(PlainGit(limit, folder.resolve()), remote)
    room = Room(limit.max_mb * MB, limit.max_mb * MB, MAX_ENTRIES)
    room.count_download(top.git)
    room.take_files(*top.git.measure("HEAD"))
    with connect() as http:
        fetcher = _Fetcher(http, settings.server_url, room, pull_number)
        # Code comes first, where the limit leaves no room for both.
        checkouts = [top, *fetcher.fetch_submodules(top)]
        for checkout in checkouts if with_lfs else []:
            fetcher.fetch_lfs_files(checkout)
    notes = (_note(kind, reason, paths) for (kind, reason), paths in fetcher.missing.items())
    missing = {path: "" for paths in fetcher.missing.values() for path in paths}
    return Parts(fetcher.submodules | fetcher.lfs_files | missing, tuple(notes))


@dataclass(frozen=True, slots=True)
class _Checkout:
    """The repository itself, or one of its submodules."""

    git: PlainGit
    remote: Remote | None
    prefix: str = ""  # its path from the top, with a closing slash
    depth: int = 0


@dataclass(slots=True)
class _Fetcher:
    http: httpx.Client
    server_url: str
    room: Room
    pull_number: int | None
    submodules: dict[str, str] = field(default_factory=dict)
    lfs_files: dict[str, str] = field(default_factory=dict)
    missing: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # paths, by kind and reason

    def fetch_submodules(self, parent: _Checkout) -> list[_Checkout]:
        """Returns those that arrived, at every depth."""
        commits, fetched = parent.git.gitlinks(), []
        declared = _declared(parent.git) if commits else {}
        for path, commit in commits.items():
            self.submodules[parent.prefix + path] = commit
            try:
                remote = self._remote_of(parent, declared.get(path, {}))
                git = self._check_out(parent.git, path, remote, commit)
            except MissingError as error:
                self.missing.setdefault(("submodule", str(error)), []).append(parent.prefix + path)
            else:
                fetched.append(_Checkout(git, remote, f"{parent.prefix}{path}/", parent.depth + 1))
        return fetched + [nested for each in fetched for nested in self.fetch_submodules(each)]

    def fetch_lfs_files(self, checkout: _Checkout) -> None:
        pointers = lfs.pointers_in(checkout.git)
        allowed = dict(list(pointers.items())[: max(MAX_LFS_FILES - len(self.lfs_files), 0)])
        self.lfs_files |= {checkout.prefix + path: pointer.oid for path, pointer in pointers.items()}
        reasons = {path: f"there are more than {MAX_LFS_FILES:,}" for path in pointers if path not in allowed}
        if checkout.remote:
            reasons |= lfs.download(self.http, checkout.remote, checkout.git.folder, allowed, self.room)
        else:
            reasons = dict.fromkeys(pointers, _ELSEWHERE)
        for path, reason in reasons.items():
            self.missing.setdefault(("LFS file", reason), []).append(checkout.prefix + path)

    def _remote_of(self, parent: _Checkout, declared: dict[str, str]) -> Remote:
        if len(self.submodules) > MAX_SUBMODULES:
            raise MissingError(f"there are more than {MAX_SUBMODULES}")
        if parent.depth == MAX_DEPTH:
            raise MissingError(f"the nesting is deeper than {MAX_DEPTH}")
        if "url" not in declared:
            raise MissingError(f"{GITMODULES} gives no readable URL")
        if declared.get("update") == "none":
            raise MissingError(f"{GITMODULES} says update = none")
        parent_name = parent.remote.full_name if parent.remote else None
        name = name_on_github(declared["url"], self.server_url, parent_name)
        if not name:
            raise MissingError(_ELSEWHERE)
        if public := public_remote(self.http, self.server_url, name):
            return public
        # A fork has no private submodule at the top, so none is reached below.
        pull_number = None if parent.depth else self.pull_number
        return private_remote(self.http, parent.git, parent.remote, name, pull_number)

    def _check_out(self, parent: PlainGit, path: str, remote: Remote, commit: str) -> PlainGit:
        folder = parent.own_path(path)
        if not (folder and folder.is_dir()) or any(folder.iterdir()):
            raise MissingError("the path is not an empty folder of the checkout")
        if self.room.download_bytes <= 0:
            raise MissingError(TOO_LARGE)
        git = PlainGit(parent.repository, folder, self.room.download_bytes)
        try:
            git.run("init", "--template=")
            git.run("config", "http.followRedirects", "false")
            try:
                _fetch(git, remote, commit)
            finally:
                self.room.count_download(git)
            self.room.take_files(*git.measure(commit))
            git.run("checkout", "--detach", commit)
        except GitHubError:
            raise
        except (FixhuntError, MissingError) as error:
            shutil.rmtree(folder)
            folder.mkdir()
            is_gone = isinstance(error, GitError)
            raise MissingError("git could not get the pinned commit" if is_gone else TOO_LARGE) from error
        return git


def _declared(git: PlainGit) -> dict[str, dict[str, str]]:
    file = git.own_path(GITMODULES)
    if not (file and file.is_file()) or file.stat().st_size > MAX_GITMODULES_BYTES:
        return {}
    return read_gitmodules(git, file.read_bytes())


def _fetch(git: PlainGit, remote: Remote, commit: str) -> None:
    if remote.opened:
        Git(remote.opened, git.folder, git.max_download).fetch(commit)
    else:
        repeat(partial(_fetch_as_nobody, git, remote, commit))


def _fetch_as_nobody(git: PlainGit, remote: Remote, commit: str) -> None:
    try:
        git.fetch_as_nobody(remote.url, commit)
    except GitError as error:
        raise_if_passing(error, "fetch")
        raise


def _note(kind: str, reason: str, paths: list[str]) -> str:
    shown = [path[:_MAX_SHOWN_CHARACTERS] for path in sorted(paths)]
    names = some_of([path if path.isprintable() else ascii(path) for path in shown], _NAMED_IN_A_NOTE)
    subject = f"1 {kind} was" if len(paths) == 1 else f"{len(paths):,} {kind}s were"
    effect = "Tests that need what is missing prove nothing."
    return f"{subject} not fetched, since {reason}: {names}. {effect}"
