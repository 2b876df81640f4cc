"""Stores error events, as counts on their groups."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from redis import RedisError
from sqlalchemy import Connection, Row, func, update
from sqlalchemy.exc import OperationalError

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.repair.events.fingerprint import class_fingerprint
from fixhunt.settings import Settings
from jobs.columns import now, upsert
from jobs.errors.admission import OVERFLOW, GroupKey, admit
from jobs.errors.batching import flush
from jobs.errors.table import ErrorGroupRow, Stage, add_to_hour
from jobs.errors.versions import is_newer
from jobs.service import Service

VERSIONS_REMEMBERED = 50
ONLY_PASTED = (
    "It is known only from an issue. Comment `/fixhunt fix` there, while it is open, to have it repaired."
)

_UNBUFFERED = {"pending": 0, "pending_since": None}

log = logging.getLogger(__name__)


def record(service: Service, events: Sequence[ErrorEvent], *, repositories: Sequence[str] = ()) -> None:
    """Store all of the events or none, and flush what is due. `repositories` are those of the token."""
    with service.database.begin() as connection:
        groups = store(connection, service.settings, events, repositories)
    flush_if_possible(service, groups)


def record_asked(service: Service, event: ErrorEvent, repository: str) -> int:
    """Return the group's id. Somebody asked for its repair, so neither the cap nor the buffer applies."""
    moment, key = now(), GroupKey(repository.lower(), event.fingerprint)
    with service.database.begin() as connection:
        group = _count(connection, key, [event], moment, remark=ONLY_PASTED, **_UNBUFFERED)
        add_to_hour(connection, moment, {group: 1})
    return group


def store(
    connection: Connection, settings: Settings, events: Sequence[ErrorEvent], repositories: Sequence[str] = ()
) -> list[int]:
    """In the caller's transaction. Return the ids of the events' groups."""
    if not events:
        return []
    grouped, moment, counts = admit(connection, settings, events, repositories), now(), {}
    # Every writer locks rows in this order, so that none waits for another in a circle.
    for key, same in sorted(grouped.items()):
        if key.fingerprint == OVERFLOW.fingerprint:
            group = _count(connection, key, same, moment, stage=Stage.OVERFLOW, **_UNBUFFERED)
        else:
            allowed = None if key.repository else [name.lower() for name in repositories]
            group = _count(connection, key, same, moment, allowed=allowed)
        counts[group] = len(same)
    add_to_hour(connection, moment, counts)
    return list(counts)


def flush_if_possible(service: Service, groups: Sequence[int]) -> bool:
    """The events are stored, so their sender must not see a failure and send them again."""
    try:
        flush(service, groups)
    except (RedisError, OperationalError) as error:
        log.warning("Errors are stored, and will be flushed later. %s", str(error).partition("\n")[0])
        return False
    return True


def _count(
    connection: Connection, key: GroupKey, events: Sequence[ErrorEvent], moment: datetime, **initial: object
) -> int:
    """`initial` are further values for a group that is new."""
    insert, row = upsert(connection, ErrorGroupRow), ErrorGroupRow
    counted = insert.on_conflict_do_update(
        index_elements=list(GroupKey._fields),
        set_={
            "count": row.count + insert.excluded["count"],
            "last_seen": insert.excluded.last_seen,
            "pending": row.pending + insert.excluded.pending,
            "pending_since": func.coalesce(row.pending_since, insert.excluded.pending_since),
        },
    )
    values = {
        **key._asdict(),
        "event": asdict(events[0]),
        "count": len(events),
        "first_seen": moment,
        "last_seen": moment,
        "pending": len(events),
        "pending_since": moment,
        **initial,
    }
    group = connection.execute(
        counted.returning(row.id, row.event, row.earlier_versions, row.pending_versions, row.stage), values
    ).one()
    _keep_best_sample(connection, group, events)
    if group.stage in (Stage.FIXED, Stage.DUPLICATE):
        _note_versions(connection, group, events)
    return int(group.id)


def _note_versions(
    connection: Connection, group: Row[*tuple[Any, ...]], events: Sequence[ErrorEvent]
) -> None:
    """The sample shows one version, and any of them may be the one that has the fix."""
    noted = group.pending_versions or []
    versions = list(dict.fromkeys([*noted, *(event.version for event in events)]))
    if versions != noted:
        this = update(ErrorGroupRow).where(ErrorGroupRow.id == group.id)
        connection.execute(this.values(pending_versions=versions[-VERSIONS_REMEMBERED:]))


def _keep_best_sample(
    connection: Connection, group: Row[*tuple[Any, ...]], events: Sequence[ErrorEvent]
) -> None:
    """That of the newest version, with a backtrace if one came. The upsert has locked the row."""
    version, has_frames = group.event["version"], bool(group.event["frames"])
    earlier, best = list(group.earlier_versions or ()), None
    for event in events:
        if is_newer(event.version, version, earlier=earlier):
            earlier.append(version)
        elif event.version != version or has_frames or not event.frames:
            continue
        best, version, has_frames = event, event.version, bool(event.frames)
    if best:
        if not best.frames and best.fingerprint == class_fingerprint(best):
            # They say which bug a group that goes by class alone stands for.
            best = replace(best, frames=tuple(Frame(**frame) for frame in group.event["frames"]))
        values: dict[str, object] = {
            "event": asdict(best),
            "earlier_versions": earlier[-VERSIONS_REMEMBERED:],
        }
        if group.stage in (Stage.FIXED, Stage.DUPLICATE):
            values["held_until"] = now()  # a return must not wait for the next refresh
        connection.execute(update(ErrorGroupRow).where(ErrorGroupRow.id == group.id).values(values))
