"""Gives the Flask application its guard, headers, error pages, templates and static files."""

from datetime import timedelta
from functools import cache
from http import HTTPStatus

import flask
import jinja2
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from ghapp.dashboard.access.guard import csrf_field, for_programs, guard, shown_viewer
from ghapp.dashboard.access.headers import secure
from ghapp.dashboard.templating import STATIC, environment
from jobs.service import Service


def refuse(error: HTTPException) -> Response:
    status = HTTPStatus(error.code or HTTPStatus.INTERNAL_SERVER_ERROR)
    if for_programs():
        return flask.make_response({"error": error.description}, status)
    page = flask.render_template("error.html", error=error)
    return flask.make_response(page, status)


_STATIC_SECONDS = int(timedelta(days=365).total_seconds())  # a file's address changes with its content


@cache
def _templates() -> jinja2.Environment:
    """One for all the applications of a process, since each template is compiled when it is first shown."""
    templates = environment()
    templates.globals["csrf_field"] = csrf_field
    return templates


def prepare(app: flask.Flask, service: Service, serve_link: str | None) -> None:
    app.extensions["service"] = service
    app.config["SERVE_LINK"] = serve_link
    app.before_request(guard)
    app.after_request(secure)
    app.register_error_handler(HTTPException, refuse)
    app.jinja_env = _templates()  # type: ignore[assignment]
    app.context_processor(lambda: {"viewer": shown_viewer()})

    @app.get("/static/<name>")
    def static(name: str) -> flask.Response:
        return flask.send_from_directory(STATIC, name, max_age=_STATIC_SECONDS)
