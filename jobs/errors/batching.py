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
from jobs.errors.due import Due, Need, find_due, versions_since_fix
from jobs.errors.marks import FIXED, WIP, mark_fixed
from jobs.errors.publish import RefreshSpec
from jobs.errors.returns import ReturnSpec
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.transitions import Change
from jobs.errors.triage import TriageSpec
from jobs.queue import outbox
from jobs.queue.dispatch import dispatch
from jobs.queue.spec import JobSpec
from jobs.service import Service

GROUPS_PER_TRIAGE = 25
PATIENCE_SECONDS = 2
_CHANGES = {
    Need.TRIAGE: Change.FLUSHED,
    Need.FILING: Change.DIAGNOSIS_RETRIED,
    Need.REPOSITORY: Change.FOUND_NO_REPOSITORY,
}
_ONCE_A_WINDOW = (Need.FILING, Need.REFRESH, Need.RETURN_CHECK)  # each talks to GitHub


def flush(service: Service, among: Sequence[int] | None = None) -> None:
    """Of all groups, unless `among` has the ids of some."""
    if not (found := find_due(service, among)):
        return
    found.sort(key=lambda due: (due.group.repository, due.group.fingerprint))  # as intake locks them
    with service.database.begin() as connection:
        taken = [due for due in found if _take(connection, due, service.settings.batch)]
        specs = [*_triages(taken), *_filings(taken), *_refreshes(taken), *_return_checks(taken)]
        for spec in specs:
            outbox.add(connection, spec)
    for due in taken:
        if due.group.stage == Stage.FIXED:
            mark_fixed(service, due.group.fingerprint)  # Redis may have lost it
    for line in {outbox.line_of(spec) for spec in specs}:
        dispatch(service, line)


def _take(connection: Connection, due: Due, batch: BatchSettings) -> bool:
    """False if another flush or a job has changed the group since it was read."""
    row, group = ErrorGroupRow, due.group
    values: dict[str, object] = {}
    if due.need in (Need.PATIENCE, Need.OTHERS_WORK):
        pause: float = PATIENCE_SECONDS
    else:
        pause = batch.window_seconds if due.need in _ONCE_A_WINDOW else 0
        # Events that came since the group was read stay for the next flush.
        more_came = row.pending > group.pending
        values["pending"] = row.pending - group.pending
        values["pending_since"] = case((more_came, row.last_seen))
        values["pending_versions"] = case((more_came, row.pending_versions))
        values["retry_at"] = None
    values["held_until"] = now() + timedelta(seconds=pause)
    if due.need is Need.TRIAGE:
        values["triaged_count"] = row.count
    if (remark := _remark(due)) is not None:
        values["remark"] = remark
    unchanged = (
        row.id == group.id,
        row.repository == group.repository,
        row.stage == group.stage,
        row.held_until == group.held_until,
    )
    if change := _CHANGES.get(due.need):
        return transitions.apply(connection, change, *unchanged, **values)
    return bool(connection.execute(update(row).where(*unchanged).values(values)).rowcount)


def _remark(due: Due) -> str | None:
    """Why the group gets no further now. None leaves its remark as it is."""
    match due.need:
        case Need.TRIAGE | Need.FILING:
            return ""
        case Need.OTHERS_WORK:
            return (
                f"Another program is working on it. It waits while Redis has `{WIP}{due.group.fingerprint}`."
            )
        case Need.OTHERS_FIX:
            key = FIXED + due.group.fingerprint
            return (
                f"Another program has fixed it. It is only counted, until an event comes and `{key}` is gone."
            )
        case Need.REPOSITORY if due.group.allowed:
            return (
                "Its token is for several repositories, and neither `lex` nor `gem_name` names one of them. "
                "Set `repair.repositories`, or send it with a token for one repository."
            )
        case Need.REPOSITORY:
            return "No repository is known: tie a token to one, or set `repair.repositories` or `github.org`."
    return None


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


def _filings(taken: Sequence[Due]) -> Iterator[JobSpec]:
    for group in (due.group for due in taken if due.need is Need.FILING):
        yield DiagnoseSpec(repository=RepositoryRef.named(group.repository), group=group.id)


def _refreshes(taken: Sequence[Due]) -> Iterator[JobSpec]:
    leads = {due.lead.id: due.lead for due in taken if due.need is Need.REFRESH}
    for lead in leads.values():
        yield RefreshSpec(repository=RepositoryRef.named(lead.repository), group=lead.id)


def _return_checks(taken: Sequence[Due]) -> Iterator[JobSpec]:
    for due in taken:
        if due.need is Need.RETURN_CHECK:
            yield ReturnSpec(
                repository=RepositoryRef.named(due.group.repository),
                group=due.group.id,
                versions=versions_since_fix(due.group, due.lead),
                seen_at=due.group.last_seen,
            )
