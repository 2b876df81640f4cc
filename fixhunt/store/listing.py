"""Pages of findings, each read from where the last one ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Text, and_, column, func, select, tuple_, values

from fixhunt.domain.likelihood import CAUSES, Likelihood, likelihood
from fixhunt.store.findings import FindingRow, by_numbers
from fixhunt.store.search import Query, Term, searched
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.summaries import CauseCountRow, FacetCountRow
from fixhunt.store.totals import Count, Facet, selected, sums, total

# Fewer findings than this are fetched and sorted. More are soon met on a walk in the list's own order.
FEW = 600
MOST_COUNTED = 1000  # of a search's matches

GroupKey = tuple[str, str, str]  # the linter, the rule and the root cause


@dataclass(frozen=True, slots=True)
class ListedFinding:
    id: int
    tool: str
    release: str
    rule: str
    cause: str
    kind: str
    grade: str
    programs: int
    effect: str
    excerpt: str
    scan_id: int | None
    digest: str | None
    shipped: bool

    @property
    def key(self) -> GroupKey:
        return self.tool, self.rule, self.cause

    @property
    def likelihood(self) -> Likelihood:
        return likelihood(self.cause)

    @property
    def name(self) -> str:
        """In links. A shipped finding's is the same in every database, and after an upgrade."""
        return f"bank-{self.digest}" if self.shipped else str(self.id)


@dataclass(frozen=True, slots=True)
class FindingGroup:
    newest: ListedFinding  # of the latest release
    count: Count
    earlier: tuple[str, ...] = ()  # the other releases that have such a finding, the latest first


ENTRY = [getattr(FindingRow, name) for name in ListedFinding.__dataclass_fields__]


def groups(
    connection: Connection,
    reader: FindingReader,
    selection: FindingFilter,
    all_facets: list[Facet],
    edge: GroupKey | None,
    *,
    backwards: bool,
    limit: int,
) -> list[FindingGroup]:
    """The groups next to `edge`, the nearest first, in a list that has the likeliest first.

    `all_facets` are the reader's.
    """
    matching = selected(all_facets, selection)
    levels = sorted(Likelihood, reverse=backwards) if matching else []
    if edge and levels:
        levels = levels[levels.index(likelihood(edge[2])) :]
    counted: list[Row[*tuple[Any, ...]]] = []
    for level in levels:
        query = _counted(reader, selection, matching, edge, backwards).where(_is_as_likely(level))
        counted += connection.execute(query.limit(limit - len(counted)))
        if len(counted) == limit:
            break
        edge = None
    return _with_newest(connection, reader, selection, counted) if counted else []


def _is_as_likely(level: Likelihood) -> ColumnElement[bool]:
    cause = CauseCountRow.cause + ""
    if level in CAUSES:
        return cause.in_(CAUSES[level])
    return cause.not_in([each for causes in CAUSES.values() for each in causes])


def _with_newest(
    connection: Connection,
    reader: FindingReader,
    selection: FindingFilter,
    counted: Sequence[Row[*tuple[Any, ...]]],
) -> list[FindingGroup]:
    """Give each counted group the newest finding of its latest release."""
    counts = {(row.tool, row.rule, row.cause): Count(row.findings, row.scanned) for row in counted}
    releases = {
        key: sorted(set(row.releases.split("\n")), key=by_numbers, reverse=True)
        for key, row in zip(counts, counted, strict=True)
    }
    query = _newest(reader, selection, [(*key, own[0]) for key, own in releases.items()])
    newest = {entry.key: entry for entry in starmap(ListedFinding, connection.execute(query))}
    still_there = [key for key in counts if key in newest]  # a scan may have been deleted meanwhile
    return [FindingGroup(newest[key], counts[key], tuple(releases[key][1:])) for key in still_there]


