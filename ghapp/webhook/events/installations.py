"""The App is installed, suspended or uninstalled, or its repositories change."""

from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from fixhunt.github.installations import Installation, Listed
from ghapp.webhook.events.router import Payload, on
from jobs.installations.erasure import UninstallSpec
from jobs.installations.sync import SyncSpec

_SUSPENDED = {"suspend": True, "unsuspend": False}
_FORMER_OWNER = [AliasPath("changes", "owner", "from", kind, "login") for kind in ["organization", "user"]]


class _InstallationEvent(BaseModel):
    action: str
    installation: Installation
    repositories: tuple[Listed, ...] | None = None
    repositories_added: tuple[Listed, ...] = ()
    repositories_removed: tuple[Listed, ...] = ()


class _RepositoryEvent(BaseModel):
    action: str
    installation: Installation | None = None  # an organization's own webhook has none
    repository: Listed
    former_name: str = Field(default="", validation_alias=AliasPath("changes", "repository", "name", "from"))
    former_owner: str = Field(default="", validation_alias=AliasChoices(*_FORMER_OWNER))

    @property
    def formerly(self) -> Listed:
        owner, name = self.repository.full_name.split("/")
        full_name = f"{self.former_owner or owner}/{self.former_name or name}"
        return Listed(id=self.repository.id, full_name=full_name, private=self.repository.private)


class _AccountEvent(BaseModel):
    installation: Installation
    login: str = Field(default="", validation_alias=AliasPath("account", "login"))


@on("installation", "created", "suspend", "unsuspend", "new_permissions_accepted")
@on("installation_repositories", "added", "removed")
def follow_installation(payload: Payload) -> Iterator[SyncSpec]:
    event = _InstallationEvent.model_validate(payload)
    is_new = event.action == "created"
    yield SyncSpec(
        installation_id=event.installation.id,
        account=event.installation.login,
        suspended=_SUSPENDED.get(event.action),
        is_new=is_new,
        added=(event.repositories or ()) if is_new else event.repositories_added,
        removed=tuple(each.id for each in event.repositories_removed),
        formerly=event.repositories_removed,
    )


@on("installation", "deleted")
def uninstall(payload: Payload) -> Iterator[UninstallSpec]:
    event = _InstallationEvent.model_validate(payload)
    yield UninstallSpec(installation_id=event.installation.id, repositories=event.repositories or ())


@on("repository", "created", "deleted", "renamed", "transferred", "privatized", "publicized")
def follow_repository(payload: Payload) -> Iterator[SyncSpec]:
    event = _RepositoryEvent.model_validate(payload)
    if event.installation:
        repository, is_created = event.repository, event.action == "created"
        yield SyncSpec(
            installation_id=event.installation.id,
            added=(repository,) if is_created else (),
            changed=() if is_created else (repository,),
            removed=(repository.id,) if event.action == "deleted" else (),
            formerly=() if is_created else (event.formerly,),
        )


@on("installation_target", "renamed")
def follow_account(payload: Payload) -> Iterator[SyncSpec]:
    event = _AccountEvent.model_validate(payload)
    yield SyncSpec(installation_id=event.installation.id, account=event.login)
