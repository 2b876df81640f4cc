"""Stands before every route of the application. One that is not listed here needs a signed-in viewer."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from http import HTTPStatus
from typing import cast
from urllib.parse import quote, urlencode

import flask
from markupsafe import Markup
from sqlalchemy import Engine, func, select
from sqlalchemy.exc import SQLAlchemyError
from werkzeug.wrappers import Response

from fixhunt.github.api import GitHubError
from fixhunt.github.users import Grant, open_user
from ghapp.dashboard.access import sessions
from ghapp.dashboard.access.github_calls import turn_at_github
from ghapp.dashboard.access.keys import same
from ghapp.dashboard.access.page import sign_in_page
from ghapp.dashboard.access.sessions import SESSION, Session
from ghapp.dashboard.viewer import OPERATOR, Viewer, current_service
from jobs.columns import batches, now
from jobs.installations.records import listed_where
from jobs.repositories import RepositoryRow
from jobs.service import Service

RECHECK_AFTER = timedelta(minutes=5)


def viewer_of(service: Service, session: Session) -> Viewer | None:
    """None if their access has ended. Raises GitHubError if GitHub can't say."""
    if session.github_token is None:
        return OPERATOR
    grants = session.grants
    if now() - session.checked_at >= RECHECK_AFTER:
        grants = _rechecked(service, session, session.github_token)
        if not grants:
            sessions.end(service.database, session.secret)
            return None
    return Viewer(
        session.login,
        repositories=_names(service.database, grants),
        writable=frozenset(each.repository_id for each in grants if each.may_write),
    )


def _rechecked(service: Service, session: Session, token: str) -> list[Grant]:
    begun_at = now()
    try:
        with turn_at_github(), open_user(service.settings.github, token) as user:
            grants = user.grants()
    except GitHubError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:  # they revoked the App's authorization
            return []
        raise
    sessions.record_check(service.database, replace(session, grants=grants, checked_at=begun_at))
    return grants


def _names(database: Engine, grants: Sequence[Grant]) -> dict[int, str]:
    """Errors are filed by name, and a name can pass to another repository. So the service's list rules."""
    unlisted = {each.repository_id: each.full_name for each in grants}
    names: dict[int, str] = {}
    taken: set[str] = set()
    lower_name = func.lower(RepositoryRow.full_name)
    with database.connect() as connection:
        for ids in batches(list(unlisted)):
            for listed in listed_where(connection, RepositoryRow.id.in_(ids)).values():
                names[listed.id] = listed.full_name
                del unlisted[listed.id]
        for wanted in batches(name.lower() for name in unlisted.values()):
            taken.update(connection.scalars(select(lower_name).where(lower_name.in_(wanted))))
    return names | {number: name for number, name in unlisted.items() if name.lower() not in taken}


# Endpoints and blueprints that check a signature or a token of their own, or show nothing private.
FOR_PROGRAMS = frozenset({"receive", "health", "metrics", "intake", "patches"})
OPEN = FOR_PROGRAMS | {"setup", "sign_in", "static"}
_PROGRAMS_PATHS = ("/webhook", "/api/", "/healthz", "/metrics", "/patches/")

CSRF_FIELD, CSRF_HEADER = "csrf_token", "X-CSRF-Token"
MAX_FORM_BYTES = 64 * 1024

log = logging.getLogger(__name__)


def guard() -> Response | None:
    request = flask.request
    if request.endpoint is None or (request.blueprint or request.endpoint) in OPEN:
        return None
    request.max_content_length = MAX_FORM_BYTES
    if not identify():
        return _turn_away()
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        check_csrf()
    return None


def for_programs() -> bool:
    """Whether the client expects JSON or text, and no page."""
    request = flask.request
    if request.endpoint is None:
        return request.method not in ("GET", "HEAD") or request.path.startswith(_PROGRAMS_PATHS)
    return (request.blueprint or request.endpoint) in FOR_PROGRAMS


def identify() -> bool:
    """Whether somebody is signed in. If so, they are the current viewer."""
    service, secret = current_service(), SESSION.read()
    session = sessions.find(service.database, secret) if secret else None
    try:
        viewer = session and viewer_of(service, session)
    except GitHubError as error:
        log.warning("Cannot recheck a viewer's access. %s", error.cause)
        flask.abort(
            HTTPStatus.SERVICE_UNAVAILABLE,
            "GitHub could not confirm which repositories you may see. Try again in a minute.",
        )
    if viewer:
        flask.g.viewer = viewer
    return bool(viewer)


def shown_viewer() -> Viewer | None:
    """Whom a page's frame is drawn for. It opens no data, so an error page needs no word from GitHub."""
    if viewer := flask.g.get("viewer"):
        return cast(Viewer, viewer)
    try:
        secret = SESSION.read()
        session = sessions.find(current_service().database, secret) if secret else None
    except SQLAlchemyError:  # which may be the very error that the page reports
        return None
    return Viewer(session.login) if session else None


def check_csrf() -> None:
    request = flask.request
    given = request.headers.get(CSRF_HEADER) or request.form.get(CSRF_FIELD, "")
    # SameSite does not tell one port or subdomain from another, but this header does.
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if from_elsewhere or not same(given, sessions.csrf_token(SESSION.read())):
        flask.abort(
            HTTPStatus.FORBIDDEN,
            "This form is from another site or an earlier sign-in, so nothing was done. "
            "Go back, reload the page and try again.",
        )


def csrf_field() -> Markup:
    field = Markup('<input type="hidden" name="{}" value="{}">')
    return field.format(CSRF_FIELD, sessions.csrf_token(SESSION.read()))


def _turn_away() -> Response:
    request = flask.request
    if request.method not in ("GET", "HEAD"):
        flask.abort(HTTPStatus.FORBIDDEN, "You are not signed in, so nothing was done.")
    if request.path == "/":
        return sign_in_page()
    wanted = f"{quote(request.path)}?{quote(request.query_string, safe='%&=+')}".removesuffix("?")
    return flask.redirect(f"/login?{urlencode({'next': wanted})}")
