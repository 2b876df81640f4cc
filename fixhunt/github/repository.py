"""Opens one repository, as the App or with a personal token, and reads from it."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

import httpx

from fixhunt.errors import FixhuntError
from fixhunt.github.api import Api, GitHubError, GitHubObject, connect
from fixhunt.github.auth import Account, InstallationToken, PersonalToken, app_api
from fixhunt.settings import GitHubSettings

MAX_LISTED_FILES = 3000  # GitHub lists no more of a pull request

FULL_NAME = re.compile(r"[\w-]{1,100}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)


@dataclass(frozen=True, slots=True)
class RepositoryRef:
    installation_id: int | None
    id: int | None
    full_name: str

    @classmethod
    def named(cls, full_name: str) -> "RepositoryRef":
        return cls(None, None, full_name)


class UnreachableError(FixhuntError):
    """There is no such repository, or nothing that we hold opens it."""


class ReadOnlyError(FixhuntError):
    """The repository is archived, or takes no issues."""


class Details(GitHubObject):
    id: int
    full_name: str  # today's, in its own letter case
    default_branch: str
    private: bool = False
    archived: bool = False
    has_issues: bool = True
    size: int | None = None  # in KB, with its history


class _Installation(GitHubObject):
    id: int


@dataclass(frozen=True)
class Repository:
    api: Api
    token: InstallationToken | PersonalToken
    full_name: str
    web_url: str
    max_mb: int

    @property
    def path(self) -> str:
        return f"/repos/{self.full_name}"

    @cached_property
    def details(self) -> Details:
        try:
            return Details.of(self.api.get(self.path))
        except GitHubError as error:
            if error.status != 404:
                raise
            raise UnreachableError(
                f"GitHub shows no repository {self.full_name}.",
                "Check its name, and that the App or the token may read it.",
            ) from error

    @cached_property
    def account(self) -> Account:
        """Who we are here: the App's bot, or the token's user."""
        return self.token.account(self.api)

    @property
    def ref(self) -> RepositoryRef:
        return RepositoryRef(self.token.installation_id, self.details.id, self.details.full_name)

    def is_us(self, login: str) -> bool:
        return login.casefold() == self.account.login.casefold()

    def require_writable(self) -> None:
        if self.details.archived:
            raise ReadOnlyError(
                f"{self.full_name} is archived, so nothing can be written to it.",
                "Unarchive it, or send its errors to another repository.",
            )

    def may_write(self, login: str) -> bool:
        access = self.api.get_if_there(f"{self.path}/collaborators/{quote(login, safe='')}/permission")
        return access is not None and access["permission"] in {"admin", "maintain", "write", "push"}

    def changed_files(self, pull_number: int) -> frozenset[str] | None:
        """The files that a pull request adds or changes. None if GitHub's list may be cut short."""
        files = list(self.api.get_all(f"{self.path}/pulls/{pull_number}/files"))
        if len(files) >= MAX_LISTED_FILES:
            return None
        return frozenset(file["filename"] for file in files if file.get("status") != "removed")

    def default_branch_text(self, file: str) -> str | None:
        """A file's text on the default branch. None if there is no such file."""
        found = self.api.get_if_there(f"{self.path}/contents/{quote(file)}")
        if found is None:
            return None
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            raise FixhuntError(f"{file} on the default branch is not a file of at most 1 MB.", "Make it one.")
        try:
            return base64.b64decode(found["content"]).decode("utf-8-sig")
        except UnicodeError as error:
            raise FixhuntError(
                f"{file} on the default branch is not UTF-8 text.", "Save it as UTF-8."
            ) from error


@contextmanager
def open_repository(settings: GitHubSettings, ref: RepositoryRef) -> Iterator[Repository]:
    """Open a repository: as the App where it is installed, else with the personal token."""
    if not FULL_NAME.fullmatch(ref.full_name):
        raise UnreachableError(
            f"{ref.full_name[:200]!r} is not a repository's name.", "Give it as OWNER/NAME."
        )
    with connect() as http:
        token = _installation_token(http, settings, ref) or _personal_token(settings, ref)
        api = Api(http, settings.api_url, token)
        yield Repository(
            api, token, ref.full_name, f"{settings.server_url}/{ref.full_name}", settings.max_repository_mb
        )


def _installation_token(
    http: httpx.Client, settings: GitHubSettings, ref: RepositoryRef
) -> InstallationToken | None:
    if not settings.has_app:
        return None
    app = app_api(http, settings)
    installation_id = ref.installation_id
    if not installation_id:
        found = app.get_if_there(f"/repos/{ref.full_name}/installation")
        if found is None:
            return None
        installation_id = _Installation.of(found).id
    scope = {"repository_ids": [ref.id]} if ref.id else {"repositories": [ref.full_name.partition("/")[2]]}
    return InstallationToken(app, installation_id, scope)


def _personal_token(settings: GitHubSettings, ref: RepositoryRef) -> PersonalToken:
    if settings.token:
        return PersonalToken(settings.token.get_secret_value().strip())
    if settings.has_app:
        raise UnreachableError(
            f"The App is not installed on {ref.full_name}.", "Install it there, or set GITHUB_TOKEN."
        )
    raise UnreachableError(
        f"There are no credentials for {ref.full_name}.",
        "Set GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or GITHUB_TOKEN.",
    )
