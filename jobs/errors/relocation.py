"""Moves a group that has no issue to the repository that it turns out to belong to.

Its count goes with it, so it only ever goes where those who sent its events could have sent them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, select, update

from fixhunt.domain.error import ErrorEvent
from fixhunt.github.repository import RepositoryRef, UnreachableError, open_repository
from jobs.columns import now
from jobs.errors import groups, tokens, transitions
from jobs.errors.admission import stored_key
from jobs.errors.groups import ErrorGroup
from jobs.errors.routing import candidates, guesses
from jobs.errors.table import ErrorGroupRow, ErrorHourRow, Stage, add_to_hour
from jobs.errors.transitions import Change
from jobs.service import Service


def route_the_unrouted(service: Service) -> None:
    """The settings may have changed since their events came."""
    row = ErrorGroupRow
    hints = row.event["lex"].as_string(), row.event["package"].as_string()
    query = select(row.id, row.allowed, *hints).where(row.stage == Stage.UNROUTED, row.allowed.is_not(None))
    with service.database.connect() as connection:
        unrouted = connection.execute(query.order_by(row.id)).all()
    with_token = _with_token(service)
    for group_id, allowed, lex, package in unrouted:
        found = candidates(service.settings, ErrorEvent("", lex=lex, package=package), allowed or ())
        # An uninstall takes a repository off its tokens.
        found = [name for name in found if not allowed or name in with_token]
        group = groups.load(service, group_id, Stage.UNROUTED) if found else None
        if group:
            _move(service, group, found)


@dataclass(slots=True)
class GuessChecker:
    """Asks GitHub, once for each name, whether a repository that intake guessed is there."""

    service: Service
    _exists: dict[str, bool] = field(default_factory=dict)

    def moved(self, group: ErrorGroup) -> bool:
        """Move the group if its repository was a wrong guess, and a better one is known."""
        settings = self.service.settings
        if group.issue_number or group.repository not in guesses(settings, group.event):
            return False
        if group.repository in _with_token(self.service):  # its events may have had no right to another
            return False
        found = candidates(settings, group.event)
        if group.repository in found and (len(found) == 1 or self._is_there(group.repository)):
            return False
        better = next(filter(self._is_there, found), None)
        if better:
            _move(self.service, group, [better])
        return better is not None

    def _is_there(self, name: str) -> bool:
        if name not in self._exists:
            try:
                with open_repository(self.service.settings.github, RepositoryRef.named(name)) as repository:
                    self._exists[name] = bool(repository.details)
            except UnreachableError:
                self._exists[name] = False
        return self._exists[name]


def _with_token(service: Service) -> set[str]:
    return {name for token in tokens.every(service.database) for name in token.repositories}


def _move(service: Service, group: ErrorGroup, repositories: Sequence[str]) -> None:
    """It is triaged there at once, among that repository's errors, unless it has a group there already."""
    row = ErrorGroupRow
    unmoved = row.id == group.id, row.stage == group.stage
    at_once = {"remark": "", "held_until": None, "retry_at": now()}
    with service.database.begin() as connection:
        if not transitions.apply(connection, Change.ROUTED, *unmoved, **at_once):
            return
        transitions.apply(connection, Change.LEAD_ROUTED, row.same_as == group.id, same_as=None, **at_once)
        if key := stored_key(connection, group.event, repositories):
            merge(
                connection,
                group.id,
                connection.execute(select(row.id).filter_by(**key._asdict())).scalar_one(),
            )
        else:
            home = {"repository": repositories[0], "fingerprint": group.event.fingerprint, "allowed": None}
            connection.execute(update(row).filter_by(id=group.id).values(home))


def merge(connection: Connection, group_id: int, into: int) -> None:
    """Delete a group, and give its events and its duplicates to another."""
    row = ErrorGroupRow
    both = select(row.id, row.count.label("events"), row.first_seen, row.last_seen)
    found = {each.id: each for each in connection.execute(both.where(row.id.in_([group_id, into])))}
    gone, kept = found[group_id], found[into]
    sums = {
        "count": row.count + gone.events,
        "first_seen": min(gone.first_seen, kept.first_seen),
        "last_seen": max(gone.last_seen, kept.last_seen),
    }
    connection.execute(update(row).filter_by(id=into).values(sums))
    # So that its issue shows the new count.
    connection.execute(
        update(row).where(row.id == into, row.issue_number.is_not(None)).values(retry_at=now())
    )
    connection.execute(update(row).filter_by(same_as=group_id).values(same_as=into))
    hours = select(ErrorHourRow.hour, ErrorHourRow.count).filter_by(group_id=group_id)
    for hour, count in connection.execute(hours).all():
        add_to_hour(connection, hour, {into: count})
    connection.execute(delete(row).filter_by(id=group_id))
