"""Answers a press of "Re-run", or of the button that applies the safe patch."""

import logging
from dataclasses import replace

from sqlalchemy import ColumnElement

from fixhunt.github.checks import NAME
from fixhunt.github.repository import RepositoryRef, open_repository
from jobs.installations.welcome import WelcomeSpec
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.scans import records
from jobs.scans.apply import ApplySpec
from jobs.scans.records import UNDER_WAY, StoredScan
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row
from jobs.scans.target import ScanCommand, ScanTarget, VerifyCommand
from jobs.status_comment import StatusComment

log = logging.getLogger(__name__)


class ButtonSpec(JobSpec):
    """Someone pressed "Re-run" or "Apply". Nothing has checked yet that they may."""

    kind = "button"
    label = "Answer a button"
    lane = Lane.ANSWERS

    repository: RepositoryRef
    sender: str
    app_id: str | None = None
    head_sha: str | None = None
    external_id: str | None = None  # None for a whole suite
    check_run_id: int | None = None
    check_name: str = NAME
    pull_numbers: tuple[int, ...] = ()  # empty for forks
    apply: bool = False
    risk: bool = False  # the check run is the one on known risks

    def perform(self, attempt: Attempt) -> None:
        github = attempt.service.settings.github
        pressed, risk = _pressed(attempt, self), _includes_risk(attempt, self)
        # A scan that has been pruned is known only by the App's id and the payload's pull requests.
        if not (pressed or risk or (self.app_id == github.app_id and self.pull_numbers)):
            return
        if self.app_id and str(github.app_id).isdigit() and self.app_id != github.app_id:
            return
        with open_repository(github, self.repository) as repository:
            if not repository.may_write(self.sender):
                log.info("%s has no write access to %s", self.sender, repository.full_name)
            elif self.apply:
                _apply(attempt, self, pressed[0] if pressed else None)
            else:
                if risk and not _risk_checks(attempt, self, IS_UNFINISHED):
                    attempt.then(WelcomeSpec(repository=self.repository, rerun_sha=self.head_sha))
                for target in _targets(self, pressed):
                    if not _is_under_way(attempt, self, target):
                        key = f"{attempt.job.id} {target.command.name} {target.pull_number}"
                        start_scan(attempt, repository, target, key=key)


def _pressed(attempt: Attempt, spec: ButtonSpec) -> list[StoredScan]:
    """GitHub names no pull request for a fork, so the check run's external id or commit leads to the scan."""
    which = Row.head_sha == spec.head_sha if spec.external_id is None else Row.job_id == spec.external_id
    if not spec.external_id and spec.check_run_id:
        which = Row.check_run_id == spec.check_run_id
    return records.find(attempt.service.database, Row.repository_id == spec.repository.id, which)


def _includes_risk(attempt: Attempt, spec: ButtonSpec) -> bool:
    if spec.head_sha and spec.external_id is None:  # a suite's payload doesn't name its runs
        return bool(_risk_checks(attempt, spec, JobView.memo["sha"].as_string() == spec.head_sha))
    return spec.risk and bool(spec.head_sha)


def _risk_checks(attempt: Attempt, spec: ButtonSpec, condition: ColumnElement[bool]) -> list[outbox.Job]:
    here = JobView.kind == WelcomeSpec.kind, JobView.repository_id == spec.repository.id
    return outbox.find(attempt.service.database, *here, condition)


def _targets(spec: ButtonSpec, pressed: list[StoredScan]) -> list[ScanTarget]:
    """The commit that was scanned, never a newer one: on a fork, nobody has vouched for that."""
    oldest_first = [record.target for record in reversed(pressed)]
    latest = {(target.pull_number, target.command.name): target for target in oldest_first}
    if not (latest or spec.risk) and spec.head_sha and spec.external_id is not None:
        named = [each for each in (ScanCommand(), VerifyCommand()) if each.check_name == spec.check_name]
        return [ScanTarget(spec.head_sha, command, spec.pull_numbers[0]) for command in named]
    return [replace(target, automatic=False) for target in latest.values()]


def _is_under_way(attempt: Attempt, spec: ButtonSpec, target: ScanTarget) -> bool:
    """Such as after a double click. One that this job has yet to announce doesn't count."""
    here = Row.repository_id == spec.repository.id, Row.pull_number == target.pull_number
    running = records.find(attempt.service.database, *here, Row.head_sha == target.head_sha, UNDER_WAY)
    return any(
        record.target.command == target.command and record.announcer_id != attempt.job.id
        for record in running
    )


def _apply(attempt: Attempt, spec: ButtonSpec, record: StoredScan | None) -> None:
    pull_number = record.target.pull_number if record else spec.pull_numbers[0]
    if number := pull_number or (record.target.issue_number if record else None):
        job_id = record.job_id if record else spec.external_id
        status = StatusComment(number=number, is_pull=bool(pull_number), key=f"apply-{job_id}")
        attempt.then(ApplySpec(repository=spec.repository, status=status, scan_task_id=job_id))
