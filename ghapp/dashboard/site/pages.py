"""Chooses what goes into a static site, and writes its pages."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Engine, func, select, true
from sqlalchemy.exc import SQLAlchemyError

from fixhunt.settings import Settings
from fixhunt.store.database import database_error
from fixhunt.store.findings import Audience, FindingRow
from fixhunt.store.hunted import rule_names
from fixhunt.store.listing import ListedFinding
from fixhunt.store.rules import RuleKey, SweepState, linters
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.sheets import FindingSheet, load_sheet
from fixhunt.store.shipped_rows import copy_shipped_sweeps
from fixhunt.store.totals import total
from fixhunt.store.words import searched_parts
from ghapp.dashboard.errors.reading import ids_of, listing, ordered, sheet
from ghapp.dashboard.findings import wording
from ghapp.dashboard.findings.evidence import sheet_context
from ghapp.dashboard.findings.lists import PAGE, Asked, FindingListing, alone, choices, list_order, rule_rows
from ghapp.dashboard.site.folder import SiteWriter, publish
from jobs.errors.table import ErrorGroupRow
from jobs.repositories import RepositoryRow
from jobs.scans.table import RepositoryScanRow
from jobs.service import open_service_database

PAGE_SIZE = 100


def error_pages(
    engine: Engine, condition: ColumnElement[bool], server_url: str
) -> Iterator[tuple[str, str, dict[str, object]]]:
    """Each page's path, template and values. `server_url` is GitHub's, for links to issues."""
    ids = ids_of(engine, ordered(condition))
    for page, start in enumerate(range(0, len(ids) or 1, PAGE_SIZE), start=1):
        values = {
            "listing": listing(engine, ids[start : start + PAGE_SIZE]),
            "page": page,
            "previous": _path(page - 1) if start else None,
            "next": _path(page + 1) if start + PAGE_SIZE < len(ids) else None,
            "server_url": server_url,
        }
        yield _path(page), "errors/list.html", values
    for group_id in ids:
        if found := sheet(engine, condition, group_id):
            yield f"/errors/{group_id}", "errors/group.html", {"sheet": found, "server_url": server_url}


def _path(page: int) -> str:
    return "/errors" if page == 1 else f"/errors/page-{page}"


@dataclass(frozen=True, slots=True)
class StaticSite:
    pages: int
    findings: int
    left_out: int  # private findings
    removed: int
    spared: list[str]


def write_site(settings: Settings, out: Path, *, private: bool, errors: bool) -> StaticSite:
    engine = open_service_database(settings)
    try:
        # Staged, so that a failure leaves the earlier site whole.
        with tempfile.TemporaryDirectory(prefix="fixhunt-site-") as staged:
            writer = SiteWriter(Path(staged), ("findings", "rules", *(["errors"] if errors else [])))
            findings, left_out = _write_findings(writer, engine, true() if private else _public_findings())
            writer.page("/about", "about.html")
            if errors:
                shown = true() if private else _public_errors()
                for path, template, values in error_pages(engine, shown, settings.github.server_url):
                    writer.page(path, template, **values)
            return StaticSite(writer.pages, findings, left_out, *publish(Path(staged), out))
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error
    finally:
        engine.dispose()


def _public_findings() -> ColumnElement[bool]:
    """What is not known to be public is private."""
    tie = RepositoryScanRow
    closed = select(RepositoryRow.id).where(RepositoryRow.id == tie.repository_id, RepositoryRow.private)
    scans = select(tie.scan_id).where(tie.scan_id.is_not(None), ~tie.private, ~closed.exists())
    in_bank = FindingRow.scan_id.is_(None) & (FindingRow.audience != Audience.OPERATOR.value)
    return in_bank | FindingRow.scan_id.in_(scans)


def _public_errors() -> ColumnElement[bool]:
    names = select(func.lower(RepositoryRow.full_name))
    public, closed = names.where(~RepositoryRow.private), names.where(RepositoryRow.private)
    return ErrorGroupRow.repository.in_(public) & ErrorGroupRow.repository.not_in(closed)


def _write_findings(writer: SiteWriter, engine: Engine, shown: ColumnElement[bool]) -> tuple[int, int]:
    """Returns how many were written, and how many left out."""
    copy_shipped_sweeps(engine)
    texts: dict[ListedFinding, str] = {}
    with engine.connect() as connection:
        names = rule_names(connection)
        for name, found in _sheets(connection, shown):
            writer.page(f"/findings/{name}", "findings/sheet.html", **sheet_context(connection, found))
            if not found.retired:
                key, parts = found.entry.key, searched_parts(found.finding)
                texts[found.entry] = "\n".join([*key, names.get(key[:2], ""), *parts])
        listed = sorted(texts, key=lambda entry: (list_order(entry), -entry.id))
        _write_data(writer, listed, texts)
        _write_lists(writer, listed)
        _write_rules(writer, connection, listed)
        hidden = select(func.count()).select_from(FindingRow).where(~shown)
        return len(listed), connection.execute(hidden).scalar_one()


def _sheets(connection: Connection, shown: ColumnElement[bool]) -> Iterator[tuple[str, FindingSheet]]:
    """Also those that an earlier fixhunt shipped, so that links to them stay good."""
    row = FindingRow
    names = list(
        map(str, connection.scalars(select(row.id).where(shown, row.audience != Audience.RETIRED.value)))
    )
    retired = select(row.digest).filter_by(scan_id=None, audience=Audience.RETIRED.value)
    gone = retired.except_(select(row.digest).filter_by(scan_id=None, shipped=True))
    for name in names + [f"bank-{digest}" for digest in connection.scalars(gone)]:
        if sheet := load_sheet(connection, FindingReader(None), name):
            yield sheet.entry.name if name.isdigit() else name, sheet


def _write_data(writer: SiteWriter, listed: list[ListedFinding], texts: dict[ListedFinding, str]) -> None:
    """A script and not JSON, which a page in a folder may not fetch."""
    cells = vars(writer.templates.get_template("findings/parts.html").module)["cells"]
    fields = ("tool", "release", "rule", "cause", "kind", "grade")
    rows = [
        {name: getattr(entry, name) for name in fields}
        | {"scanned": bool(entry.scan_id), "text": texts[entry], "cells": cells(alone(entry), wording)}
        for entry in listed
    ]
    data = json.dumps({"pageSize": PAGE, "findings": rows}, separators=(",", ":"))
    writer.add_asset("findings-data.js", f"const SITE = {data};\n")


def _write_lists(writer: SiteWriter, listed: list[ListedFinding]) -> None:
    """What a reader without scripts pages through."""
    rows, starts = [alone(entry) for entry in listed], range(0, len(listed) or 1, PAGE)
    common = total(row.count for row in rows), choices(listed, "tool"), choices(listed, "release")
    paths = ["", "/findings", *(f"/findings-{number + 1}" for number in range(1, len(starts))), ""]
    for index, start in enumerate(starts):
        previous, path, following = paths[index : index + 3]
        listing = FindingListing(Asked(FindingFilter()), rows[start : start + PAGE], *common)
        writer.page(path, "findings/list.html", listing=listing, previous=previous, next=following)


def _write_rules(writer: SiteWriter, connection: Connection, listed: list[ListedFinding]) -> None:
    by_rule: dict[RuleKey, list[ListedFinding]] = {}
    for entry in listed:
        if entry.tool:
            by_rule.setdefault((entry.tool, entry.rule), []).append(entry)
    counts = {key: total(alone(entry).count for entry in entries) for key, entries in by_rule.items()}
    releases = {key: choices(entries, "release") for key, entries in by_rule.items()}
    found = linters(connection, counts)
    writer.page("/rules", "findings/linters.html", linters=found)
    for linter in found:
        for state in ("", *SweepState):
            path = f"/rules/{linter.id}/{state}".removesuffix("/")
            values = {"rows": rule_rows([linter], counts, state), "releases": releases, "state": state}
            writer.page(path, "findings/rules.html", linter=linter, search="", page=1, pages=1, **values)
