"""Compares the list of installations with GitHub's, and has each one's repositories compared."""

import time

from sqlalchemy import select

from fixhunt.github.installations import open_installations
from jobs.columns import now
from jobs.installations.erasure import UninstallSpec
from jobs.installations.sync import SyncSpec
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import submit
from jobs.queue.spec import JobSpec, Lane
from jobs.repositories import InstallationRow
from jobs.service import Service


class ReconcileSpec(JobSpec):
    kind = "reconcile"
    label = "Check all installations"
    lane = Lane.CHORES

    def perform(self, attempt: Attempt) -> None:
        service = attempt.service
        settings = service.settings.github
        with service.database.connect() as connection:
            # Another App's credentials, set by mistake, must not delete this one's data.
            known = set(connection.scalars(select(InstallationRow.id).filter_by(app_id=settings.app_id)))
        with open_installations(settings) as github:
            listed = {each.id for each in github.every()}
            # A list that changes between two pages skips an entry, so each loss is confirmed.
            gone = [each for each in known - listed if not (github.by_id(each) or github.lister(each))]
        with service.database.begin() as connection:
            for each in listed:
                outbox.add(connection, SyncSpec(installation_id=each), key=f"{attempt.job.id} {each}")
            for each in gone:
                outbox.add(connection, UninstallSpec(installation_id=each), key=f"{attempt.job.id} {each}")


# After a start, missed deliveries come first: they tell a new installation from one that is only unknown.
_NOT_BEFORE = time.monotonic() + 5 * 60


def reconcile_when_due(service: Service) -> None:
    github = service.settings.github
    if github.has_app and time.monotonic() > _NOT_BEFORE:
        submit(service, ReconcileSpec(), key=f"reconcile {now():%Y-%m-%d %H}")
