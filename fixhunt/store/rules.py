"""Each linter's rules: how far hunts got with them, and what was found."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import aliased

from fixhunt.store.findings import Audience
from fixhunt.store.hunted import HuntedRuleRow
from fixhunt.store.selection import FindingReader
from fixhunt.store.shipped_rows import SweepRow
from fixhunt.store.summaries import RuleCountRow
from fixhunt.store.totals import Count, sums

RuleKey = tuple[str, str]  # the linter and the rule


class RuleState(StrEnum):
    WITH_FINDINGS = "with-findings"
    SWEPT = "swept"  # its fix applied, and nothing was found
    NEVER_TRIGGERED = "never-triggered"


@dataclass(frozen=True, slots=True)
class RuleSummary:
    name: str
    has_findings: bool
    # Of the hunt that got furthest. No release if none is known.
    release: str = ""
    programs: int = 0
    fixed: int = 0
    remark: str = ""

    @property
    def state(self) -> RuleState:
        if self.has_findings:
            return RuleState.WITH_FINDINGS
        return RuleState.SWEPT if self.fixed else RuleState.NEVER_TRIGGERED


@dataclass(frozen=True, slots=True)
class LinterSummary:
    id: str
    by_state: dict[RuleState, list[RuleSummary]]
    shipped_release: str = ""
    lacks_counts: bool = False  # its shipped sweep does

    def having(self, *states: RuleState) -> list[RuleSummary]:
        return [rule for state in states for rule in self.by_state.get(state, ())]


def counts_by_rule(connection: Connection, reader: FindingReader, tool: str) -> dict[RuleKey, Count]:
    row = RuleCountRow
    query = select(row.tool, row.rule, *sums(row)).group_by(row.tool, row.rule)
    query = query.where(reader.sums(row.audience), row.tool == tool)
    return {(found[0], found[1]): Count(*found[2:]) for found in connection.execute(query).all()}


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
    tried = select(row.tool, row.rule, row.release, row.programs, row.fixed, row.remark).filter_by(**chosen)
    furthest_last = tried.order_by(row.fixed, row.programs, row.shipped, row.release)
    hunts = {(found[0], found[1]): found[2:] for found in connection.execute(furthest_last).all()}
    swept = select(SweepRow.tool, SweepRow.release, ~SweepRow.counted).filter_by(**chosen)
    sweeps = {found[0]: found[1:] for found in connection.execute(swept)}
    rules: dict[str, dict[RuleState, list[RuleSummary]]] = {name: {} for name in sweeps}
    for key in sorted({*hunts, *faulty}):
        rule = RuleSummary(key[1], key in faulty, *hunts.get(key, ()))
        rules.setdefault(key[0], {}).setdefault(rule.state, []).append(rule)
    return [LinterSummary(name, rules[name], *sweeps.get(name, ())) for name in sorted(rules)]
