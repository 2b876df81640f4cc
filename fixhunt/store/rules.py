"""Each linter's rules: how far hunts got with them, and what was found."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, Row, func, select
from sqlalchemy.orm import aliased

from fixhunt.store.findings import Audience, by_numbers
from fixhunt.store.hunted import HuntedRuleRow, rule_names
from fixhunt.store.selection import FindingReader
from fixhunt.store.shipped_rows import SweepRow
from fixhunt.store.summaries import CauseCountRow, RuleCountRow
from fixhunt.store.totals import Count, sums

RuleKey = tuple[str, str]  # the linter and the rule


class SweepState(StrEnum):
    WITH_FINDINGS = "with-findings"
    SWEPT = "swept"  # its fix applied, and nothing was found
    NEVER_TRIGGERED = "never-triggered"


@dataclass(frozen=True, slots=True)
class RuleSummary:
    name: str
    title: str  # its name, where that is more than its id
    has_findings: bool
    # Of the latest release in which a hunt got a fix. No release if none is known.
    release: str = ""
    programs: int = 0
    fixed: int = 0
    remark: str = ""

    def matches(self, search: str) -> bool:
        names = f"{self.name} {self.title}".casefold()
        return all(term in names for term in search.casefold().split())

    @property
    def state(self) -> SweepState:
        if self.has_findings:
            return SweepState.WITH_FINDINGS
        return SweepState.SWEPT if self.fixed else SweepState.NEVER_TRIGGERED


@dataclass(frozen=True, slots=True)
class LinterSummary:
    id: str
    by_state: dict[SweepState, list[RuleSummary]]
    shipped_release: str = ""
    lacks_counts: bool = False  # its shipped sweep does

    def having(self, *states: SweepState) -> list[RuleSummary]:
        return [rule for state in states for rule in self.by_state.get(state, ())]


def counts_by_rule(connection: Connection, reader: FindingReader, tool: str = "") -> dict[RuleKey, Count]:
    """Of all linters, or of the one named."""
    row = RuleCountRow
    query = select(row.tool, row.rule, *sums(row)).group_by(row.tool, row.rule)
    query = query.where(reader.sums(row.audience), row.tool == tool if tool else row.tool != "")
    return {(found[0], found[1]): Count(*found[2:]) for found in connection.execute(query).all()}


def releases_by_rule(
    connection: Connection, reader: FindingReader, rules: Collection[RuleKey]
) -> dict[RuleKey, list[str]]:
    """The releases in which each of some rules has a finding, the latest first."""
    row = CauseCountRow
    query = select(row.tool, row.rule, row.release).distinct().where(reader.sees(row.audience))
    query = query.where(row.tool.in_({key[0] for key in rules}), row.rule.in_({key[1] for key in rules}))
    releases: dict[RuleKey, list[str]] = {}
    for tool, rule, release in sorted(connection.execute(query), key=lambda found: by_numbers(found.release)):
        releases.setdefault((tool, rule), []).insert(0, release)
    return releases


def spellings(connection: Connection, reader: FindingReader, rule: str) -> set[str]:
    """The rules with findings that have this name in any letter case."""
    row = RuleCountRow
    query = select(row.rule).where(reader.sums(row.audience), func.lower(row.rule) == func.lower(rule))
    return set(connection.scalars(query))


def rules_with_findings(connection: Connection, reader: FindingReader) -> set[RuleKey]:
    row, own = RuleCountRow, aliased(RuleCountRow)
    seen = select(own.audience).filter_by(tool=row.tool, rule=row.rule).where(reader.sees(own.audience))
    query = select(row.tool, row.rule).where(
        row.audience == Audience.ANY.value, row.tool != "", seen.exists()
    )
    return {(tool, rule) for tool, rule in connection.execute(query).all()}


def linters(connection: Connection, faulty: Collection[RuleKey], tool: str = "") -> list[LinterSummary]:
    """Those that were hunted or have a `faulty` rule: all, or the one named."""
    row, chosen = HuntedRuleRow, {"tool": tool} if tool else {}
    columns = row.tool, row.rule, row.release, row.programs, row.fixed, row.remark
    tried = connection.execute(select(*columns).filter_by(**chosen))
    hunts = {(found.tool, found.rule): found[2:] for found in sorted(tried, key=_worth)}
    titles = rule_names(connection)
    swept = select(SweepRow.tool, SweepRow.release, ~SweepRow.counted).filter_by(**chosen)
    sweeps = {found[0]: found[1:] for found in connection.execute(swept)}
    rules: dict[str, dict[SweepState, list[RuleSummary]]] = {name: {} for name in sweeps}
    for key in sorted({*hunts, *faulty}):
        rule = RuleSummary(key[1], titles.get(key, ""), key in faulty, *hunts.get(key, ()))
        rules.setdefault(key[0], {}).setdefault(rule.state, []).append(rule)
    return [LinterSummary(name, rules[name], *sweeps.get(name, ())) for name in sorted(rules)]


def _worth(hunt: Row[*tuple[Any, ...]]) -> tuple[bool, str, int, int]:
    """A hunt that got no fix says nothing. Of the others, that of the latest release says most."""
    return bool(hunt.fixed), by_numbers(hunt.release), hunt.fixed, hunt.programs
