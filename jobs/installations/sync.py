"""Brings one installation's rows in line with GitHub."""

import logging
from collections.abc import Collection

from sqlalchemy import Connection, select

from fixhunt.github.installations import Installations, Listed, open_installations
from jobs.errors.diagnose import retry_filing
from jobs.installations.erasure import erase_installation, erase_repositories
from jobs.installations.records import adopt, claim, listed_where, record, welcome
from jobs.installations.survey import InstallationSurvey, survey
from jobs.queue.attempt import Attempt
from jobs.queue.memo import Memo
from jobs.queue.spec import JobSpec, Lane
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.service import Service

log = logging.getLogger(__name__)


class SyncSpec(JobSpec):
    """Learn an installation's state from GitHub, since events repeat, overtake each other and list only part.

    What the event said counts only where GitHub won't tell.
    """

    kind = "sync"
    label = "Sync an installation"
    lane = Lane.CHORES
    seconds = 20 * 60

    installation_id: int
    account: str = ""
    suspended: bool | None = None
    is_new: bool = False
    added: tuple[Listed, ...] = ()
    changed: tuple[Listed, ...] = ()
    removed: tuple[int, ...] = ()
    formerly: tuple[Listed, ...] = ()  # the removed and the renamed, as they were

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        if not service.settings.github.has_app:
            return
        with open_installations(service.settings.github) as github:
            known = _known(service, self.installation_id)
            if not (found := survey(github, self, known)):
                _drop_late_event(service, self)
                return
            unlisted = _unlisted(service, self, found)
            missing = [each for each in (*known.values(), *unlisted) if each.id not in found.repositories]
            lost = _confirmed(service, github, self, found, missing)
        _store(attempt, self, found, unlisted, lost)
        log.info("Repositories of installation %s: %s", self.installation_id, len(found.repositories))


def _known(service: Service, installation_id: int) -> dict[int, Listed]:
    with service.database.connect() as connection:
        return listed_where(connection, RepositoryRow.installation_id == installation_id)


def _unlisted(service: Service, spec: SyncSpec, found: InstallationSurvey) -> list[Listed]:
    """Those that the event says were ours, and that the table never had. They may have data all the same."""
    if not spec.formerly:
        return []
    with service.database.connect() as connection:
        every = listed_where(connection)
    owners = {each.full_name.lower(): each.id for each in (*every.values(), *found.repositories.values())}
    return [
        each
        for each in spec.formerly
        if each.id not in every and owners.get(each.full_name.lower(), each.id) == each.id
    ]


def _drop_late_event(service: Service, spec: SyncSpec) -> None:
    """One that was overtaken by `deleted`. An installation that is still listed waits for that event."""
    with service.database.begin() as connection:
        if not connection.scalar(select(InstallationRow.id).filter_by(id=spec.installation_id)):
            erase_installation(connection, spec.installation_id)


def _confirmed(
    service: Service,
    github: Installations,
    spec: SyncSpec,
    found: InstallationSurvey,
    missing: list[Listed],
) -> list[int]:
    """Losing a repository deletes its data, so first: was it transferred, or skipped between two pages?"""
    names = {each.full_name.lower() for each in found.repositories.values()}
    lost, heirs = [], set()
    for each in missing:
        holder = github.of_repository(each.full_name)
        if holder and holder.id != spec.installation_id:
            heirs.add(holder.id)
        elif holder and each.id not in spec.removed and each.full_name.lower() not in names:
            continue
        lost.append(each.id)
    for heir in heirs:
        if theirs := survey(github, SyncSpec(installation_id=heir), _known(service, heir)):
            with service.database.begin() as connection:
                if claim(connection, theirs, service.settings.github.app_id or ""):
                    record(connection, theirs.only(lost))
    return lost


def _store(
    attempt: Attempt, spec: SyncSpec, found: InstallationSurvey, unlisted: list[Listed], lost: list[int]
) -> None:
    service = attempt.service
    attempt.remember(Memo())  # stops here if the App was uninstalled meanwhile
    with service.database.begin() as connection:
        was_known = connection.scalar(select(InstallationRow.id).filter_by(id=spec.installation_id))
        new: set[int] = set()
        if claim(connection, found, service.settings.github.app_id or ""):
            adopt(connection, spec.installation_id, unlisted)
            mine = listed_where(connection, RepositoryRow.installation_id == spec.installation_id)
            erase_repositories(connection, [mine[each] for each in lost if each in mine])
            new = record(connection, found)
        # That we did not know an installation makes none of its repositories new.
        told = found.repositories.keys() if spec.is_new else {each.id for each in spec.added}
        if not found.suspended:
            _take_up_errors(
                connection, found, found.repositories.keys() if spec.suspended is False else new | set(told)
            )
        welcome(connection, (new if was_known else set()) | (told & found.repositories.keys()))


def _take_up_errors(connection: Connection, found: InstallationSurvey, reachable: Collection[int]) -> None:
    """Errors that came while the App could not reach their repository get another try at an issue."""
    names = [each.full_name for each in found.only(reachable).repositories.values()]
    retry_filing(connection, {name.partition("/")[0] for name in names})
