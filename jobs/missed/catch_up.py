"""Asks GitHub for the deliveries that we missed."""

import logging
from datetime import timedelta

from sqlalchemy import select, update

from fixhunt.github.api import GitHubError
from fixhunt.github.auth import open_app
from jobs.columns import now
from jobs.missed.finding import find_missed
from jobs.missed.redelivery import ask_again
from jobs.missed.table import ProgressRow
from jobs.queue import outbox
from jobs.queue.attempt import Attempt, NotYetError
from jobs.queue.interruption import interruptible
from jobs.queue.spec import JobSpec, Lane
from jobs.queue.view import IS_UNFINISHED, JobView
from jobs.service import Service

NO_SUCH_API = {404, 405, 410, 501}

log = logging.getLogger(__name__)


class CatchUpSpec(JobSpec):
    kind = "catch_up"
    label = "Fetch missed deliveries"
    lane = Lane.CHORES
    seconds = 30 * 60  # three days of a busy App are thousands of pages

    def perform(self, attempt: Attempt) -> None:
        with open_app(attempt.service.settings.github) as app, interruptible():
            try:
                find_missed(attempt.service, app)
            except GitHubError as error:
                if error.status not in NO_SUCH_API:
                    raise
                log.debug("This server lists no deliveries. %s", error.cause)
                return
            if ask_again(attempt.service, app):
                raise NotYetError(60)


STARTED_AT = now()


def catch_up_when_due(service: Service) -> None:
    settings = service.settings
    if not (settings.catch_up_seconds and settings.github.has_app):
        return
    limit = max(STARTED_AT, now() - timedelta(seconds=settings.catch_up_seconds))
    under_way = select(JobView.id).where(IS_UNFINISHED, JobView.kind == CatchUpSpec.kind)
    due = ProgressRow.started_at.is_(None) | (ProgressRow.started_at < limit), ~under_way.exists()
    with service.database.connect() as connection:
        if not connection.scalar(select(ProgressRow.id).where(*due)):  # which takes no lock
            return
    with service.database.begin() as connection:
        if connection.execute(update(ProgressRow).where(*due).values(started_at=now())).rowcount:
            outbox.add(connection, CatchUpSpec())
