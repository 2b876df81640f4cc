"""What a kind of job states about itself, and the lanes that jobs run in."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from fixhunt.domain.result import Problem
from fixhunt.github.repository import RepositoryRef
from jobs.repositories import installed_by_id
from jobs.service import Service

if TYPE_CHECKING:
    from jobs.queue.attempt import Attempt


class Lane(StrEnum):
    """Each has workers of its own, so that no answer waits for a scan, and no scan for a chore."""

    ANSWERS = "answers"  # short talks with GitHub that a person waits for
    RUNS = "runs"  # whatever runs a project's tests or generated programs
    CHORES = "chores"


class JobSpec(BaseModel):
    """A kind of job. Its fields say what one job is to do, and are stored as JSON, so they hold no secret.

    The web process imports every kind, so a kind imports the engine's pipelines only where it runs them.
    """

    model_config = ConfigDict(frozen=True)

    kind: ClassVar[str]  # stored with each job, so it never changes
    label: ClassVar[str]  # on the dashboard
    routine: ClassVar[bool] = True  # nobody waits for it, so the list of jobs leaves it out unless asked
    lane: ClassVar[Lane]
    seconds: ClassVar[int] = 5 * 60  # for one attempt

    repository: RepositoryRef | None = None

    def limits(self) -> tuple[Lane, int]:
        """The lane of this one job, and its seconds for one attempt."""
        return self.lane, self.seconds

    def looked_up(self, service: Service, asked_at: datetime) -> Self:
        """With its repository as that stands now, which may have been renamed or transferred meanwhile."""
        repository_id = self.repository and self.repository.id
        installed = installed_by_id(service.database, repository_id) if repository_id else None
        # The event that asked for the job may be newer than the list.
        if not installed or installed.surveyed_at < asked_at:
            return self
        return self.model_copy(update={"repository": installed.ref})

    def perform(self, attempt: "Attempt") -> None:
        """Do the work. It may be cut off anywhere and run again, so it first looks for what it did before."""
        raise NotImplementedError

    def give_up(self, attempt: "Attempt", problem: Problem) -> None:
        """Tell people that the job failed for good, or was cancelled."""

    def suspend(self, attempt: "Attempt") -> None:
        """Tell people that the last worker is stopping."""


REGISTERED: dict[str, type[JobSpec]] = {}


def register(*kinds: type[JobSpec]) -> dict[str, type[JobSpec]]:
    """Let the queue run these kinds. Returns them by their stored names."""
    named = {each.kind: each for each in kinds}
    REGISTERED.update(named)
    return named
