"""Answers a press of "Re-run", or of the button that applies the safe patch."""

import logging
from dataclasses import replace

from sqlalchemy import ColumnElement

from fixhunt.github.repository import open_repository
from jobs.commands.request import ScanCommand
from jobs.commands.status import StatusComment
from jobs.installations.orders import WelcomeOrder
from jobs.queue import tasks
from jobs.queue.attempt import Attempt
from jobs.queue.table import UNFINISHED, TaskRow
from jobs.scans import records
from jobs.scans.orders import ApplyOrder, ButtonOrder
from jobs.scans.records import UNDER_WAY, StoredScan, Target
from jobs.scans.start import start_scan
from jobs.scans.table import RepositoryScanRow as Row

log = logging.getLogger(__name__)


def run(attempt: Attempt, order: ButtonOrder) -> None:
    github = attempt.service.settings.github
    pressed, risk = _pressed(attempt, order), _includes_risk(attempt, order)
    # A scan that has been pruned is known only by the App's id and the payload's pull requests.
    if not (pressed or risk or (order.app_id == github.app_id and order.pull_numbers)):
        return
    if order.app_id and str(github.app_id).isdigit() and order.app_id != github.app_id:
        return
    with open_repository(github, order.repository) as repository:
        if not repository.may_write(order.sender):
            log.info("%s has no write access to %s", order.sender, repository.full_name)
        elif order.apply:
            _apply(attempt, order, pressed[0] if pressed else None)
        else:
            if risk and not _risk_checks(attempt, order, TaskRow.state.in_(UNFINISHED)):
                attempt.then(WelcomeOrder(repository=order.repository, rerun_sha=order.head_sha))
            for target in _targets(order, pressed):
                if not _is_under_way(attempt, order, target):
                    start_scan(
                        attempt, repository, target, key=f"{attempt.task.id} scan {target.pull_number}"
                    )


def _pressed(attempt: Attempt, order: ButtonOrder) -> list[StoredScan]:
    """GitHub names no pull request for a fork, so the check run's external id or commit leads to the scan."""
    which = Row.head_sha == order.head_sha if order.external_id is None else Row.task_id == order.external_id
    if not order.external_id and order.check_run_id:
        which = Row.check_run_id == order.check_run_id
    return records.find(attempt.service.database, Row.repository_id == order.repository.id, which)


def _includes_risk(attempt: Attempt, order: ButtonOrder) -> bool:
    if order.head_sha and order.external_id is None:  # a suite's payload doesn't name its runs
        return bool(_risk_checks(attempt, order, TaskRow.memo["sha"].as_string() == order.head_sha))
    return order.risk and bool(order.head_sha)


def _risk_checks(attempt: Attempt, order: ButtonOrder, condition: ColumnElement[bool]) -> list[tasks.Task]:
    here = TaskRow.kind == WelcomeOrder.kind, TaskRow.repository_id == order.repository.id
    return tasks.find(attempt.service.database, *here, condition)


def _targets(order: ButtonOrder, pressed: list[StoredScan]) -> list[Target]:
    """The commit that was scanned, never a newer one: on a fork, nobody has vouched for that."""
    latest = {record.target.pull_number: record.target for record in reversed(pressed)}
    if not (latest or order.risk) and order.head_sha and order.external_id is not None:
        return [Target(order.head_sha, ScanCommand(), order.pull_numbers[0])]
    return [replace(target, automatic=False) for target in latest.values()]


def _is_under_way(attempt: Attempt, order: ButtonOrder, target: Target) -> bool:
    """Such as after a double click. One that this task has yet to announce doesn't count."""
    here = records.of_branch(order.repository.id, target.pull_number)
    running = records.find(attempt.service.database, here, Row.head_sha == target.head_sha, UNDER_WAY)
    return any(
        record.target.command == target.command and record.announcer_id != attempt.task.id
        for record in running
    )


def _apply(attempt: Attempt, order: ButtonOrder, record: StoredScan | None) -> None:
    pull_number = record.target.pull_number if record else order.pull_numbers[0]
    if number := pull_number or (record.target.issue_number if record else None):
        task_id = record.task_id if record else order.external_id
        status = StatusComment(number=number, is_pull=bool(pull_number), key=f"apply-{task_id}")
        attempt.then(ApplyOrder(repository=order.repository, status=status, scan_task_id=task_id))