def _newest(reader: FindingReader, selection: FindingFilter, places: Sequence[tuple[str, ...]]) -> Query:
    """The newest finding at each place: a linter, a rule, a root cause and a release."""
    names = ("tool", "rule", "cause", "release")
    wanted = values(*(column(name, Text) for name in names)).data(places).cte("wanted")
    there = select(FindingRow.id).filter_by(**{name: wanted.c[name] for name in names})
    there = there.where(reader.sees(FindingRow.audience), *selection.conditions(FindingRow))
    newest_id = there.order_by(FindingRow.id.desc()).limit(1).correlate(wanted).scalar_subquery()
    return select(*ENTRY).where(FindingRow.id.in_(select(newest_id).select_from(wanted)))


def entries(
    connection: Connection,
    reader: FindingReader,
    selection: FindingFilter,
    search: list[Term],
    edge: int | None,
    *,
    backwards: bool,
    limit: int,
) -> list[ListedFinding]:
    """The findings next to `edge` in a list that has the newest first. For a search, or for one group."""
    query, place = _asked_for(connection, select(*ENTRY), reader, selection, search)
    if edge is not None:
        query = query.where(place > edge if backwards else place < edge)
    query = query.order_by(*_ordered([place], not backwards)).limit(limit)
    return [ListedFinding(*found) for found in connection.execute(query)]


def count_of(
    connection: Connection, reader: FindingReader, selection: FindingFilter, search: list[Term]
) -> Count:
    """How many findings are asked for. Counting stops at the first past `MOST_COUNTED`."""
    query, _ = _asked_for(connection, select(FindingRow.scan_id), reader, selection, search)
    some = query.limit(MOST_COUNTED + 1).subquery()
    return Count(*connection.execute(select(func.count(), func.count(some.c.scan_id))).one())


def _asked_for(
    connection: Connection, query: Query, reader: FindingReader, selection: FindingFilter, search: list[Term]
) -> tuple[Query, Any]:
    """Narrow a query to what is asked for. Also gives ids that are quick to order by."""
    query = query.where(reader.sees(FindingRow.audience), *selection.conditions(FindingRow))
    if search:
        return searched(connection, query, search, selection, reader)
    if not selection.tool:
        tools = select(FacetCountRow.tool).where(reader.sums(FacetCountRow.audience)).distinct()
        query = query.where(FindingRow.tool.in_(tools))
    return query, FindingRow.id


def _ordered(key: Sequence[Any], descending: bool) -> list[Any]:
    return [each.desc() if descending else each for each in key]


def _counted(
    reader: FindingReader,
    selection: FindingFilter,
    matching: list[Facet],
    edge: GroupKey | None,
    backwards: bool,
) -> Query:
    """Each group's key and counts. An empty string is added to a column to keep SQLite off its index."""
    row = CauseCountRow
    key: list[Any] = [row.tool, row.rule, row.cause]
    releases = func.aggregate_strings(row.release, "\n").label("releases")
    query = select(*sums(row), releases).select_from(row).where(reader.sees(row.audience))
    if selection.rule:
        query = query.where(row.tool.in_({facet.tool for facet in matching}), *selection.conditions(row))
    elif total(matching).findings < FEW:
        query, key = _through_facets(query, reader, selection), [each + "" for each in key]
    else:
        for name, value in selection.given.items():
            query = query.where((row.tool if name == "tool" else getattr(row, name) + "") == value)
    if edge:
        # SQLite seeks to a row value only if it starts right after the columns that are fixed.
        fixed = int(selection.tool == edge[0])
        here, there = tuple_(*key[fixed:]), edge[fixed:]
        query = query.where(here < there if backwards else here > there)
    named = [each.label(name) for each, name in zip(key, ("tool", "rule", "cause"), strict=True)]
    return query.add_columns(*named).group_by(*key).order_by(*_ordered(key, backwards))


def _through_facets(query: Query, reader: FindingReader, selection: FindingFilter) -> Query:
    row, facet = CauseCountRow, FacetCountRow
    same = [getattr(row, name) == getattr(facet, name) + "" for name in ("tool", "release", "kind", "grade")]
    if reader.repositories is not None:
        same.append(row.audience == facet.audience + 0)
    wanted = [getattr(facet, name) + "" == value for name, value in selection.given.items()]
    return query.join(facet, and_(*same)).where(reader.sums(facet.audience), *wanted)
