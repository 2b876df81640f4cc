"""Deletes all that is stored about repositories that the App has lost."""

from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, delete, select, update

from fixhunt.github.installations import Listed
from fixhunt.store.ledger import LedgerRow
from fixhunt.store.scans import ScanRow
from jobs.columns import batches
from jobs.deliveries import DeliveryRow
from jobs.errors.table import ErrorGroupRow
from jobs.errors.tokens import TokenRow
from jobs.installations.orders import PurgeOrder, SyncOrder
from jobs.installations.records import listed_where
from jobs.installations.renames import tasks_by_name
from jobs.installations.table import InstallationRow, RepositoryRow
from jobs.ledger import ledger_name
from jobs.queue import tasks
from jobs.queue.table import JobState, TaskRow
from jobs.scans.table import RepositoryScanRow

PURGE_AFTER_SECONDS = 30  # a job stops within seconds of losing its row


def erase_installation(connection: Connection, installation_id: int, told: Iterable[Listed] = ()) -> None:
    """`told` are the repositories that its last event names, which the table may never have had."""
    lost = {each.id: each for each in told}
    # Locked first, so that no survey is recorded meanwhile.
    connection.execute(update(InstallationRow).filter_by(id=installation_id).values(suspended=True))
    orders = connection.scalars(select(TaskRow.order).filter_by(installation_id=installation_id))
    lost |= {ref["id"]: Listed(**ref) for order in orders if (ref := order["repository"])["id"]}
    lost |= listed_where(connection, RepositoryRow.installation_id == installation_id)
    # The App may have been installed again by the time that this event arrives.
    others = listed_where(connection, RepositoryRow.installation_id != installation_id)
    taken = {each.full_name.lower() for each in others.values()}
    erase_repositories(connection, [each for each in lost.values() if each.id not in others], spared=taken)
    syncs = connection.execute(select(TaskRow.id, TaskRow.order).filter_by(kind=SyncOrder.kind)).all()
    rest = [task_id for task_id, order in syncs if order["installation_id"] == installation_id]
    rest += connection.scalars(select(TaskRow.id).filter_by(installation_id=installation_id))
    _erase_scans(connection, RepositoryScanRow.installation_id == installation_id)
    _erase_tasks(connection, rest)
    _blank_deliveries(connection, DeliveryRow.installation_id == installation_id)
    connection.execute(delete(InstallationRow).filter_by(id=installation_id))


def erase_repositories(
    connection: Connection, lost: Collection[Listed], spared: Collection[str] = ()
) -> None:
    """`spared` are names that other repositories have by now."""
    ids, names = [each.id for each in lost], {each.full_name.lower() for each in lost} - set(spared)
    task_ids = [task_id for task_id, _ in tasks_by_name(connection, names)]
    for batch in batches(ids):
        task_ids += connection.scalars(select(TaskRow.id).where(TaskRow.repository_id.in_(batch)))
        _erase_scans(connection, RepositoryScanRow.repository_id.in_(batch))
        _blank_deliveries(connection, DeliveryRow.repository_id.in_(batch))
        connection.execute(delete(RepositoryRow).where(RepositoryRow.id.in_(batch)))
    running = _erase_tasks(connection, task_ids)
    if lost:
        purge = PurgeOrder(task_ids=tuple(running), repositories=tuple(lost))
        tasks.add(connection, purge, delay=PURGE_AFTER_SECONDS if running else 0)
    for some in batches(names):
        connection.execute(delete(ErrorGroupRow).where(ErrorGroupRow.repository.in_(some)))
    for token_id, allowed in connection.execute(select(TokenRow.id, TokenRow.repositories)).all():
        if not (rest := [name for name in allowed if name not in names]):
            connection.execute(delete(TokenRow).filter_by(id=token_id))
        elif rest != allowed:
            connection.execute(update(TokenRow).filter_by(id=token_id).values(repositories=rest))


def _erase_scans(connection: Connection, condition: ColumnElement[bool]) -> None:
    """Their findings go with them."""
    connection.execute(
        delete(ScanRow).where(ScanRow.id.in_(select(RepositoryScanRow.scan_id).where(condition)))
    )
    connection.execute(delete(RepositoryScanRow).where(condition))


def erase_spending(connection: Connection, task_ids: Iterable[str]) -> None:
    for batch in batches(map(ledger_name, task_ids)):
        connection.execute(delete(LedgerRow).where(LedgerRow.job.in_(batch)))


def _erase_tasks(connection: Connection, task_ids: Collection[str]) -> list[str]:
    """That cancels them, in silence: GitHub no longer lets them speak. Returns those that were running."""
    running: list[str] = []
    for batch in batches(task_ids):
        erased = delete(TaskRow).where(TaskRow.id.in_(batch)).returning(TaskRow.id, TaskRow.state)
        running += [task_id for task_id, state in connection.execute(erased) if state == JobState.RUNNING]
    erase_spending(connection, task_ids)
    return running


def _blank_deliveries(connection: Connection, condition: ColumnElement[bool]) -> None:
    """The id stays, or the delivery would be taken for missed and be fetched again."""
    blank = {"body": b"", "installation_id": None, "repository_id": None}
    connection.execute(update(DeliveryRow).where(condition).values(blank))
