"""Queues a scan, and announces it with a check run.

The scan's job is stored first and owns the check run from then on, so the run is completed whatever
becomes of the job that announces it.
"""

import logging
import secrets
from contextlib import suppress

from sqlalchemy import insert, select, update

from fixhunt.github.api import GitHubError
from fixhunt.github.repository import Repository
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import dispatch
from jobs.queue.view import JobView
from jobs.scans import records, status_comment
from jobs.scans.conclude import check_run_of
from jobs.scans.scan import ANNOUNCING_SECONDS, ScanSpec
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanTarget
from jobs.status_comment import StatusComment

log = logging.getLogger(__name__)


def start_scan(
    attempt: Attempt,
    repository: Repository,
    target: ScanTarget,
    *,
    key: str,
    status: StatusComment | None = None,
) -> None:
    """Once for each key, however many jobs ask."""
    service = attempt.service
    spec = ScanSpec(repository=attempt.job.repository, status=status)
    _add(attempt, spec, target, key)
    keyed = Row.job_id.in_(select(JobView.id).filter_by(key=key))
    if not (record := records.newest(service.database, keyed, Row.announcer_id == attempt.job.id)):
        return
    try:
        check_run = check_run_of(service, repository, record)
    except GitHubError as error:
        if error.transient:
            raise
        log.warning("Could not make the check run. %s", error.cause)  # the scan's job tries, and tells
    else:
        with suppress(GitHubError):  # the result is told all the same
            status_comment.queued(service, check_run, record, status)
    with service.database.begin() as connection:
        connection.execute(update(Row).filter_by(job_id=record.job_id).values(announcer_id=None))
        outbox.wake(connection, JobView.id == record.job_id)
    dispatch(service, outbox.line_of(spec))


def _add(attempt: Attempt, spec: ScanSpec, target: ScanTarget, key: str) -> None:
    ref, job = spec.repository, attempt.job
    with attempt.service.database.begin() as connection:
        added = outbox.add(connection, spec, key=key, delay=ANNOUNCING_SECONDS, delivery_id=job.delivery_id)
        if added:
            row = insert(Row).values(
                job_id=added,
                installation_id=ref.installation_id,
                repository_id=ref.id,
                full_name=ref.full_name,
                private=True,  # until the scan's job has asked GitHub
                announcer_id=job.id,
                patch_token=secrets.token_urlsafe(24) if target.offers_patch else None,
                **target.columns,
            )
            connection.execute(row)
