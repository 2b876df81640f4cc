"""Pages of findings, each read from where the last one ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Connection,
    Select,
    and_,
    cast,
    column,
    func,
    literal_column,
    select,
    table,
    tuple_,
)
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import aliased

from fixhunt.store.findings import FindingRow
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.summaries import CauseCountRow, FacetCountRow
from fixhunt.store.totals import MANY_REPOSITORIES, Count, Facet, selected, sums, total
from fixhunt.store.words import FACETS, facet_word, words

# Fewer findings than this are fetched and sorted. More are soon met on a walk in the list's own order.
FEW = 600

GroupKey = tuple[str, str, str]  # the linter, the rule and the root cause


@dataclass(frozen=True, slots=True)
class Entry:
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
    def name(self) -> str:
        """In links. A shipped finding's is the same in every database, and after an upgrade."""
        return f"bank-{self.digest}" if self.shipped else str(self.id)


@dataclass(frozen=True, slots=True)
class FindingGroup:
    newest: Entry
    count: Count


ENTRY = [getattr(FindingRow, name) for name in Entry.__dataclass_fields__]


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
    """The groups next to `edge`, the nearest first. `all_facets` are the reader's."""
    if not (matching := selected(all_facets, selection)):
        return []
    counted = _counted(reader, selection, matching, edge, backwards).limit(limit).subquery()
    member = aliased(FindingRow)
    newest = (
        select(member.id)
        .filter_by(tool=counted.c.tool, rule=counted.c.rule, cause=counted.c.cause)
        .where(reader.sees(member.audience), *selection.conditions(member))
        .order_by(member.id.desc())
        .limit(1)
    )
    query = (
        select(*ENTRY, counted.c.findings, counted.c.programs, counted.c.scanned)
        .join_from(counted, FindingRow, FindingRow.id == newest.correlate(counted).scalar_subquery())
        .order_by(*_ordered([counted.c.tool, counted.c.rule, counted.c.cause], backwards))
    )
    return [FindingGroup(Entry(*found[:-3]), Count(*found[-3:])) for found in connection.execute(query)]


def entries(
    connection: Connection,
    reader: FindingReader,
    selection: FindingFilter,
    search: str,
    edge: int | None,
    *,
    backwards: bool,
    limit: int,
) -> list[Entry]:
    """The findings next to `edge` in a list that has the newest first. For a search, or for one group."""
    query = select(*ENTRY).where(reader.sees(FindingRow.audience), *selection.conditions(FindingRow))
    place: Any = FindingRow.id
    if search.strip():
        query, place = searched(query, search, selection, reader, connection.dialect.name)
    elif not selection.tool:
        tools = select(FacetCountRow.tool).where(reader.sums(FacetCountRow.audience)).distinct()
        query = query.where(FindingRow.tool.in_(tools))
    if edge is not None:
        query = query.where(place > edge if backwards else place < edge)
    query = query.order_by(*_ordered([place], not backwards)).limit(limit)
    return [Entry(*found) for found in connection.execute(query)]


def _ordered(key: Sequence[Any], descending: bool) -> list[Any]:
    return [each.desc() if descending else each for each in key]


def _counted(
    reader: FindingReader,
    selection: FindingFilter,
    matching: list[Facet],
    edge: GroupKey | None,
    backwards: bool,
) -> Select[Any]:
    """Each group's key and counts. An empty string is added to a column to keep SQLite off its index."""
    row = CauseCountRow
    key: list[Any] = [row.tool, row.rule, row.cause]
    query = select(*sums(row)).select_from(row).where(reader.sees(row.audience))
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


def _through_facets(query: Select[Any], reader: FindingReader, selection: FindingFilter) -> Select[Any]:
    row, facet = CauseCountRow, FacetCountRow
    same = [getattr(row, name) == getattr(facet, name) + "" for name in ("tool", "release", "kind", "grade")]
    if reader.repositories is not None:
        same.append(row.audience == facet.audience + 0)
    wanted = [getattr(facet, name) + "" == value for name, value in selection.given.items()]
    return query.join(facet, and_(*same)).where(reader.sums(facet.audience), *wanted)


_WORDS = table("finding_words", column("rowid"), column("finding_words"))


def searched(
    query: Select[Any], text: str, selection: FindingFilter, reader: FindingReader, dialect: str
) -> tuple[Select[Any], Any]:
    """Narrow a query to findings with every term, from a word's start. Also gives ids quick to order by."""
    phrases = [words(term) for term in text.split()]
    if dialect == "sqlite":
        return _matching_in_sqlite(query, phrases, selection, reader), _WORDS.c.rowid
    return _matching_in_postgresql(query, phrases), FindingRow.id


def _matching_in_sqlite(
    query: Select[Any], phrases: list[list[str]], selection: FindingFilter, reader: FindingReader
) -> Select[Any]:
    """The index is told the filters and the reader too, so that it skips what the query would refuse."""
    terms = [f'"{" ".join(phrase)}"*' for phrase in phrases]
    terms += [f'"{facet_word(name, value)}"' for name, value in selection.given.items() if name in FACETS]
    wanted = f"words : ({' '.join(terms)})"
    if reader.repositories is not None and len(reader.repositories) <= MANY_REPOSITORIES:
        wanted += f" AND audience : ({' OR '.join(map(str, reader.audiences))})"
    # The sum makes the index of words the outer loop.
    joined = query.join_from(_WORDS, FindingRow, FindingRow.id == _WORDS.c.rowid + 0)
    return joined.where(_WORDS.c.finding_words.match(wanted))


def _matching_in_postgresql(query: Select[Any], phrases: list[list[str]]) -> Select[Any]:
    """Its index knows which words a finding has, and LIKE checks their order."""
    indexed = func.array_to_tsvector(func.string_to_array(FindingRow.words, literal_column("' '")))
    terms = " & ".join(" & ".join(phrase) + ":*" for phrase in phrases)
    in_order = (FindingRow.words.contains(" " + " ".join(phrase)) for phrase in phrases)
    return query.where(indexed.op("@@")(cast(terms, TSQUERY)), *in_order)
