"""Welcomes new repositories one at a time, within a part of GitHub's limits, and only when nobody waits.

GitHub lets an installation create content 80 times a minute and 500 times an hour, and a check run takes two
requests. Each welcome moves its installation's `paced_until` on, and none starts while that is more than
`BURST` ahead. So there are at most 21 check runs in a minute and 120 in an hour.
"""

from datetime import datetime, timedelta

from sqlalchemy import Connection, exists, func, select, true, update

from fixhunt.github.repository import RepositoryRef
from jobs.columns import now
from jobs.installations.orders import WelcomeOrder
from jobs.installations.table import InstallationRow, RepositoryRow
from jobs.queue import tasks
from jobs.queue.order import Lane
from jobs.queue.table import UNFINISHED, JobState, TaskRow
from jobs.service import Service

LOOK = timedelta(seconds=9)
CHECK_RUN = timedelta(seconds=27)  # on top of the look
BURST = 19 * (LOOK + CHECK_RUN)


def welcome_next(service: Service) -> None:
    moment = now()
    people_wait = exists().where(TaskRow.state == JobState.QUEUED, TaskRow.lane != Lane.CHORES)
    under_way = exists().where(
        TaskRow.state.in_(UNFINISHED),
        TaskRow.kind == WelcomeOrder.kind,
        TaskRow.installation_id == InstallationRow.id,
    )
    first_due = (
        select(func.min(RepositoryRow.id))
        .where(RepositoryRow.risk_due == true(), RepositoryRow.installation_id == InstallationRow.id)
        .scalar_subquery()
    )
    ready = select(InstallationRow.id, first_due).where(
        first_due.is_not(None),
        ~InstallationRow.suspended,
        InstallationRow.paced_until <= moment + BURST,
        ~under_way,
    )
    with service.database.connect() as connection:
        due = [] if connection.scalar(select(people_wait)) else connection.execute(ready).all()
    for installation_id, repository_id in due:
        with service.database.begin() as connection:
            taken = update(RepositoryRow).filter_by(id=repository_id, risk_due=True).values(risk_due=False)
            if name := connection.scalar(
                taken.returning(RepositoryRow.full_name)
            ):  # else another clock has it
                charge(connection, installation_id, LOOK)
                tasks.add(
                    connection, WelcomeOrder(repository=RepositoryRef(installation_id, repository_id, name))
                )


def charge(connection: Connection, installation_id: int | None, cost: timedelta) -> None:
    until: datetime | None = connection.scalar(
        select(InstallationRow.paced_until).filter_by(id=installation_id)
    )
    if until:
        later = max(until, now()) + cost
        connection.execute(update(InstallationRow).filter_by(id=installation_id).values(paced_until=later))
