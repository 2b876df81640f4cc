"""The list of jobs."""

import flask
from sqlalchemy import ColumnElement, func, select, true

from ghapp.dashboard.jobs.job import JOBS, NAME, URL_NAME, ShownJob, seen_by
from ghapp.dashboard.listing import chosen, page_of, repository_name
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.kinds import KINDS
from jobs.queue.view import UNFINISHED, JobState, JobView
from jobs.repositories import RepositoryRow

routes = flask.Blueprint("job_list", __name__)

_STATES = {
    "unfinished": UNFINISHED,
    "waiting": (JobState.WAITING, JobState.QUEUED),
    "running": (JobState.RUNNING,),
    "done": (JobState.DONE,),
    "failed": (JobState.FAILED,),
    "cancelled": (JobState.CANCELLED,),
}
_IS_ASKED = JobView.kind.in_([name for name, kind in KINDS.items() if not kind.routine])
_GROUPS = {"asked": _IS_ASKED, "chores": ~_IS_ASKED, "all": true()}
_KIND_LABELS = {"asked": "All but chores", "chores": "Chores", "all": "Everything"} | {
    name: kind.label for name, kind in KINDS.items()
}


@routes.get("/jobs")
def jobs() -> str:
    state, repository = chosen("state", _STATES), repository_name()
    # A link to the failed jobs means all of them.
    kind = chosen("kind", _KIND_LABELS, "all" if state else "asked")
    conditions = [seen_by(current_viewer())]
    if state:
        conditions.append(JobView.state.in_(_STATES[state]))
    if repository:
        conditions.append(_of_repository(repository.lower()))
    # The page's ids are found first, so that the rows that it skips are never read whole.
    ids = select(JobView.id).where(*conditions, _GROUPS.get(kind, JobView.kind == kind))
    newest = JobView.created_at.desc(), JobView.id
    page = page_of(ids.order_by(*newest), state=state, kind=kind, repository=repository)
    with current_service().database.connect() as connection:
        rows = connection.execute(JOBS.where(JobView.id.in_([row.id for row in page.rows])).order_by(*newest))
        listed = [ShownJob.of(row) for row in rows]
        chore = kind == "asked" and connection.scalar(
            select(JobView.id).where(*conditions, ~_IS_ASKED).limit(1)
        )
    return flask.render_template(
        "jobs/list.html",
        jobs=listed,
        page=page,
        hides_chores=bool(chore),
        state=state,
        kind=kind,
        repository=repository,
        states=[("", "Any"), *((name, name.capitalize()) for name in _STATES)],
        kinds=_KIND_LABELS.items(),
    )


def _of_repository(name: str) -> ColumnElement[bool]:
    ids = select(RepositoryRow.id).where(func.lower(RepositoryRow.full_name) == name)
    return JobView.repository_id.in_(ids) | (func.coalesce(NAME, URL_NAME) == name)
