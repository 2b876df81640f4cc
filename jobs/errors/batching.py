"""Flushes the buffer: turns the groups that are due into jobs. Any number of processes may, at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import Connection, case, update

from fixhunt.github.repository import RepositoryRef
from fixhunt.settings import BatchSettings
from jobs.columns import now
from jobs.errors import transitions
from jobs.errors.diagnose import DiagnoseSpec
from jobs.errors.due import Due, Need, find_due
from jobs.errors.marks import clear_fixed, mark_fixed
from jobs.errors.publish import RefreshSpec
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.errors.triage import TriageSpec
from jobs.queue import outbox
from jobs.queue.dispatch import dispatch
from jobs.queue.spec import JobSpec
from jobs.service import Service

GROUPS_PER_TRIAGE = 25
PATIENCE_SECONDS = 2
_CHANGES = {Need.TRIAGE: Change.FLUSHED, Need.REPOSITORY: Change.FOUND_NO_REPOSITORY}
UNROUTED = "No repository is known: tie a token to one, or set repair.repositories or github.org."


def flush(service: Service, among: Sequence[int] | None = None) -> None:
    """Of all groups, unless `among` has the ids of some."""
    if not (found := find_due(service, among)):
        return
    found.sort(key=lambda due: (due.group.repository, due.group.fingerprint))  # as intake locks them
    with service.database.begin() as connection:
        taken = [due for due in found if _take(connection, due, service.settings.batch)]
        specs = [*_triages(taken), *_refreshes(taken), *_reopenings(connection, taken)]
        for spec in specs:
            outbox.add(connection, spec)
    for line in {outbox.line_of(spec) for spec in specs}:
        dispatch(service, line)
    for due in taken:
        if due.need is Need.REOPEN:
            clear_fixed(service, due.group.fingerprint)
            clear_fixed(service, due.lead.fingerprint)
        elif due.group.stage == Stage.FIXED:
            mark_fixed(service, due.group.fingerprint)  # Redis may have lost it


def _take(connection: Connection, due: Due, batch: BatchSettings) -> bool:
    """False if another flush or a job has changed the group since it was read."""
    row, group = ErrorGroupRow, due.group
    pause = {Need.REFRESH: batch.window_seconds, Need.PATIENCE: PATIENCE_SECONDS}.get(due.need, 0)
    values: dict[str, object] = {"held_until": now() + timedelta(seconds=pause)}
    if due.need is not Need.PATIENCE:
        # Events that came since the group was read stay for the next flush.
        values["pending"] = row.pending - group.pending
        values["pending_since"] = case((row.pending > group.pending, row.last_seen))
    if due.need is Need.TRIAGE:
        values["triaged_count"] = row.count
    elif due.need is Need.REPOSITORY:
        values["remark"] = UNROUTED
    elif due.need is Need.REOPEN and group is not due.lead:
        values["fixed_version"] = group.event["version"]  # so that one version reopens the issue once
    unchanged = (
        row.id == group.id,
        row.repository == group.repository,
        row.stage == group.stage,
        row.held_until == group.held_until,
    )
    if change := _CHANGES.get(due.need):
        return transitions.apply(connection, change, *unchanged, **values)
    return bool(connection.execute(update(row).where(*unchanged).values(values)).rowcount)


def _triages(taken: Sequence[Due]) -> Iterator[JobSpec]:
    by_repository = defaultdict(list)
    for due in taken:
        if due.need is Need.TRIAGE:
            by_repository[due.group.repository].append(due.group.id)
    for repository, groups in by_repository.items():
        groups.sort()
        for start in range(0, len(groups), GROUPS_PER_TRIAGE):
            part = tuple(groups[start : start + GROUPS_PER_TRIAGE])
            yield TriageSpec(repository=RepositoryRef.named(repository), groups=part)


def _refreshes(taken: Sequence[Due]) -> Iterator[JobSpec]:
    for lead in _leads(taken, Need.REFRESH):
        yield RefreshSpec(repository=RepositoryRef.named(lead.repository), group=lead.id)


def _reopenings(connection: Connection, taken: Sequence[Due]) -> Iterator[JobSpec]:
    for lead in _leads(taken, Need.REOPEN):
        if transitions.apply(connection, Change.RETURNED, ErrorGroupRow.id == lead.id):
            yield DiagnoseSpec(repository=RepositoryRef.named(lead.repository), group=lead.id, returned=True)


def _leads(taken: Sequence[Due], need: Need) -> list[ErrorGroupRow]:
    return list({due.lead.id: due.lead for due in taken if due.need is need}.values())
