"""/releases: what is new in each release of a watched linter, and what it has fixed."""

import flask
from sqlalchemy import select

from fixhunt.store.findings import FindingRow
from fixhunt.store.listing import ENTRY, ListedFinding
from ghapp.dashboard.findings import wording
from ghapp.dashboard.findings.lists import list_order
from ghapp.dashboard.listing import page_of
from ghapp.dashboard.viewer import current_service
from jobs.columns import batches
from jobs.hunts.table import WatchedReleaseRow
from jobs.queue.view import IS_UNFINISHED, JobView

routes = flask.Blueprint("releases", __name__)


@routes.get("/releases")
def releases() -> str:
    """A watched release has only public findings, so everybody who is signed in sees the same."""
    row, service = WatchedReleaseRow, current_service()
    is_under_way = select(JobView.id).where(JobView.id == row.job_id, IS_UNFINISHED).exists()
    page = page_of(select(*row.__table__.c, is_under_way.label("is_under_way")).order_by(row.seen_at.desc()))
    ids = {id_ for release in page.rows for id_ in (*release.new_ids, *release.fixed_ids)}
    with service.database.connect() as connection:
        queries = (select(*ENTRY).where(FindingRow.id.in_(some)) for some in batches(ids))
        entries = sorted(
            (ListedFinding(*found) for query in queries for found in connection.execute(query)),
            key=list_order,
        )
    return flask.render_template(
        "findings/releases.html", page=page, entries=entries, watched=service.settings.watch, wording=wording
    )
