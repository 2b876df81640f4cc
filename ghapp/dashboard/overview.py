"""The first page, and the page on what a finding is not."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import flask
from sqlalchemy import Engine, Row, func, select

from ghapp.dashboard.errors.reading import ids_of, listing, ordered
from ghapp.dashboard.findings.counts import finding_counts
from ghapp.dashboard.jobs.job import seen_by
from ghapp.dashboard.scans.reading import TONES, WORDS, visible_scans
from ghapp.dashboard.viewer import Viewer, current_service, current_viewer
from jobs.columns import now
from jobs.errors.table import ErrorGroupRow
from jobs.queue.view import IS_UNFINISHED, JobState, JobView

_RECENT = 5

routes = flask.Blueprint("overview", __name__)


@dataclass(frozen=True, slots=True)
class Activity:
    unfinished_jobs: int
    failed_jobs: int  # in the last day, like the errors
    errors: int


@routes.get("/")
def index() -> str:
    engine, viewer = current_service().database, current_viewer()
    settings = current_service().settings
    errors = ordered(viewer.where_named(ErrorGroupRow.repository)).limit(_RECENT)
    return flask.render_template(
        "overview.html",
        findings=finding_counts(engine, viewer),
        activity=_activity(engine, viewer),
        scans=_latest_scans(engine, viewer),
        words=WORDS,
        tones=TONES,
        errors=listing(engine, ids_of(engine, errors)),
        server_url=settings.github.server_url,
        is_registered=bool(settings.github.app_id),
    )


@routes.get("/about")
def about() -> str:
    return flask.render_template("about.html")


def _latest_scans(engine: Engine, viewer: Viewer) -> list[Row[Any]]:
    with engine.connect() as connection:
        return list(connection.execute(visible_scans(viewer).limit(_RECENT)))


def _activity(engine: Engine, viewer: Viewer) -> Activity:
    since = now() - timedelta(days=1)
    jobs = select(func.count()).select_from(JobView).where(seen_by(viewer))
    errors = select(func.count()).select_from(ErrorGroupRow)
    queries = (
        jobs.where(IS_UNFINISHED),
        jobs.where(JobView.state == JobState.FAILED, JobView.finished_at > since),
        errors.where(viewer.where_named(ErrorGroupRow.repository), ErrorGroupRow.last_seen > since),
    )
    with engine.connect() as connection:
        return Activity(*(connection.execute(query).scalar_one() for query in queries))
