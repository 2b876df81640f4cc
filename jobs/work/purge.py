"""Deletes what the jobs of erased repositories stored before they stopped."""

from sqlalchemy import delete, exists, select, update

from fixhunt.store.scans import ScanRow
from fixhunt.trial.prepare import forget_environments
from jobs.columns import batches
from jobs.installations.erasure import erase_spending
from jobs.installations.orders import PurgeOrder
from jobs.queue.attempt import Attempt
from jobs.queue.table import TaskRow
from jobs.scans.table import RepositoryScanRow


def run(attempt: Attempt, order: PurgeOrder) -> None:
    settings = attempt.service.settings
    server, names = f"{settings.github.server_url}/", {each.full_name.lower() for each in order.repositories}
    owners = [*names, *(each.id for each in order.repositories)]
    forget_environments(settings.cache, tuple(f"{owner}/" for owner in owners))
    # A scan that lost its task is tied to its repository only by the address that it was made for.
    loose = select(ScanRow.id, ScanRow.source).where(
        ScanRow.source.startswith(server, autoescape=True),
        ~exists().where(RepositoryScanRow.scan_id == ScanRow.id),
    )
    with attempt.service.database.begin() as connection:
        theirs = [
            scan_id
            for scan_id, source in connection.execute(loose)
            if "/".join(source.removeprefix(server).partition("#")[0].lower().split("/")[:2]) in names
        ]
        for batch in batches(theirs):
            connection.execute(delete(ScanRow).where(ScanRow.id.in_(batch)))
        erase_spending(connection, order.task_ids)
        nameless = PurgeOrder().model_dump(mode="json")
        connection.execute(update(TaskRow).filter_by(id=attempt.task.id).values(order=nameless))
