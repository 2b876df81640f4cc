"""Narrows a query to the findings that have every term of a search, from a word's start."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, cast, column, func, literal_column, table
from sqlalchemy.dialects.postgresql import TSQUERY

from fixhunt.store.findings import FindingRow
from fixhunt.store.hunted import rule_names
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.totals import MANY_REPOSITORIES
from fixhunt.store.words import FACETS, facet_word, words

Query = Select[*tuple[Any, ...]]

_SHORTEST_IN_A_NAME = 3  # a shorter term is in the names of hundreds of rules
_WORDS = table("finding_words", column("rowid"), column("finding_words"))


class Term(NamedTuple):
    """One word of a search."""

    phrase: list[str]
    rules: list[str]  # the ids of those with the term in their name, which findings don't hold

    @property
    def rule_words(self) -> list[str]:
        return [facet_word("rule", rule) for rule in self.rules]


def terms_of(connection: Connection, text: str) -> list[Term]:
    names = rule_names(connection) if text.strip() else {}
    return [Term(words(term), _rules_named(names, term)) for term in text.split()]


def searched(
    connection: Connection, query: Query, terms: list[Term], selection: FindingFilter, reader: FindingReader
) -> tuple[Query, Any]:
    """Also gives ids that are quick to order by."""
    if connection.dialect.name == "sqlite":
        return _matching_in_sqlite(query, terms, selection, reader), _WORDS.c.rowid
    return _matching_in_postgresql(query, terms), FindingRow.id


def _rules_named(names: dict[tuple[str, str], str], term: str) -> list[str]:
    if len(term) < _SHORTEST_IN_A_NAME:
        return []
    return [rule for (_, rule), name in names.items() if f"-{term.casefold()}" in f"-{name.casefold()}"]


def _matching_in_sqlite(
    query: Query, terms: list[Term], selection: FindingFilter, reader: FindingReader
) -> Query:
    """The index is told the filters and the reader too, so that it skips what the query would refuse."""
    choices = [[f'"{" ".join(term.phrase)}"*', *term.rule_words] for term in terms]
    choices += [[facet_word(name, value)] for name, value in selection.given.items() if name in FACETS]
    each_of = " AND ".join(f"({' OR '.join(choice)})" for choice in choices)
    wanted = f"words : ({each_of})"
    if reader.repositories is not None and len(reader.repositories) <= MANY_REPOSITORIES:
        wanted += f" AND audience : ({' OR '.join(map(str, reader.audiences))})"
    # The sum makes the index of words the outer loop.
    joined = query.join_from(_WORDS, FindingRow, FindingRow.id == _WORDS.c.rowid + 0)
    return joined.where(_WORDS.c.finding_words.match(wanted))


def _matching_in_postgresql(query: Query, terms: list[Term]) -> Query:
    """Its index knows which words a finding has, and LIKE checks their order."""
    indexed = func.array_to_tsvector(func.string_to_array(FindingRow.words, literal_column("' '")))
    choices = [[" & ".join(term.phrase) + ":*", *term.rule_words] for term in terms]
    wanted = " & ".join(f"({' | '.join(choice)})" for choice in choices)
    in_order = (
        FindingRow.words.contains(" " + " ".join(term.phrase)) | FindingRow.rule.in_(term.rules)
        for term in terms
    )
    return query.where(indexed.op("@@")(cast(wanted, TSQUERY)), *in_order)
