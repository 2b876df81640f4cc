"""One page of the list of findings, and the rows of the list of rules."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TypeVar

from sqlalchemy import Connection
from werkzeug.exceptions import BadRequest

from fixhunt.store.findings import by_numbers, label
from fixhunt.store.listing import (
    MOST_COUNTED,
    FindingGroup,
    GroupKey,
    ListedFinding,
    count_of,
    entries,
    groups,
)
from fixhunt.store.rules import LinterSummary, RuleKey, RuleSummary, SweepState, spellings
from fixhunt.store.search import Term, terms_of
from fixhunt.store.selection import FindingFilter, FindingReader
from fixhunt.store.sheets import LAST_ID
from fixhunt.store.totals import Count, Facet, facets, selected, total
from ghapp.dashboard.findings.wording import GRADES, KINDS

LONGEST = 200


@dataclass(frozen=True, slots=True)
class Asked:
    selection: FindingFilter
    search: str = ""
    edge: str = ""  # where the neighbouring page ended
    backwards: bool = False

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Asked":
        given = {field.name: text_of(query, field.name) for field in fields(FindingFilter)}
        for name in ("tool", "kind", "grade"):
            given[name] = given[name].lower()
        for name, known in (("kind", KINDS), ("grade", GRADES)):
            if given[name] and given[name] not in known:
                raise BadRequest(f"`{name}` must be one of: {', '.join(known)}.")
        if given["cause"] and not given["rule"]:
            raise BadRequest("`cause` needs a `rule` beside it.")
        edge = query.get("before") or query.get("after", "")
        return cls(FindingFilter(**given), text_of(query, "q"), edge, bool(query.get("before")))

    @property
    def query(self) -> dict[str, str]:
        """Without the place in the list."""
        return self.selection.given | ({"q": self.search} if self.search else {})

    @property
    def edge_id(self) -> int | None:
        if not self.edge:
            return None
        if self.edge.isascii() and self.edge.isdigit() and len(self.edge) <= 10 and int(self.edge) <= LAST_ID:
            return int(self.edge)
        raise _no_place()

    @property
    def edge_key(self) -> GroupKey | None:
        if not self.edge:
            return None
        try:
            key = json.loads(self.edge)
        except (ValueError, RecursionError):
            raise _no_place() from None
        match key:
            case [str(tool), str(rule), str(cause)]:
                return label(tool), label(rule), label(cause)
        raise _no_place()


def text_of(query: Mapping[str, str], name: str) -> str:
    text = query.get(name, "").strip()
    if len(text) > LONGEST or "\0" in text:
        raise BadRequest(f"`{name}` must be text of at most {LONGEST} characters.")
    return text


def _no_place() -> BadRequest:
    return BadRequest("That is no place in this list. Start again from its first page.")


PAGE = 50

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class FindingListing:
    asked: Asked
    rows: list[FindingGroup]  # each a whole group, or one finding of it
    count: Count
    tools: list[str]
    releases: list[str]
    # The queries that lead to the neighbouring pages.
    previous: dict[str, str] = field(default_factory=dict)
    next: dict[str, str] = field(default_factory=dict)
    is_capped: bool = False  # there are more than `count`
    unfiltered: int = 0  # what a search that finds nothing would find without the filters


def listing(connection: Connection, reader: FindingReader, asked: Asked) -> FindingListing:
    """A rule's letter case must not make it look free of findings."""
    found, typed = _listing(connection, reader, asked), asked.selection.rule
    if found.rows or not typed:
        return found
    names = spellings(connection, reader, typed)
    if not names or typed in names:
        return found
    return _listing(connection, reader, replace(asked, selection=replace(asked.selection, rule=min(names))))


def _listing(connection: Connection, reader: FindingReader, asked: Asked) -> FindingListing:
    known, selection, back = facets(connection, reader), asked.selection, asked.backwards
    terms = terms_of(connection, asked.search)
    if asked.search or selection.cause:
        found = entries(connection, reader, selection, terms, asked.edge_id, backwards=back, limit=PAGE + 1)
        shown, previous, following = _paged(found, asked, lambda entry: str(entry.id))
        rows = [alone(entry) for entry in sorted(shown, key=list_order)]
    else:
        some = groups(connection, reader, selection, known, asked.edge_key, backwards=back, limit=PAGE + 1)
        rows, previous, following = _paged(some, asked, lambda group: json.dumps(group.newest.key))
    tools = choices(known, "tool", selection.tool)
    releases = choices(selected(known, FindingFilter(tool=selection.tool)), "release", selection.release)
    page = FindingListing(
        asked, rows, total(selected(known, selection)), tools, releases, previous, following
    )
    return _counted(connection, reader, page, terms) if asked.search or selection.rule else page


def _counted(
    connection: Connection, reader: FindingReader, page: FindingListing, search: list[Term]
) -> FindingListing:
    """Count what no summary has: the matches of a search or of a rule."""
    selection = page.asked.selection
    count = count_of(connection, reader, selection, search)
    if count.findings > MOST_COUNTED:
        return replace(page, count=Count(MOST_COUNTED), is_capped=True)
    if search and selection.given and not count.findings:
        page = replace(page, unfiltered=count_of(connection, reader, FindingFilter(), search).findings)
    return replace(page, count=count)


def list_order(entry: ListedFinding) -> tuple[int, GroupKey]:
    return entry.likelihood, entry.key


def alone(entry: ListedFinding) -> FindingGroup:
    return FindingGroup(entry, Count(1, int(entry.scan_id is not None)))


def choices(known: Iterable[Facet | ListedFinding], name: str, chosen: str = "") -> list[str]:
    """Linters by name, and releases with the latest first."""
    values = {getattr(each, name) for each in known} | {chosen}
    return sorted(values - {""}, key=by_numbers, reverse=name == "release")


def _paged(
    nearest_first: Sequence[Item], asked: Asked, place: Callable[[Item], str]
) -> tuple[list[Item], dict[str, str], dict[str, str]]:
    shown, has_more = list(nearest_first[:PAGE]), len(nearest_first) > PAGE
    if not shown:
        return [], {}, {}
    has_previous, has_next = bool(asked.edge), has_more
    if asked.backwards:
        shown.reverse()
        has_previous, has_next = has_more, True
    previous = asked.query | {"before": place(shown[0])} if has_previous else {}
    return shown, previous, asked.query | {"after": place(shown[-1])} if has_next else {}


@dataclass(frozen=True, slots=True)
class RuleRow:
    tool: str
    rule: RuleSummary
    count: Count

    @property
    def key(self) -> RuleKey:
        return self.tool, self.rule.name


def rule_rows(
    linters: Iterable[LinterSummary], counts: Mapping[RuleKey, Count], state: str, search: str = ""
) -> list[RuleRow]:
    states = [SweepState(state)] if state else list(SweepState)
    return [
        RuleRow(linter.id, rule, counts.get((linter.id, rule.name), Count()))
        for linter in linters
        for rule in linter.having(*states)
        if rule.matches(search)
    ]
