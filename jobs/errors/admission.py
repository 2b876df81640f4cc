"""Decides which group each event is counted in, and caps how many new groups an hour may bring."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, select

from fixhunt.domain.error import ErrorEvent
from fixhunt.repair.events.fingerprint import (
    class_fingerprint,
    digest,
    fields_fingerprint,
    frames_fingerprint,
)
from fixhunt.repair.events.recursion import is_overflow
from fixhunt.repair.same_error import is_same
from fixhunt.settings import Settings
from jobs.columns import now
from jobs.errors.routing import candidates
from jobs.errors.table import ErrorGroupRow

OVERFLOW = ErrorEvent("fixhunt.overflow", "TooManyNewErrors", "Errors beyond the hourly cap on new groups.")
REPOSITORIES_AT_THE_CAP = 10  # events can invent repositories too, so all of them share a second cap

log = logging.getLogger(__name__)


class GroupKey(NamedTuple):
    repository: str
    fingerprint: str


Grouped = dict[GroupKey, list[ErrorEvent]]

_EVENT = TypeAdapter(ErrorEvent)


def admit(
    connection: Connection, settings: Settings, events: Sequence[ErrorEvent], allowed: Sequence[str]
) -> Grouped:
    """`allowed` are the repositories of the events' token, if they came with one."""
    alike: dict[tuple[str, str, str], list[ErrorEvent]] = {}
    for event in map(_apart_from_overflow, events):
        alike.setdefault((event.fingerprint, event.lex, event.package), []).append(event)
    routed = [(same, candidates(settings, same[0], allowed)) for same in alike.values()]
    likeliest = [_new_key(same[0], found, allowed) for same, found in routed]
    known = _stored_among(connection, likeliest)
    grouped: Grouped = {}
    for (same, found), first in zip(routed, likeliest, strict=True):
        stored = first if first in known else stored_key(connection, same[0], found)
        if stored and stored != first:
            known.add(stored)
            same[:] = [replace(event, fingerprint=stored.fingerprint) for event in same]
        grouped.setdefault(stored or first, []).extend(same)
    if new := [key for key in grouped if key not in known]:
        for key, refuge in _beyond_cap(connection, settings.batch.new_groups_per_hour, new).items():
            refused = [OVERFLOW] * len(grouped.pop(key))
            grouped.setdefault(GroupKey(refuge, OVERFLOW.fingerprint), []).extend(refused)
    return grouped


def stored_key(connection: Connection, event: ErrorEvent, repositories: Sequence[str]) -> GroupKey | None:
    """The group that counts this error already, in one of its candidate repositories.

    One that goes by class alone may have its issue, so it keeps the one bug that its sample shows.
    """
    fingerprints = [event.fingerprint]
    if event.fingerprint == fields_fingerprint(event):
        fingerprints.append(class_fingerprint(event))
    row = ErrorGroupRow
    query = select(row.repository, row.fingerprint, row.event)
    rows = connection.execute(
        query.where(row.repository.in_(repositories), row.fingerprint.in_(fingerprints))
    )
    samples = {
        GroupKey(name, fingerprint): _EVENT.validate_python(sample) for name, fingerprint, sample in rows
    }
    for key in (GroupKey(name, fingerprint) for name in repositories for fingerprint in fingerprints):
        if not (sample := samples.get(key)):
            continue
        is_its_place = _is_its_place(key.repository, sample, event, repositories)
        if is_its_place and (key.fingerprint == event.fingerprint or _shows_same_bug(sample, event)):
            return key
    return _key_of_cycle(connection, event, repositories) if is_overflow(event) else None


def _key_of_cycle(connection: Connection, event: ErrorEvent, repositories: Sequence[str]) -> GroupKey | None:
    """A group whose sample shows this overflow of the stack, though it is stored under another fingerprint.

    Of several, it is the one that has come furthest, so that a fix which did not help is noticed.
    """
    row = ErrorGroupRow
    query = (
        select(row.repository, row.fingerprint, row.event)
        .where(row.repository.in_(repositories))
        .where(row.event["exception_class"].as_string() == event.exception_class)
        .order_by(row.pull_number.is_(None), row.issue_number.is_(None), row.id)
    )
    for repository, fingerprint, fields in connection.execute(query).all():
        sample = _EVENT.validate_python(fields)
        is_its_place = _is_its_place(repository, sample, event, repositories)
        if is_its_place and event.fingerprint in (fields_fingerprint(sample), frames_fingerprint(sample)):
            return GroupKey(repository, fingerprint)
    return None


def _is_its_place(
    repository: str, sample: ErrorEvent, event: ErrorEvent, repositories: Sequence[str]
) -> bool:
    """Whether a group there may count the event: it is the first choice, or the sample was routed alike."""
    return repository == repositories[0] or (sample.lex, sample.package) == (event.lex, event.package)


def _shows_same_bug(sample: ErrorEvent, event: ErrorEvent) -> bool:
    if sample.frames and event.frames:
        # Without a class, `is_same` would not compare their frames.
        return is_same(sample, event) or fields_fingerprint(sample) == event.fingerprint
    return sample.message == event.message or is_same(sample, event)


def _apart_from_overflow(event: ErrorEvent) -> ErrorEvent:
    is_taken = event.fingerprint == OVERFLOW.fingerprint
    return replace(event, fingerprint=digest(event.fingerprint)) if is_taken else event


def _new_key(event: ErrorEvent, found: Sequence[str], allowed: Sequence[str]) -> GroupKey:
    if found:
        return GroupKey(found[0], event.fingerprint)
    # Events share a group only if any later settings would route them alike.
    return GroupKey("", digest(event.fingerprint, event.lex, event.package, *sorted(allowed)))


def _stored_among(connection: Connection, keys: Sequence[GroupKey]) -> set[GroupKey]:
    stored = select(ErrorGroupRow.repository, ErrorGroupRow.fingerprint).where(
        ErrorGroupRow.fingerprint.in_({key.fingerprint for key in keys}),
        ErrorGroupRow.repository.in_({key.repository for key in keys}),
    )
    return {GroupKey(*row) for row in connection.execute(stored)}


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
