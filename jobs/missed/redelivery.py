"""Asks GitHub to deliver again, oldest first. What it sends comes through the webhook like anything else."""

import logging
from datetime import timedelta

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from fixhunt.github.api import Api, GitHubError
from fixhunt.github.deliveries import redeliver
from jobs.columns import now
from jobs.deliveries import DeliveryRow
from jobs.missed.finding import KEPT_BY_GITHUB
from jobs.missed.table import MissedRow
from jobs.service import Service

PER_MINUTE = 150  # GitHub's secondary limit allows 180 writes
MAX_TRIES = 15  # with their pauses, three days
MAX_TRIES_IF_REFUSED = 3
REFUSALS = {400, 413}  # the webhook's answers to the delivery itself
MAX_PAUSE_SECONDS = 8 * 3600

log = logging.getLogger(__name__)


def ask_again(service: Service, app: Api) -> bool:
    """True if more are due than one minute allows."""
    due = _due(service)
    for missed in due[:PER_MINUTE]:
        asked_at, tries = now(), missed.tries + 1
        try:
            redeliver(app, missed.number)
        except GitHubError as error:
            if error.transient:
                raise
            log.warning("Delivery %s was missed, and GitHub would not send it. %s", missed.guid, error.cause)
        else:
            log.info("Delivery %s was missed. Asked for it, try %d of %d", missed.guid, tries, _limit(missed))
        with service.database.begin() as connection:
            connection.execute(
                update(MissedRow).filter_by(guid=missed.guid).values(tries=tries, asked_at=asked_at)
            )
    return len(due) > PER_MINUTE


def _due(service: Service) -> list[MissedRow]:
    recent = select(MissedRow).where(MissedRow.delivered_at >= now() - KEPT_BY_GITHUB)
    with Session(service.database) as session:
        heard_at = session.scalar(select(func.max(DeliveryRow.received_at)))
        listed = session.scalars(recent.order_by(MissedRow.delivered_at, MissedRow.number)).all()

    def is_due(missed: MissedRow) -> bool:
        if not missed.asked_at or (heard_at and heard_at > missed.asked_at):
            return True
        # The webhook may still be down, and the tries must outlast that.
        pause = min(service.settings.catch_up_seconds * 2**missed.tries, MAX_PAUSE_SECONDS)
        return now() >= missed.asked_at + timedelta(seconds=pause)

    return [missed for missed in listed if missed.tries < _limit(missed) and is_due(missed)]


def _limit(missed: MissedRow) -> int:
    return MAX_TRIES_IF_REFUSED if missed.status_code in REFUSALS else MAX_TRIES
