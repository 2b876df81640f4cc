"""What hunts and sweeps tried, by rule."""

from collections.abc import Iterable

from sqlalchemy import Connection, Text, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from fixhunt.domain.result import Tool
from fixhunt.store.database import Base
from fixhunt.store.findings import label
from fixhunt.store.shipped import SweptRule


class HuntedRuleRow(Base):
    __tablename__ = "hunted_rules"

    tool: Mapped[str] = mapped_column(Text, primary_key=True)
    rule: Mapped[str] = mapped_column(Text, primary_key=True)
    release: Mapped[str] = mapped_column(Text, primary_key=True)
    shipped: Mapped[bool] = mapped_column(primary_key=True)
    programs: Mapped[int]
    fixed: Mapped[int]
    remark: Mapped[str] = mapped_column(Text)
    name: Mapped[str] = mapped_column(Text, server_default="")  # where the rule's id is only a code


def keep_counts(session: Session, tool: Tool, rules: Iterable[SweptRule], *, shipped: bool) -> None:
    """Store the counts of the hunt that got furthest with each rule. A sum would count programs again."""
    place = {"tool": tool.id, "release": tool.version, "shipped": shipped}
    rows = {row.rule: row for row in session.scalars(select(HuntedRuleRow).filter_by(**place))}
    for swept in rules:
        row = rows.setdefault(swept.rule, HuntedRuleRow(rule=swept.rule, programs=0, fixed=0, **place))
        row.name = label(swept.name)
        if (swept.fixed, swept.programs) >= (row.fixed, row.programs):
            row.programs, row.fixed, row.remark = swept.programs, swept.fixed, label(swept.remark)
            session.add(row)


def rule_names(connection: Connection) -> dict[tuple[str, str], str]:
    """The names of the rules whose id is only a code, by linter and id."""
    row = HuntedRuleRow
    named = connection.execute(select(row.tool, row.rule, row.name).where(row.name != "").distinct())
    return {(tool, rule): name for tool, rule, name in named}
