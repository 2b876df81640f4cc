"""Limits a repository's open pull requests. A group holds a slot from its first model call until its end."""

from contextlib import suppress

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError

from jobs.errors.groups import ErrorGroup
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.queue import outbox
from jobs.queue.view import JobView
from jobs.service import Service

WAIT_SECONDS = 15 * 60  # unless `wake` ends it


def take(service: Service, group: ErrorGroup) -> bool:
    """The table's unique constraint decides between workers."""
    if group.slot is not None:
        return True
    limit = service.settings.repair.max_open_pull_requests
    held = select(ErrorGroupRow.slot).filter_by(repository=group.repository)
    with service.database.connect() as connection:
        taken = set(connection.scalars(held.where(ErrorGroupRow.slot.is_not(None))))
    if len(taken) >= limit:
        return False
    mine = update(ErrorGroupRow).filter_by(id=group.id, stage=Stage.REPAIRING)
    for slot in (each for each in range(limit) if each not in taken):
        with suppress(IntegrityError), service.database.begin() as connection:
            return bool(connection.execute(mine.values(slot=slot)).rowcount)
    return False


def wake(service: Service, group: ErrorGroup) -> None:
    """For when the group has given up its slot. Those who wait are tried oldest first."""
    waiting = (
        JobView.account == group.repository.partition("/")[0],
        JobView.kind.in_(["repair", "ship"]),
    )
    with service.database.begin() as connection:
        outbox.wake(connection, *waiting, oldest_first=True)
