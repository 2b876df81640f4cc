"""The tables of findings and scans: a column for what is listed and searched by, JSON for the rest."""

import re
from datetime import UTC, datetime
from enum import IntEnum
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, BigInteger, DateTime, ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from fixhunt.domain.finding import Finding
from fixhunt.domain.likelihood import IN_A_PROJECT, cause_of
from fixhunt.domain.result import Tool
from fixhunt.store.database import Base
from fixhunt.store.words import indexed_words

FINDING = TypeAdapter(Finding)
UNGRADED = "none"
_LABEL_LENGTH = 200  # PostgreSQL limits the size of an index's entry


class Audience(IntEnum):
    """Who sees a finding in lists. Any positive number is the id of the repository whose readers do."""

    BANK = 0  # everybody
    OPERATOR = -1
    RETIRED = -2  # nobody: an earlier fixhunt shipped it, and it stays for the links to it
    ANY = -3  # only in summaries, for the sum over all but the retired


class FindingRow(Base):
    __tablename__ = "findings"
    __table_args__ = (
        Index("ix_findings_by_cause", "tool", "rule", "cause", "id", "audience", "release", "kind", "grade"),
        UniqueConstraint("digest", "release"),
        {"sqlite_autoincrement": True},  # or the link to a deleted finding would lead to another
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    # None for a finding in the bank, which a program of its own shows.
    scan_id: Mapped[int | None] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), index=True)
    audience: Mapped[int] = mapped_column(BigInteger, default=Audience.OPERATOR)
    tool: Mapped[str] = mapped_column(Text, default="")  # empty, like the release, for a commit's hunk
    release: Mapped[str] = mapped_column(Text, default="")
    rule: Mapped[str] = mapped_column(Text)
    cause: Mapped[str] = mapped_column(Text, default=IN_A_PROJECT)
    kind: Mapped[str] = mapped_column(Text)
    grade: Mapped[str] = mapped_column(Text, default=UNGRADED)
    programs: Mapped[int] = mapped_column(default=0)  # none in a scan
    digest: Mapped[str | None] = mapped_column(Text)  # in the bank: of the linter, rule and program
    shipped: Mapped[bool] = mapped_column(default=False)
    found_here: Mapped[bool] = mapped_column(default=False)  # by a hunt or a check
    effect: Mapped[str] = mapped_column(Text, default="")
    excerpt: Mapped[str] = mapped_column(
        Text, default=""
    )  # the first line that the fix changes, or its place
    words: Mapped[str] = mapped_column(Text, default="")
    # Last, since SQLite reads through a long value to get at the next.
    # Not JSONB or text, which in PostgreSQL refuse the NUL bytes that program output may hold.
    evidence: Mapped[dict[str, Any]] = mapped_column(JSON)


class ScanRow(Base):
    __tablename__ = "scans"

    id: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(DateTime(timezone=True), default=lambda: datetime.now(UTC))
    source: Mapped[str] = mapped_column(Text, index=True)
    tool: Mapped[str | None] = mapped_column(Text)
    release: Mapped[str | None] = mapped_column(Text)
    conclusion: Mapped[str] = mapped_column(Text)
    result: Mapped[dict[str, Any]] = mapped_column(JSON)  # without the findings
    findings: Mapped[list[FindingRow]] = relationship(order_by=FindingRow.id, cascade="all, delete-orphan")


def columns(tool: Tool | None, finding: Finding) -> dict[str, Any]:
    """The columns of a finding's row that follow from the finding itself."""
    reproducer = finding.reproducer
    labels = {
        "tool": tool.id if tool else "",
        "release": tool.version if tool else "",
        "rule": label(finding.rule),
        "cause": label(cause_of(finding)),
        "kind": finding.kind.value,
        "grade": finding.grade.label.value if finding.grade else UNGRADED,
    }
    return labels | {
        "programs": reproducer.programs if reproducer else 0,
        "effect": label(finding.effect),
        "excerpt": label(_excerpt(finding)),
        "words": indexed_words(labels, finding),
        "evidence": FINDING.dump_python(finding),
    }


def label(text: str) -> str:
    """A short text, as a text column of any database takes it."""
    return text[:_LABEL_LENGTH].encode(errors="backslashreplace").decode().replace("\0", "\\x00")


@lru_cache  # lists ask about the same few releases for each row
def by_numbers(text: str) -> str:
    """A key that sorts release 0.9 before 0.10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), text)


def _excerpt(finding: Finding) -> str:
    if not finding.reproducer:
        return next((f"{site.file}:{site.line}" for site in finding.sites), "")
    removed = (line[1:] for line in finding.patch.splitlines()[2:] if line.startswith("-"))
    return next(filter(None, map(str.strip, (*removed, *finding.reproducer.program.splitlines()))), "")
