"""The list of error groups, a group's page, and the messages that were no events."""

from http import HTTPStatus

import flask

from ghapp.dashboard.errors import reading
from ghapp.dashboard.listing import chosen, page_of, repository_name
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.errors.table import ErrorGroupRow, Stage
from jobs.errors.unreadable import MOST_KEPT

routes = flask.Blueprint("errors", __name__)


@routes.get("/errors", strict_slashes=False)
def groups() -> str:
    service, condition = current_service(), current_viewer().where_named(ErrorGroupRow.repository)
    repositories = reading.repositories(service.database, condition)
    filters = {"repository": repository_name().lower(), "stage": chosen("stage", list(Stage))}
    for name, value in filters.items():
        if value:
            condition &= getattr(ErrorGroupRow, name) == value
    filters["order"] = chosen("order", reading.ORDERS)
    page = page_of(reading.ordered(condition, filters["order"] or "latest"), **filters)
    return flask.render_template(
        "errors/list.html",
        listing=reading.listing(service.database, [row.id for row in page.rows]),
        page=page.number,
        previous=page.previous,
        next=page.next,
        repositories=repositories,
        chosen=filters,
        unreadable=reading.count_unreadable(service.database) if current_viewer().is_operator else 0,
        server_url=service.settings.github.server_url,
    )


@routes.get("/errors/unreadable")
def unreadable() -> str:
    if not current_viewer().is_operator:
        flask.abort(
            HTTPStatus.FORBIDDEN, "These messages belong to no repository, so only the operator sees them."
        )
    return flask.render_template(
        "errors/unreadable.html", page=page_of(reading.UNREADABLE), most_kept=MOST_KEPT
    )


@routes.get("/errors/<int(max=2147483647):group_id>")
def group(group_id: int) -> str:
    service, condition = current_service(), current_viewer().where_named(ErrorGroupRow.repository)
    if not (sheet := reading.sheet(service.database, condition, group_id)):
        flask.abort(HTTPStatus.NOT_FOUND, "There is no such error, or you may not see it.")
    return flask.render_template(
        "errors/group.html", sheet=sheet, server_url=service.settings.github.server_url
    )
