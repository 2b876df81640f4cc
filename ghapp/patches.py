"""Serves a safe patch to whoever has its link."""

from http import HTTPStatus

import flask

from jobs.scans.patch_links import patch_bytes
from jobs.service import Service

_MISSING = "There is no such patch, or the link has expired. Comment `/fixhunt apply` for a new one."
_HEADERS = {
    "Content-Disposition": 'attachment; filename="fixhunt.patch"',
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-store",
    "X-Robots-Tag": "noindex",
}


def patch_routes(service: Service) -> flask.Blueprint:
    routes = flask.Blueprint("patches", __name__)

    @routes.get("/patches/<token>.patch")
    def download(token: str) -> flask.Response:
        if (patch := patch_bytes(service.settings, service.database, token)) is None:
            flask.abort(HTTPStatus.NOT_FOUND, _MISSING)
        return flask.Response(patch, headers=_HEADERS, content_type="text/x-diff")

    return routes
