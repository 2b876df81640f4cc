"""Asks GitHub where the App is installed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
from pydantic import AliasChoices, AliasPath, Field

from fixhunt.github.api import Api, GitHubError, GitHubObject, connect
from fixhunt.github.auth import InstallationToken, app_api
from fixhunt.settings import GitHubSettings


class Installation(GitHubObject):
    id: int
    # An enterprise has a slug instead of a login.
    login: str = Field(
        default="", validation_alias=AliasChoices(AliasPath("account", "login"), AliasPath("account", "slug"))
    )
    suspended_at: str | None = None
    permissions: Mapping[str, str] = {}
    html_url: str = ""  # where its owner accepts new permissions


class _App(GitHubObject):
    html_url: str = Field(pattern=r"^https?://\S+$")


class Listed(GitHubObject):
    """A repository, as lists and payloads give it."""

    id: int
    full_name: str = Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")
    private: bool = True


@dataclass(frozen=True, slots=True)
class Installations:
    http: httpx.Client
    api_url: str
    app: Api

    def every(self) -> list[Installation]:
        return [Installation.of(each) for each in self.app.get_all("/app/installations")]

    def by_id(self, installation_id: int) -> Installation | None:
        return self._find(f"/app/installations/{installation_id}")

    def of_repository(self, full_name: str) -> Installation | None:
        """A repository's installation. GitHub follows a rename or transfer, until the name is taken again."""
        return self._find(f"/repos/{full_name}/installation")

    def lister(self, installation_id: int) -> Api | None:
        """An `Api` that opens only the metadata of an installation's repositories. None if it is gone."""
        token = InstallationToken(self.app, installation_id, {"permissions": {"metadata": "read"}})
        try:
            token.value()
        except GitHubError as error:
            if error.status == 404:
                return None
            raise
        return Api(self.http, self.api_url, token)

    def _find(self, path: str) -> Installation | None:
        found = self.app.get_if_there(path)
        return None if found is None else Installation.of(found)


def list_repositories(lister: Api) -> list[Listed]:
    return [Listed.of(each) for each in lister.get_all("/installation/repositories", within="repositories")]


def install_url(settings: GitHubSettings) -> str:
    """The page on which an account's owner installs the App."""
    with open_installations(settings) as installations:
        return f"{_App.of(installations.app.get('/app')).html_url}/installations/new"


@contextmanager
def open_installations(settings: GitHubSettings) -> Iterator[Installations]:
    with connect() as http:
        yield Installations(http, settings.api_url, app_api(http, settings))
