"""Error groups, intake tokens and their jobs know a repository by its name. This moves them along."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, select, update

from jobs.errors.relocation import merge
from jobs.errors.table import ErrorGroupRow
from jobs.errors.tokens import TokenRow
from jobs.queue import outbox
from jobs.queue.view import JobView

_IN_PASSING = "moving "  # no name has a space


def carry_names(connection: Connection, renamed: Mapping[str, str]) -> None:
    """From old names to new ones, all in lower case. Two repositories may have swapped theirs."""
    if not (renamed := {old: new for old, new in renamed.items() if old != new}):
        return
    for old, new in renamed.items():
        connection.execute(
            update(ErrorGroupRow).filter_by(repository=old).values(repository=_IN_PASSING + new)
        )
    for new in renamed.values():
        _settle_groups(connection, new)
    for token_id, names in connection.execute(select(TokenRow.id, TokenRow.repositories)).all():
        if renamed.keys() & names:
            moved = sorted({renamed.get(name, name) for name in names})
            connection.execute(update(TokenRow).filter_by(id=token_id).values(repositories=moved))
    for job_id, spec in jobs_by_name(connection, renamed.keys()):
        new = renamed[spec["repository"]["full_name"].lower()]
        spec["repository"]["full_name"] = new
        outbox.replace_spec(connection, job_id, spec)
        outbox.move_to_account(connection, new.partition("/")[0], JobView.id == job_id)


def jobs_by_name(connection: Connection, names: Collection[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The ids and specs of the jobs that have one of these names, in lower case, and no repository's id."""
    for account in {name.partition("/")[0] for name in names}:
        query = select(JobView.id, JobView.spec).filter_by(account=account, repository_id=None)
        for job_id, spec in connection.execute(query).all():
            if spec["repository"] and spec["repository"]["full_name"].lower() in names:
                yield job_id, spec


def _settle_groups(connection: Connection, name: str) -> None:
    """Errors may have come in under the new name already. The older group has the issue, so it stays."""
    moving = select(ErrorGroupRow.fingerprint, ErrorGroupRow.id).filter_by(repository=_IN_PASSING + name)
    older = dict(connection.execute(moving).all())
    if not older:
        return
    columns = ErrorGroupRow.id, ErrorGroupRow.fingerprint
    for early in connection.execute(select(*columns).filter_by(repository=name)).all():
        if early.fingerprint in older:
            merge(connection, early.id, older[early.fingerprint])
    held = select(ErrorGroupRow.slot).filter_by(repository=_IN_PASSING + name)
    clashing = update(ErrorGroupRow).filter_by(repository=name).where(ErrorGroupRow.slot.in_(held))
    connection.execute(clashing.values(slot=None))
    connection.execute(update(ErrorGroupRow).filter_by(repository=_IN_PASSING + name).values(repository=name))
