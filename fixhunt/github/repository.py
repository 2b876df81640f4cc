"""What the App asks of one repository."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

import httpx

from fixhunt.errors import FixhuntError
from fixhunt.github.api import Api, GitHubError
from fixhunt.github.auth import InstallationToken
from fixhunt.settings import GitHubSettings

MAX_LISTED_FILES = 3000  # GitHub lists no more of a pull request


@dataclass(frozen=True, slots=True)
class RepositoryRef:
    installation_id: int
    id: int
    full_name: str


@dataclass(frozen=True, slots=True)
class Repository:
    api: Api
    token: InstallationToken
    full_name: str
    web_url: str

    @property
    def path(self) -> str:
        return f"/repos/{self.full_name}"

    def may_write(self, login: str) -> bool:
        try:
            access = self.api.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission")
        except GitHubError as error:
            if error.status == 404:
                return False
            raise
        return access["permission"] in {"admin", "maintain", "write"}

    def head_of(self, pull_number: int) -> str:
        return str(self.api.get(f"{self.path}/pulls/{pull_number}")["head"]["sha"])

    def changed_files(self, pull_number: int) -> frozenset[str] | None:
        """None if GitHub's list may be cut short."""
        files = list(self.api.get_all(f"{self.path}/pulls/{pull_number}/files"))
        if len(files) >= MAX_LISTED_FILES:
            return None
        return frozenset(file["filename"] for file in files if file.get("status") != "removed")

    def default_branch_text(self, file: str) -> str | None:
        """None if there is no such file."""
        try:
            found = self.api.get(f"{self.path}/contents/{quote(file)}")
        except GitHubError as error:
            if error.status == 404:
                return None
            raise
        if not isinstance(found, dict) or found.get("encoding") != "base64":
            raise FixhuntError(f"{file} on the default branch is not a file of at most 1 MB.", "Make it one.")
        try:
            return base64.b64decode(found["content"]).decode("utf-8-sig")
        except UnicodeError as error:
            raise FixhuntError(
                f"{file} on the default branch is not UTF-8 text.", "Save it as UTF-8."
            ) from error

    def comment(self, issue_number: int, markdown: str) -> None:
        self.api.post(f"{self.path}/issues/{issue_number}/comments", {"body": markdown})


@contextmanager
def open_repository(settings: GitHubSettings, ref: RepositoryRef) -> Iterator[Repository]:
    with httpx.Client() as http:
        token = InstallationToken(http, settings, ref.installation_id, ref.id)
        api = Api(http, settings.api_url, token.headers)
        yield Repository(api, token, ref.full_name, f"{settings.server_url}/{ref.full_name}")
