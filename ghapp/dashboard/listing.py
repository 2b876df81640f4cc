"""Reads the query of a list, and fetches one page of it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import flask
from sqlalchemy import Row, Select

from ghapp.dashboard.templating import served_link
from ghapp.dashboard.viewer import current_service
from jobs.retention import SHORTEST

PAGE_SIZE = 50


@dataclass(frozen=True, slots=True)
class ListPage:
    rows: Sequence[Row[*tuple[Any, ...]]]
    number: int
    previous: str | None
    next: str | None


def chosen(name: str, choices: Collection[str], default: str = "") -> str:
    value = flask.request.args.get(name, "").strip().lower()
    if value and value not in choices:
        flask.abort(HTTPStatus.BAD_REQUEST, f"`{name}` must be one of: {', '.join(choices)}.")
    return value or default


def repository_name() -> str:
    name = flask.request.args.get("repository", "").strip()
    if len(name) > 300 or not name.isprintable():
        flask.abort(HTTPStatus.BAD_REQUEST, "`repository` must be a name, such as `octo/shop`.")
    return name


def page_number(parameter: str = "page") -> int:
    typed = flask.request.args.get(parameter, "").strip() or "1"
    if not re.fullmatch(r"[1-9][0-9]{0,5}", typed):
        flask.abort(HTTPStatus.BAD_REQUEST, f"`{parameter}` must be a whole number, from 1 to 999999.")
    return int(typed)


def page_of(query: Select[*tuple[Any, ...]], **filters: str) -> ListPage:
    """Nothing is counted, so that a long list costs no more than a short one."""
    number, path = page_number(), flask.request.path
    with current_service().database.connect() as connection:
        rows = connection.execute(query.offset((number - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)).all()
    if number > 1 and not rows:
        flask.abort(HTTPStatus.NOT_FOUND, f"This list has no page {number}.")
    previous = served_link(path, **filters, page=number - 1) if number > 1 else None
    following = served_link(path, **filters, page=number + 1) if len(rows) > PAGE_SIZE else None
    return ListPage(rows[:PAGE_SIZE], number, previous, following)


def kept_for(things: str) -> str:
    """For a 404, which must read the same whether the thing is gone or only hidden."""
    days = current_service().settings.retention_days
    age = f" after {max(days, SHORTEST.days):g} days, and" if days else ""
    return f"{things} are deleted{age} when the App is uninstalled from their repository."
