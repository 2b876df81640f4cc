"""Finds the groups that are due for a flush, and decides what each of them needs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, aliased

from jobs.columns import now
from jobs.errors import marks
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.versions import commit_in, is_newer
from jobs.service import Service

GROUPS_PER_FLUSH = 500
GROWTH_FOR_NEW_TRIAGE = 10

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)  # unlike IS NOT NULL, a range lets SQLite use both indexes
_GETTING_AN_ISSUE = (Stage.TRIAGING, Stage.DIAGNOSING)


class Need(Enum):
    TRIAGE = auto()
    FILING = auto()  # another try at its issue
    RETURN_CHECK = auto()
    REFRESH = auto()
    REPOSITORY = auto()
    PATIENCE = auto()  # its events stay in the buffer, until its lead has an issue
    OTHERS_WORK = auto()  # they stay too, while another program works on it
    OTHERS_FIX = auto()  # it is only counted, since another program has fixed it
    NOTHING = auto()


@dataclass(frozen=True, slots=True)
class Due:
    group: ErrorGroupRow
    lead: ErrorGroupRow  # the group that has the issue: itself, unless it is a duplicate
    need: Need


def find_due(service: Service, among: Sequence[int] | None) -> list[Due]:
    row = ErrorGroupRow
    query = select(row).where(*_is_due(service)).order_by(row.pending_since).limit(GROUPS_PER_FLUSH)
    with Session(service.database) as session:
        groups = session.scalars(query if among is None else query.where(row.id.in_(among))).all()
        if not groups:
            return []
        leads = [(group.same_as and session.get(row, group.same_as)) or group for group in groups]
        fingerprints = {group.fingerprint for group in groups}
        busy = marks.marked_by_others(service, marks.WIP, fingerprints)
        if fixed := marks.marked_by_others(service, marks.FIXED, fingerprints):
            fixed -= _fixed_here(session, fixed)
    return [Due(each, lead, _need(each, lead, busy, fixed)) for each, lead in zip(groups, leads, strict=True)]


def _fixed_here(session: Session, fingerprints: Collection[str]) -> set[str]:
    """The key of a fix that is merged in any of our repositories may be ours, whatever it holds."""
    row, lead = ErrorGroupRow, aliased(ErrorGroupRow)
    is_fixed = (row.stage == Stage.FIXED) | (lead.stage == Stage.FIXED)
    query = select(row.fingerprint).outerjoin(lead, lead.id == row.same_as)
    return set(session.scalars(query.where(is_fixed, row.fingerprint.in_(fingerprints))))


def _is_due(service: Service) -> list[ColumnElement[bool]]:
    row, batch, moment = ErrorGroupRow, service.settings.batch, now()
    window_passed = row.pending_since <= moment - timedelta(seconds=batch.window_seconds)
    is_full = (row.pending >= batch.count_threshold) | window_passed
    return [
        ((row.pending_since > _LONG_AGO) & is_full) | (row.retry_at <= moment),
        row.held_until.is_(None) | (row.held_until <= moment),
        row.stage.not_in(_GETTING_AN_ISSUE),
    ]


def _need(group: ErrorGroupRow, lead: ErrorGroupRow, busy: Collection[str], fixed: Collection[str]) -> Need:
    if not group.repository:
        return Need.REPOSITORY
    if group.stage == Stage.UNFILED or _wants_triage(group):
        if group.fingerprint in fixed:
            return Need.OTHERS_FIX
        if group.fingerprint in busy:
            return Need.OTHERS_WORK
        return Need.FILING if group.stage == Stage.UNFILED else Need.TRIAGE
    if lead.stage == Stage.FIXED and versions_since_fix(group, lead):
        return Need.PATIENCE if group.fingerprint in busy else Need.RETURN_CHECK
    if lead.stage in _GETTING_AN_ISSUE:
        return Need.PATIENCE
    return Need.REFRESH if lead.issue_number else Need.NOTHING


def _wants_triage(group: ErrorGroupRow) -> bool:
    if group.stage == Stage.TRANSIENT:
        return group.count >= GROWTH_FOR_NEW_TRIAGE * (group.triaged_count or 1)
    return group.stage == Stage.BUFFERED


def versions_since_fix(group: ErrorGroupRow, lead: ErrorGroupRow) -> tuple[str, ...]:
    """Those of the group's new events that are not known to be older than the fix."""
    versions = group.pending_versions or [group.event["version"]]
    return tuple(each for each in versions if _may_follow_fix(each, group) and _may_follow_fix(each, lead))


def _may_follow_fix(version: str, group: ErrorGroupRow) -> bool:
    if not (version and group.fixed_version):
        return True
    history = [*(group.earlier_versions or ()), group.event["version"]]
    before = history[: history.index(group.fixed_version)] if group.fixed_version in history else []
    if version in (*before, group.fixed_version):
        return False
    return bool(commit_in(version)) or is_newer(version, group.fixed_version)
