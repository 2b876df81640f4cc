"""How many findings a reader may see, by linter, release, kind and grade."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.summaries import Counts, FacetCountRow

MANY_REPOSITORIES = 40


@dataclass(frozen=True, slots=True)
class Count:
    findings: int = 0
    scanned: int = 0  # the findings that are a scan's


class Facet(NamedTuple):
    tool: str
    release: str
    kind: str
    grade: str
    findings: int
    scanned: int


def sums(table: type[Counts]) -> list[ColumnElement[Any]]:
    """The fields of a Count."""
    return [func.sum(column).label(column.key) for column in (table.findings, table.scanned)]


def facets(connection: Connection, reader: FindingReader) -> list[Facet]:
    key = FacetCountRow.tool, FacetCountRow.release, FacetCountRow.kind, FacetCountRow.grade
    # Sorting the rows of many repositories takes longer than passing over everybody's in order.
    is_seen = reader.sees if len(reader.repositories or ()) > MANY_REPOSITORIES else reader.sums
    query = select(*key, *sums(FacetCountRow)).where(is_seen(FacetCountRow.audience)).group_by(*key)
    return list(map(Facet._make, connection.execute(query).all()))


def selected(all_facets: list[Facet], selection: FindingFilter) -> list[Facet]:
    """The facets that a filter selects, whatever its rule and cause."""
    for name, value in selection.given.items():
        if name in Facet._fields:
            all_facets = [facet for facet in all_facets if getattr(facet, name) == value]
    return all_facets


def total(counts: Iterable[Facet | Count]) -> Count:
    findings = scanned = 0
    for each in counts:
        findings += each.findings
        scanned += each.scanned
    return Count(findings, scanned)
