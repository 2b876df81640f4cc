"""The parts that many of GitHub's payloads share."""

from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from fixhunt.github.repository import RepositoryRef
from ghapp.webhook.events.router import Payload


class UserPayload(BaseModel):
    login: str
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


class IssuePayload(BaseModel):
    number: int
    pull_request: Payload | None = None


class RepositoryPayload(BaseModel):
    id: int
    full_name: Annotated[str, Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")]


class InstallationPayload(BaseModel):
    id: int


class RepositoryEvent(BaseModel):
    repository: RepositoryPayload
    installation: InstallationPayload | None = None  # a repository's own webhook has none

    @property
    def ref(self) -> RepositoryRef:
        installation_id = self.installation.id if self.installation else None
        return RepositoryRef(installation_id, self.repository.id, self.repository.full_name)


class PullEvent(RepositoryEvent):
    number: int = Field(validation_alias=AliasChoices("number", AliasPath("pull_request", "number")))
    branch: str = Field(default="", validation_alias=AliasPath("pull_request", "head", "ref"))
    before: str | None = None
