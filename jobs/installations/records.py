"""Reads and writes the lists of installations and repositories."""

from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Connection, select, update

from fixhunt.github.installations import Listed
from jobs.columns import batches, upsert
from jobs.deliveries import DeliveryRow
from jobs.installations.renames import carry_names
from jobs.installations.survey import InstallationSurvey
from jobs.queue import outbox
from jobs.repositories import InstallationRow, RepositoryRow
from jobs.scans.table import RepositoryScanRow


def listed_where(connection: Connection, *conditions: ColumnElement[bool]) -> dict[int, Listed]:
    query = select(RepositoryRow.id, RepositoryRow.full_name, RepositoryRow.private).where(*conditions)
    return {row.id: Listed(**row._asdict()) for row in connection.execute(query)}


def claim(connection: Connection, survey: InstallationSurvey, app_id: str) -> bool:
    """Write the installation's row, which locks it. False if a later survey has been recorded."""
    values: dict[str, object] = {"app_id": app_id, "surveyed_at": survey.begun_at}
    if survey.suspended is not None:
        values["suspended"] = survey.suspended
    owner = next((each.full_name.partition("/")[0] for each in survey.repositories.values()), "")
    if account := survey.account or owner:
        values["account"] = account
    insert = upsert(connection, InstallationRow).values(
        {"id": survey.installation_id, "account": ""} | values
    )
    written = insert.on_conflict_do_update(
        index_elements=["id"], set_=values, where=InstallationRow.surveyed_at <= survey.begun_at
    )
    return connection.scalar(written.returning(InstallationRow.id)) is not None


def adopt(connection: Connection, installation_id: int, repositories: Iterable[Listed]) -> None:
    for each in repositories:
        insert = upsert(connection, RepositoryRow).on_conflict_do_nothing()
        connection.execute(insert, {"installation_id": installation_id, **each.model_dump()})


def record(connection: Connection, survey: InstallationSurvey) -> set[int]:
    """Add, rename and take over the survey's repositories. Returns the ids of those that are new."""
    installation_id, listed = survey.installation_id, survey.repositories
    mine = listed_where(connection, RepositoryRow.installation_id == installation_id)
    taken_over: dict[int, Listed] = {}
    for batch in batches(listed.keys() - mine.keys()):
        taken_over |= listed_where(connection, RepositoryRow.id.in_(batch))
    known = mine | taken_over
    changed = [each for each in listed.values() if each.id in taken_over or each != known.get(each.id)]
    if changed:
        insert = upsert(connection, RepositoryRow)
        columns = {name: insert.excluded[name] for name in ["installation_id", "full_name", "private"]}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["id"], set_=columns),
            [{"installation_id": installation_id, **each.model_dump()} for each in changed],
        )
    altered = [each for each in changed if each.id in known]
    carry_names(connection, {known[each.id].full_name.lower(): each.full_name.lower() for each in altered})
    for each in altered:
        scans = update(RepositoryScanRow).filter_by(repository_id=each.id)
        connection.execute(scans.values(full_name=each.full_name, private=each.private))
    for batch in batches(taken_over):  # or the former owner's uninstalling deletes them
        outbox.move_to_installation(connection, installation_id, batch)
        for table in (DeliveryRow, RepositoryScanRow):
            theirs = update(table).where(table.repository_id.in_(batch))
            connection.execute(theirs.values(installation_id=installation_id))
    return listed.keys() - known.keys()


def welcome(connection: Connection, repository_ids: Collection[int]) -> None:
    """Each is welcomed once, however often this is called."""
    for batch in batches(repository_ids):
        unasked = RepositoryRow.id.in_(batch), RepositoryRow.risk_due.is_(None)
        connection.execute(update(RepositoryRow).where(*unasked).values(risk_due=True))
