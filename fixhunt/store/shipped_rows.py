"""Copies the shipped sweeps into the database, so that one query lists them with what was found here."""

import hashlib
from functools import cache
from pathlib import Path

from sqlalchemy import Engine, Text, delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from fixhunt.domain.result import Tool
from fixhunt.store import shipped
from fixhunt.store.bank_rows import digest, fill
from fixhunt.store.database import Base, sole_writer
from fixhunt.store.findings import Audience, FindingRow
from fixhunt.store.hunted import HuntedRuleRow, keep_counts


class SweepRow(Base):
    __tablename__ = "shipped_sweeps"

    tool: Mapped[str] = mapped_column(Text, primary_key=True)
    release: Mapped[str] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(Text)  # of its file
    counted: Mapped[bool]  # it has its rules' counts


def copy_shipped_sweeps(engine: Engine) -> None:
    """Bring the database's copy up to date: one small query, unless it is new or fixhunt was upgraded."""
    wanted = _digests(shipped.FOLDER)
    with Session(engine) as session:
        if _copied(session) == wanted:
            return
    with sole_writer(engine) as session:
        copied = _copied(session)
        for tool in sorted({*copied, *wanted}, reverse=True):
            if copied.get(tool) != wanted.get(tool):
                _withdraw(session, tool)
                if sweep := shipped.shipped_sweep(tool):
                    _add(session, sweep, wanted[tool])


@cache
def _digests(folder: Path) -> dict[str, str]:
    return {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.glob("*.json")}


def _copied(session: Session) -> dict[str, str]:
    return {row.tool: row.digest for row in session.execute(select(SweepRow.tool, SweepRow.digest))}


def _withdraw(session: Session, tool: str) -> None:
    session.execute(delete(SweepRow).filter_by(tool=tool))
    session.execute(delete(HuntedRuleRow).filter_by(tool=tool, shipped=True))
    for row in session.scalars(select(FindingRow).filter_by(scan_id=None, tool=tool, shipped=True)):
        row.shipped, row.audience = False, Audience.BANK if row.found_here else Audience.RETIRED


def _add(session: Session, sweep: shipped.Sweep, file_digest: str) -> None:
    tool = Tool(sweep.tool, sweep.release)
    session.add(SweepRow(tool=tool.id, release=tool.version, digest=file_digest, counted=bool(sweep.rules)))
    keep_counts(session, tool, sweep.rules, shipped=True)
    earlier = select(FindingRow).filter_by(scan_id=None, tool=tool.id, release=tool.version)
    rows = {row.digest: row for row in session.scalars(earlier)}
    for finding in reversed(sweep.findings):  # lists put the newest first
        row = rows.setdefault(digest(tool.id, finding), FindingRow())
        if not row.found_here:  # what was found here may have a grade
            fill(row, tool, finding)
        row.shipped, row.audience = True, Audience.BANK
        session.add(row)
