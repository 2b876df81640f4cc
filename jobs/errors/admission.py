"""Decides which group each event is counted in, and caps how many new groups an hour may bring."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from fixhunt.domain.error import ErrorEvent
from fixhunt.settings import Settings
from jobs.columns import now
from jobs.errors import transitions
from jobs.errors.routing import route
from jobs.errors.table import ErrorGroupRow
from jobs.errors.transitions import Change

OVERFLOW = ErrorEvent("fixhunt.overflow", "TooManyNewErrors", "Errors beyond the hourly cap on new groups.")
REPOSITORIES_AT_THE_CAP = 10  # events can invent repositories too, so all of them share a second cap

log = logging.getLogger(__name__)


class GroupKey(NamedTuple):
    repository: str
    fingerprint: str


Grouped = dict[GroupKey, list[ErrorEvent]]


def admit(
    connection: Connection, settings: Settings, events: Sequence[ErrorEvent], repositories: Sequence[str]
) -> Grouped:
    grouped: Grouped = {}
    for event in events:
        key = GroupKey(route(settings, event, repositories), event.fingerprint)
        grouped.setdefault(key, []).append(event)
    stored = select(ErrorGroupRow.repository, ErrorGroupRow.fingerprint).where(
        ErrorGroupRow.fingerprint.in_({key.fingerprint for key in grouped}),
        ErrorGroupRow.repository.in_({"", *(key.repository for key in grouped)}),
    )
    known = {GroupKey(*row) for row in connection.execute(stored)}
    if new := [key for key in grouped if key not in known]:
        for key, refuge in _beyond_cap(connection, settings.batch.new_groups_per_hour, new).items():
            refused = [OVERFLOW] * len(grouped.pop(key))
            grouped.setdefault(GroupKey(refuge, OVERFLOW.fingerprint), []).extend(refused)
    for key in sorted(grouped.keys() - known):
        if GroupKey("", key.fingerprint) in known and key.fingerprint != OVERFLOW.fingerprint:
            _adopt(connection, key, grouped[key][0])
    return grouped


def _beyond_cap(connection: Connection, cap: int, new: Sequence[GroupKey]) -> Mapping[GroupKey, str]:
    """Each with the repository whose overflow group counts its events."""
    query = select(ErrorGroupRow.repository, func.count()).group_by(ErrorGroupRow.repository)
    rows = connection.execute(query.where(ErrorGroupRow.first_seen > now() - timedelta(hours=1)))
    recent = Counter(dict(rows.all()))
    room, refused = cap * REPOSITORIES_AT_THE_CAP - recent.total(), {}
    for key in new:
        if recent[key.repository] >= cap:
            refused[key] = key.repository
        elif room <= 0:
            refused[key] = ""
        else:
            recent[key.repository] += 1
            room -= 1
    if refused:
        log.warning("%d new errors are past batch.new_groups_per_hour, and are only counted", len(refused))
    return refused


def _adopt(connection: Connection, key: GroupKey, event: ErrorEvent) -> None:
    """A group that had no repository moves to the one that is now known for it, with its counts."""
    unrouted = ErrorGroupRow.repository == "", ErrorGroupRow.fingerprint == key.fingerprint
    sample = connection.scalar(select(ErrorGroupRow.event).where(*unrouted))
    if sample and (sample["lex"], sample["package"]) == (event.lex, event.package):
        # The old sample stays behind: its sender may have had no right to this repository.
        moved = {"repository": key.repository, "event": asdict(event), "remark": ""}
        transitions.apply(connection, Change.ROUTED, *unrouted, **moved)
