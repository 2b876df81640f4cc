"""What a job remembers from one attempt to the next, and for whoever watches it."""

from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict


class EnteredStage(BaseModel):
    attempt: int
    text: str
    at: datetime


class Memo(BaseModel):
    """What any job may remember. A kind that needs more has a subclass, with a default for each field."""

    model_config = ConfigDict(frozen=True)

    stages: tuple[EnteredStage, ...] = ()
    asked_by: str | None = None  # on the dashboard
    retries: int = 0  # that people asked for

    def facts(self) -> dict[str, Any]:
        """The fields that were given, as they are stored."""
        return self.model_dump(mode="json", exclude_unset=True)


M = TypeVar("M", bound=Memo)
