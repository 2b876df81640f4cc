"""Deletes all that is stored about repositories that the App has lost."""

import logging
from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from fixhunt.github.installations import Listed
from fixhunt.store.ledger import LedgerRow
from fixhunt.store.scans import ScanRow
from jobs.columns import batches
from jobs.deliveries import DeliveryRow
from jobs.errors.table import ErrorGroupRow
from jobs.errors.tokens import TokenRow
from jobs.installations.records import listed_where
from jobs.installations.renames import jobs_by_name
from jobs.ledger import ledger_name
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import JobView
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.scans.table import RepositoryScanRow

PURGE_AFTER_SECONDS = 30  # a job stops within seconds of losing its row


def erase_installation(connection: Connection, installation_id: int, told: Iterable[Listed] = ()) -> None:
    """`told` are the repositories that its last event names, which the table may never have had."""
    lost = {each.id: each for each in told}
    # Locked first, so that no survey is recorded meanwhile.
    connection.execute(update(InstallationRow).filter_by(id=installation_id).values(suspended=True))
    specs = connection.scalars(select(JobView.spec).filter_by(installation_id=installation_id))
    lost |= {ref["id"]: Listed(**ref) for spec in specs if (ref := spec["repository"])["id"]}
    lost |= listed_where(connection, RepositoryRow.installation_id == installation_id)
    # The App may have been installed again by the time that this event arrives.
    others = listed_where(connection, RepositoryRow.installation_id != installation_id)
    taken = {each.full_name.lower() for each in others.values()}
    erase_repositories(connection, [each for each in lost.values() if each.id not in others], spared=taken)
    syncs = connection.execute(select(JobView.id, JobView.spec).filter_by(kind="sync")).all()
    rest = [job_id for job_id, spec in syncs if spec["installation_id"] == installation_id]
    rest += connection.scalars(select(JobView.id).filter_by(installation_id=installation_id))
    _erase_scans(connection, RepositoryScanRow.installation_id == installation_id)
    _erase_jobs(connection, rest)
    _blank_deliveries(connection, DeliveryRow.installation_id == installation_id)
    connection.execute(delete(InstallationRow).filter_by(id=installation_id))


def erase_repositories(
    connection: Connection, lost: Collection[Listed], spared: Collection[str] = ()
) -> None:
    """`spared` are names that other repositories have by now."""
    ids, names = [each.id for each in lost], {each.full_name.lower() for each in lost} - set(spared)
    job_ids = [job_id for job_id, _ in jobs_by_name(connection, names)]
    for batch in batches(ids):
        job_ids += connection.scalars(select(JobView.id).where(JobView.repository_id.in_(batch)))
        _erase_scans(connection, RepositoryScanRow.repository_id.in_(batch))
        _blank_deliveries(connection, DeliveryRow.repository_id.in_(batch))
        connection.execute(delete(RepositoryRow).where(RepositoryRow.id.in_(batch)))
    running = _erase_jobs(connection, job_ids)
    if lost:
        purge = PurgeSpec(task_ids=tuple(running), repositories=tuple(lost))
        outbox.add(connection, purge, delay=PURGE_AFTER_SECONDS if running else 0)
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


def erase_spending(connection: Connection, job_ids: Iterable[str]) -> None:
    for batch in batches(map(ledger_name, job_ids)):
        connection.execute(delete(LedgerRow).where(LedgerRow.job.in_(batch)))


def _erase_jobs(connection: Connection, job_ids: Collection[str]) -> list[str]:
    """That cancels them, in silence: GitHub no longer lets them speak. Returns those that were running."""
    running = outbox.erase(connection, job_ids)
    erase_spending(connection, job_ids)
    return running


def _blank_deliveries(connection: Connection, condition: ColumnElement[bool]) -> None:
    """The id stays, or the delivery would be taken for missed and be fetched again."""
    blank = {"body": b"", "installation_id": None, "repository_id": None}
    connection.execute(update(DeliveryRow).where(condition).values(blank))


log = logging.getLogger(__name__)


class UninstallSpec(JobSpec):
    kind = "uninstall"
    label = "Uninstall"
    lane = Lane.ANSWERS  # it stops jobs, so it can't wait behind them

    installation_id: int
    repositories: tuple[Listed, ...] = ()

    def perform(self, attempt: Attempt) -> None:
        nameless = UninstallSpec(installation_id=self.installation_id).model_dump(mode="json")
        with attempt.service.database.begin() as connection:
            erase_installation(connection, self.installation_id, self.repositories)
            outbox.replace_spec(connection, attempt.job.id, nameless)
        log.info("Installation %s and its data are deleted", self.installation_id)


class PurgeSpec(JobSpec):
    """Remove what the running jobs of erased repositories stored before they stopped."""

    kind = "purge"
    label = "Delete what an uninstall left"
    lane = Lane.CHORES

    task_ids: tuple[str, ...] = ()  # of those jobs, by the key that stored specs have
    repositories: tuple[Listed, ...] = ()

    def perform(self, attempt: Attempt) -> None:
        from fixhunt.trial.prepare import forget_environments

        settings = attempt.service.settings
        server, names = (
            f"{settings.github.server_url}/",
            {each.full_name.lower() for each in self.repositories},
        )
        owners = [*names, *(each.id for each in self.repositories)]
        forget_environments(settings.cache, tuple(f"{owner}/" for owner in owners))
        # A scan that lost its job is tied to its repository only by the address that it was made for.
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
            erase_spending(connection, self.task_ids)
            nameless = PurgeSpec().model_dump(mode="json")
            outbox.replace_spec(connection, attempt.job.id, nameless)
