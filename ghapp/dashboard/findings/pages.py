"""/findings and /rules."""

from collections.abc import Iterator
from contextlib import contextmanager

import flask
from sqlalchemy import Connection

from fixhunt.store.findings import label
from fixhunt.store.rules import RuleState, counts_by_rule, linters, rules_with_findings
from fixhunt.store.selection import FindingReader
from fixhunt.store.sheets import load_sheet
from fixhunt.store.shipped_rows import copy_shipped_sweeps
from ghapp.dashboard.findings import wording
from ghapp.dashboard.findings.counts import reader_of
from ghapp.dashboard.findings.evidence import sheet_context
from ghapp.dashboard.findings.lists import Asked, listing, text_of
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
    with _reading() as (connection, reader):
        return _page("linters", linters=linters(connection, rules_with_findings(connection, reader)))


@routes.get("/rules/<tool>")
def rules(tool: str) -> str:
    tool, state = label(tool.lower()), text_of(flask.request.args, "state")
    number = page_number()
    if state and state not in wording.STATES:
        flask.abort(400, f"`state` must be one of: {', '.join(wording.STATES)}.")
    with _reading() as (connection, reader):
        counts = counts_by_rule(connection, reader, tool)
        found = linters(connection, counts, tool)
    if not found:
        flask.abort(404, "No rule of such a linter was hunted here, or has a finding.")
    listed = found[0].having(*([RuleState(state)] if state else RuleState))
    pages = max(1, -(-len(listed) // RULES_PAGE))
    if number > pages:
        flask.abort(404, f"This list ends at page {pages}.")
    shown = listed[(number - 1) * RULES_PAGE : number * RULES_PAGE]
    return _page("rules", linter=found[0], rules=shown, counts=counts, state=state, page=number, pages=pages)


@contextmanager
def _reading() -> Iterator[tuple[Connection, FindingReader]]:
    database = current_service().database
    copy_shipped_sweeps(database)
    with database.connect() as connection:
        yield connection, reader_of(current_viewer())


def _page(name: str, **context: object) -> str:
    return flask.render_template(f"findings/{name}.html", wording=wording, **context)
