"""Scans a repository that was named on the dashboard. GitHub hears nothing of it."""

import hashlib
import logging
from dataclasses import replace

from sqlalchemy import select

from fixhunt.planning.options import ServiceScan
from fixhunt.report.phrases import headline
from fixhunt.sandbox import sandbox_problem
from jobs.commands.request import ScanCommand
from jobs.logs.stages import enter_stage
from jobs.manual.fetch import fetch
from jobs.manual.orders import UrlScanOrder
from jobs.queue.attempt import Attempt
from jobs.queue.interruption import interruptible
from jobs.scans import records
from jobs.scans.running import scan_and_review, scan_options
from jobs.scans.table import RepositoryScanRow as Row

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: UrlScanOrder) -> None:
    service, task_id = attempt.service, attempt.task.id
    with service.database.connect() as connection:
        if connection.scalar(select(Row.scan_id).filter_by(task_id=task_id)):
            return
    if problem := sandbox_problem():
        raise problem.as_error()
    with interruptible():
        enter_stage(attempt, f"Fetching {order.branch or order.tree or 'the default branch'} of {order.name}")
        got = fetch(service.settings, order, attempt.folder)
        records.change(service.database, task_id, head_sha=got.sha, branch=got.branch, private=got.private)
        command = ScanCommand(rules=order.rules, unsafe=order.unsafe)
        stranger = ServiceScan(got.config, _scope(order, got.branch), got.parts.ids)
        options = scan_options(attempt, command, stranger)
        options = replace(options, tool=order.tool, setup=order.setup, run=order.run)
        result = scan_and_review(attempt, options, got.parts.notes)
    records.store(service.database, task_id, result, order.url)
    log.info("%s", headline(result))


def _scope(order: UrlScanOrder, branch: str | None) -> str:
    """Apart from the App's own scans. It starts with the repository's id, by which an uninstall finds it."""
    digest = hashlib.sha256(f"{order.url} {branch or ''}".encode()).hexdigest()[:16]
    return f"{order.repository.id if order.repository else 'elsewhere'}/url/{digest}"
