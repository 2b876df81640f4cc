"""Finds out how an installation stands: from GitHub, and where that won't tell, from an event."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from fixhunt.github.api import GitHubError
from fixhunt.github.installations import Installations, Listed, list_repositories
from jobs.columns import now

if TYPE_CHECKING:
    from jobs.installations.sync import SyncSpec

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class InstallationSurvey:
    installation_id: int
    begun_at: datetime
    account: str  # "" if it is not known
    suspended: bool | None  # None if it is not known
    repositories: Mapping[int, Listed]

    def only(self, repository_ids: Iterable[int]) -> "InstallationSurvey":
        kept = self.repositories.keys() & repository_ids
        return replace(self, repositories={each: self.repositories[each] for each in kept})


def survey(github: Installations, spec: "SyncSpec", known: Mapping[int, Listed]) -> InstallationSurvey | None:
    """None if GitHub has no such installation."""
    begun_at, installation = now(), github.by_id(spec.installation_id)
    account = (installation and installation.login) or spec.account
    suspended = bool(installation.suspended_at) if installation else spec.suspended
    listed = None
    try:
        if not suspended:  # else GitHub grants no token
            if not (lister := github.lister(spec.installation_id)):
                return None
            listed = {each.id: each for each in list_repositories(lister)}
    except GitHubError as error:
        if error.transient or error.status == 401:
            raise
        log.warning("Installation %s is taken as its event has it. %s", spec.installation_id, error.cause)
    if listed is None:
        listed = _as_told(spec, known, account)
    return InstallationSurvey(spec.installation_id, begun_at, account, suspended, listed)


def _as_told(spec: "SyncSpec", known: Mapping[int, Listed], account: str) -> dict[int, Listed]:
    told = {
        each.id: each.model_copy(update={"full_name": f"{account}/{each.full_name.partition('/')[2]}"})
        if account
        else each
        for each in known.values()
    }
    told |= {each.id: each for each in (*spec.added, *spec.changed)}
    return {repository_id: each for repository_id, each in told.items() if repository_id not in spec.removed}
