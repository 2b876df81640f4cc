"""Scans a repository that was named on the dashboard. GitHub hears nothing of it."""

import hashlib
import logging
from dataclasses import replace
from datetime import datetime
from typing import Self

from sqlalchemy import select

from fixhunt.planning.options import ServiceScan
from fixhunt.report.phrases import headline
from fixhunt.sandbox import sandbox_problem
from jobs.queue.attempt import Attempt, enter_stage
from jobs.queue.interruption import interruptible
from jobs.queue.spec import JobSpec, Lane
from jobs.repositories import installed_by_name
from jobs.scans import records
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanCommand
from jobs.service import Service

log = logging.getLogger(__name__)


class UrlScanSpec(JobSpec):
    """`repository` is set only if the App is installed on it. What is None comes from its fixhunt.yml."""

    kind = "url_scan"
    label = "Scan of a URL"
    routine = False
    lane = Lane.RUNS
    seconds = 2 * 60 * 60

    url: str
    name: str
    branch: str | None = None
    tree: str | None = None  # from a pasted address: a branch, and perhaps a folder in it
    tool: str | None = None
    setup: str | None = None
    run: str | None = None
    rules: tuple[str, ...] | None = None
    unsafe: bool = False

    def looked_up(self, service: Service, asked_at: datetime) -> Self:
        """The App may also have been installed on the repository since."""
        server_url = service.settings.github.server_url
        ref = super().looked_up(service, asked_at).repository
        if not ref and self.url == f"{server_url}/{self.name}":
            installed = installed_by_name(service.database, self.name)
            ref = installed.ref if installed else None
        if not ref:
            return self
        url = f"{server_url}/{ref.full_name}"
        return self.model_copy(update={"repository": ref, "name": ref.full_name, "url": url})

    @property
    def columns(self) -> dict[str, object]:
        """Those of its row of `repository_scans` that say which repository it is about."""
        ref = self.repository
        return {
            "installation_id": ref and ref.installation_id,
            "repository_id": ref and ref.id,
            "full_name": self.name,
            "url": self.url,
        }

    def perform(self, attempt: Attempt) -> None:
        from jobs.scans.fetch import fetch
        from jobs.scans.running import scan_and_review, scan_options

        service, job_id = attempt.service, attempt.job.id
        with service.database.connect() as connection:
            if connection.scalar(select(Row.scan_id).filter_by(job_id=job_id)):
                return
        records.change(service.database, job_id, **self.columns)
        if problem := sandbox_problem(service.settings.sandbox):
            raise problem.as_error()
        with interruptible():
            enter_stage(
                attempt, f"Fetching {self.branch or self.tree or 'the default branch'} of {self.name}"
            )
            got = fetch(service.settings, self, attempt.folder)
            records.change(service.database, job_id, head_sha=got.sha, branch=got.branch, private=got.private)
            command = ScanCommand(rules=self.rules, unsafe=self.unsafe)
            stranger = ServiceScan(got.config, _scope(self, got.branch), got.parts.ids)
            options = scan_options(attempt, command, stranger)
            options = replace(options, tool=self.tool, setup=self.setup, run=self.run)
            result = scan_and_review(attempt, options, got.parts.notes)
        records.store(service.database, job_id, result, self.url)
        log.info("%s", headline(result))


def _scope(spec: UrlScanSpec, branch: str | None) -> str:
    """Apart from the App's own scans. It starts with the repository's id, by which an uninstall finds it."""
    digest = hashlib.sha256(f"{spec.url} {branch or ''}".encode()).hexdigest()[:16]
    return f"{spec.repository.id if spec.repository else 'elsewhere'}/url/{digest}"
