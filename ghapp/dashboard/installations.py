"""Where the App is installed, and what it still needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import flask
from sqlalchemy import Connection, Row, Select, func, select
from werkzeug.wrappers import Response

from fixhunt.cli.app_checkup import examine_app
from fixhunt.domain.result import Problem
from fixhunt.errors import FixhuntError
from fixhunt.github.installations import install_url
from fixhunt.settings import Settings
from ghapp.credentials import credentials_problem, path_problem
from ghapp.dashboard.access.github_calls import turn_at_github
from ghapp.dashboard.access.page import offers_github
from ghapp.dashboard.listing import page_number
from ghapp.dashboard.viewer import current_service, current_viewer
from jobs.repositories import InstallationRow, RepositoryRow

ACCOUNTS_A_PAGE, REPOSITORIES_A_PAGE = 20, 50
MAX_SEARCH_CHARACTERS = 200

routes = flask.Blueprint("installations", __name__)


@dataclass(frozen=True, slots=True)
class InstallationsPage:
    rows: Sequence[Row[Any, Any]]
    number: int
    has_next: bool


@routes.get("/installations")
def index() -> str:
    service, viewer = current_service(), current_viewer()
    search = flask.request.args.get("q", "").strip()
    if len(search) > MAX_SEARCH_CHARACTERS or "\0" in search:
        flask.abort(HTTPStatus.BAD_REQUEST, "That is not part of a repository's name.")
    visible, name = viewer.where(RepositoryRow.id), func.lower(RepositoryRow.full_name)
    accounts = (
        select(InstallationRow, func.count(RepositoryRow.id).label("repositories"))
        .outerjoin(RepositoryRow)
        .where(visible)
        .group_by(InstallationRow.id)
        .order_by(func.lower(InstallationRow.account), InstallationRow.id)
    )
    repositories = (
        select(RepositoryRow, InstallationRow.suspended)
        .join(InstallationRow)
        .where(visible, name.contains(search.lower(), autoescape=True))
        .order_by(name, RepositoryRow.id)
    )
    with service.database.connect() as connection:
        return flask.render_template(
            "installations.html",
            accounts=_page(connection, accounts, "accounts", ACCOUNTS_A_PAGE),
            repositories=_page(connection, repositories, "page", REPOSITORIES_A_PAGE),
            search=search,
            needs=list(_needs(service.settings)) if viewer.is_operator else [],
            is_registered=service.settings.github.has_app,
            server_url=service.settings.github.server_url,
        )


@routes.get("/installations/new")
def install() -> Response:
    """Only GitHub knows the App's name. It is asked here, so that the list need not wait for it."""
    try:
        with turn_at_github():
            return flask.redirect(install_url(current_service().settings.github))
    except FixhuntError as error:
        why = f"{error.cause} {error.remedy}" if current_viewer().is_operator else "Try again later."
        flask.abort(HTTPStatus.SERVICE_UNAVAILABLE, f"The App's page could not be found. {why}")


@routes.get("/installations/check")
def check() -> str:
    if not current_viewer().is_operator:
        flask.abort(HTTPStatus.NOT_FOUND)
    return flask.render_template("app_check.html", checks=examine_app(current_service().settings))


def _needs(settings: Settings) -> Iterator[Problem]:
    if problem := credentials_problem(settings.github):
        yield problem
    if not settings.public_url:
        yield Problem(
            "Check runs cannot link to this dashboard.",
            "Set `FIXHUNT_PUBLIC_URL` to the address at which people reach it.",
        )
    elif problem := path_problem(settings.public_url):
        yield problem
    if not offers_github(settings.github):
        yield Problem(
            "Only you can sign in.",
            "Set `GITHUB_CLIENT_ID` and `GITHUB_CLIENT_SECRET` from the App's settings.",
        )


def _page(connection: Connection, query: Select[Any, Any], parameter: str, size: int) -> InstallationsPage:
    number = page_number(parameter)
    rows = connection.execute(query.offset((number - 1) * size).limit(size + 1)).all()
    if number > 1 and not rows:
        flask.abort(HTTPStatus.NOT_FOUND, "The list is not that long.")
    return InstallationsPage(rows[:size], number, len(rows) > size)
