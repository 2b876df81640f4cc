"""/findings and /rules."""

from collections.abc import Iterator
from contextlib import contextmanager

import flask
from sqlalchemy import Connection

from fixhunt.store.findings import label
from fixhunt.store.rules import counts_by_rule, linters, releases_by_rule, rules_with_findings
from fixhunt.store.selection import FindingReader
from fixhunt.store.sheets import load_sheet
from fixhunt.store.shipped_rows import copy_shipped_sweeps
from ghapp.dashboard.findings import wording
from ghapp.dashboard.findings.counts import reader_of
from ghapp.dashboard.findings.evidence import sheet_context
from ghapp.dashboard.findings.lists import Asked, RuleRow, listing, rule_rows, text_of
from ghapp.dashboard.listing import page_number
from ghapp.dashboard.viewer import current_service, current_viewer

RULES_PAGE = 100

routes = flask.Blueprint("findings", __name__)


@routes.get("/findings")
def findings() -> str:
    asked = Asked.of(flask.request.args)
    with _reading() as (connection, reader):
        return _page("list", listing=listing(connection, reader, asked))


@routes.get("/findings/<name>")
def finding(name: str) -> str:
    with _reading() as (connection, reader):
        if not (sheet := load_sheet(connection, reader, name)):
            flask.abort(404, "There is no such finding. A scan's findings are deleted with the scan.")
        return _page("sheet", **sheet_context(connection, sheet))


@routes.get("/rules")
def all_linters() -> str:
    search = text_of(flask.request.args, "q")
    with _reading() as (connection, reader):
        if not search:
            return _page("linters", linters=linters(connection, rules_with_findings(connection, reader)))
        counts = counts_by_rule(connection, reader)
        listed = rule_rows(linters(connection, counts), counts, "", search)
        return _page("rules", linter=None, state="", search=search, **_one_page(connection, reader, listed))


@routes.get("/rules/<tool>")
def rules(tool: str) -> str:
    tool = label(tool.lower())
    state, search = text_of(flask.request.args, "state"), text_of(flask.request.args, "q")
    if state and state not in wording.STATES:
        flask.abort(400, f"`state` must be one of: {', '.join(wording.STATES)}.")
    with _reading() as (connection, reader):
        counts = counts_by_rule(connection, reader, tool)
        if not (found := linters(connection, counts, tool)):
            flask.abort(404, "No rule of such a linter was hunted here, or has a finding.")
        shown = _one_page(connection, reader, rule_rows(found, counts, state, search))
        return _page("rules", linter=found[0], state=state, search=search, **shown)


def _one_page(connection: Connection, reader: FindingReader, listed: list[RuleRow]) -> dict[str, object]:
    number, pages = page_number(), max(1, -(-len(listed) // RULES_PAGE))
    if number > pages:
        flask.abort(404, f"This list ends at page {pages}.")
    rows = listed[(number - 1) * RULES_PAGE : number * RULES_PAGE]
    releases = releases_by_rule(connection, reader, [row.key for row in rows if row.count.findings])
    return {"rows": rows, "releases": releases, "matches": len(listed), "page": number, "pages": pages}


@contextmanager
def _reading() -> Iterator[tuple[Connection, FindingReader]]:
    database = current_service().database
    copy_shipped_sweeps(database)
    with database.connect() as connection:
        yield connection, reader_of(current_viewer())


def _page(name: str, **context: object) -> str:
    return flask.render_template(f"findings/{name}.html", wording=wording, **context)
