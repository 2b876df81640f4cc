"""Brings one installation's rows in line with GitHub."""

import logging

from sqlalchemy import select

from fixhunt.github.installations import Installations, Listed, open_installations
from jobs.installations.erasure import erase_installation, erase_repositories
from jobs.installations.orders import SyncOrder
from jobs.installations.records import adopt, claim, listed_where, record, welcome
from jobs.installations.survey import InstallationSurvey, survey
from jobs.installations.table import InstallationRow, RepositoryRow
from jobs.queue.attempt import Attempt
from jobs.service import Service

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: SyncOrder) -> None:
    service = attempt.service
    if not service.settings.github.has_app:
        return
    with open_installations(service.settings.github) as github:
        known = _known(service, order.installation_id)
        if not (found := survey(github, order, known)):
            _drop_late_event(service, order)
            return
        unlisted = _unlisted(service, order, found)
        missing = [each for each in (*known.values(), *unlisted) if each.id not in found.repositories]
        lost = _confirmed(service, github, order, found, missing)
    _store(attempt, order, found, unlisted, lost)
    log.info("Repositories of installation %s: %s", order.installation_id, len(found.repositories))


def _known(service: Service, installation_id: int) -> dict[int, Listed]:
    with service.database.connect() as connection:
        return listed_where(connection, RepositoryRow.installation_id == installation_id)


def _unlisted(service: Service, order: SyncOrder, found: InstallationSurvey) -> list[Listed]:
    """Those that the event says were ours, and that the table never had. They may have data all the same."""
    if not order.formerly:
        return []
    with service.database.connect() as connection:
        every = listed_where(connection)
    owners = {each.full_name.lower(): each.id for each in (*every.values(), *found.repositories.values())}
    return [
        each
        for each in order.formerly
        if each.id not in every and owners.get(each.full_name.lower(), each.id) == each.id
    ]


def _drop_late_event(service: Service, order: SyncOrder) -> None:
    """One that was overtaken by `deleted`. An installation that is still listed waits for that event."""
    with service.database.begin() as connection:
        if not connection.scalar(select(InstallationRow.id).filter_by(id=order.installation_id)):
            erase_installation(connection, order.installation_id)


def _confirmed(
    service: Service,
    github: Installations,
    order: SyncOrder,
    found: InstallationSurvey,
    missing: list[Listed],
) -> list[int]:
    """Losing a repository deletes its data, so first: was it transferred, or skipped between two pages?"""
    names = {each.full_name.lower() for each in found.repositories.values()}
    lost, heirs = [], set()
    for each in missing:
        holder = github.of_repository(each.full_name)
        if holder and holder.id != order.installation_id:
            heirs.add(holder.id)
        elif holder and each.id not in order.removed and each.full_name.lower() not in names:
            continue
        lost.append(each.id)
    for heir in heirs:
        if theirs := survey(github, SyncOrder(installation_id=heir), _known(service, heir)):
            with service.database.begin() as connection:
                if claim(connection, theirs, service.settings.github.app_id or ""):
                    record(connection, theirs.only(lost))
    return lost


def _store(
    attempt: Attempt, order: SyncOrder, found: InstallationSurvey, unlisted: list[Listed], lost: list[int]
) -> None:
    service = attempt.service
    attempt.remember()  # stops here if the App was uninstalled meanwhile
    with service.database.begin() as connection:
        was_known = connection.scalar(select(InstallationRow.id).filter_by(id=order.installation_id))
        new: set[int] = set()
        if claim(connection, found, service.settings.github.app_id or ""):
            adopt(connection, order.installation_id, unlisted)
            mine = listed_where(connection, RepositoryRow.installation_id == order.installation_id)
            erase_repositories(connection, [mine[each] for each in lost if each in mine])
            new = record(connection, found)
        # That we did not know an installation makes none of its repositories new.
        told = found.repositories.keys() if order.is_new else {each.id for each in order.added}
        welcome(connection, (new if was_known else set()) | (told & found.repositories.keys()))
