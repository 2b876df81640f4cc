"""Queues a scan, and announces it with a check run.

The scan's task is stored first and owns the check run from then on, so the run is completed whatever
becomes of the task that announces it.
"""

import logging
import secrets
from contextlib import suppress

from sqlalchemy import insert, select, update

from fixhunt.github.api import GitHubError
from fixhunt.github.checks import CheckRun
from fixhunt.github.heads import default_branch_tip, read_head
from fixhunt.github.repository import Repository, RepositoryRef
from jobs.columns import now
from jobs.commands.request import ScanCommand
from jobs.commands.status import StatusComment
from jobs.installations.table import RepositoryRow
from jobs.links import job_url
from jobs.queue import tasks
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import dispatch
from jobs.queue.table import JobState, TaskRow
from jobs.scans import records, telling
from jobs.scans.orders import ScanOrder
from jobs.scans.records import StoredScan, Target
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.vouching import is_vouched_for
from jobs.service import Service

ANNOUNCING_SECONDS = 5  # how long a scan waits before it looks whether its announcer still lives

log = logging.getLogger(__name__)


def start_commanded_scan(
    attempt: Attempt, repository: Repository, status: StatusComment, command: ScanCommand
) -> None:
    """For a sender whose write access is checked. Safe to repeat."""
    if "head_sha" not in attempt.memo:
        head = read_head(repository, status.number) if status.is_pull else None
        if head and not is_vouched_for(attempt, head, status):
            telling.unvouched(repository, status, head.sha)
            return
        attempt.remember(head_sha=head.sha if head else default_branch_tip(repository))
    pull, issue = (status.number, None) if status.is_pull else (None, status.number)
    target = Target(attempt.memo["head_sha"], command, pull, issue)
    start_scan(attempt, repository, target, key=f"{attempt.task.id} scan", status=status)


def start_scan(
    attempt: Attempt, repository: Repository, target: Target, *, key: str, status: StatusComment | None = None
) -> None:
    """Once for each key, however many tasks ask."""
    service = attempt.service
    order = ScanOrder(repository=attempt.task.order["repository"], status=status)
    _add(attempt, order, target, key)
    keyed = Row.task_id.in_(select(TaskRow.id).filter_by(key=key))
    if not (record := records.newest(service.database, keyed, Row.announcer_id == attempt.task.id)):
        return
    try:
        check_run = check_run_of(service, repository, record)
    except GitHubError as error:
        if error.transient:
            raise
        log.warning("Could not make the check run. %s", error.cause)  # the scan's task tries, and tells
    else:
        with suppress(GitHubError):  # the result is told all the same
            telling.queued(service, check_run, record, status)
    with service.database.begin() as connection:
        connection.execute(update(Row).filter_by(task_id=record.task_id).values(announcer_id=None))
        waiting = update(TaskRow).filter_by(id=record.task_id, state=JobState.WAITING)
        connection.execute(waiting.values(due_at=now()))
    dispatch(service, tasks.line_of(order))


def check_run_of(service: Service, repository: Repository, record: StoredScan) -> CheckRun:
    if record.check_run_id:
        return CheckRun(repository, record.check_run_id)
    check_run = CheckRun.queue(
        repository,
        record.target.head_sha,
        external_id=record.task_id,
        details_url=job_url(service.settings, record.task_id),
    )
    records.change(service.database, record.task_id, check_run_id=check_run.id)
    return check_run


def _add(attempt: Attempt, order: ScanOrder, target: Target, key: str) -> None:
    ref, task = order.repository, attempt.task
    private = _is_private(attempt.service, ref)
    with attempt.service.database.begin() as connection:
        added = tasks.add(connection, order, key=key, delay=ANNOUNCING_SECONDS, delivery_id=task.delivery_id)
        if added:
            row = insert(Row).values(
                task_id=added,
                installation_id=ref.installation_id,
                repository_id=ref.id,
                full_name=ref.full_name,
                private=private,
                announcer_id=task.id,
                patch_token=secrets.token_urlsafe(24),
                **target.columns,
            )
            connection.execute(row)


def _is_private(service: Service, ref: RepositoryRef) -> bool:
    """Unless it is known to be public. The scan's task asks GitHub."""
    with service.database.connect() as connection:
        return connection.scalar(select(RepositoryRow.private).filter_by(id=ref.id)) is not False
