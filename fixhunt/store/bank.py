"""The bank: findings that a small program shows, by linter, release and rule."""

from collections.abc import Iterable

from sqlalchemy import Engine, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from fixhunt.domain.finding import Finding
from fixhunt.domain.result import Tool
from fixhunt.store.database import database_error
from fixhunt.store.scans import FINDING, FindingRow


def deposit(engine: Engine, tool: Tool, findings: Iterable[Finding]) -> None:
    """A program that is in the bank already replaces its earlier entry."""
    try:
        with Session(engine) as session, session.begin():
            for finding in findings:
                place = {"scan_id": None, "tool": tool.id, "release": tool.version, "rule": finding.rule}
                for row in session.scalars(select(FindingRow).filter_by(**place)):
                    if _program(FINDING.validate_python(row.evidence)) == _program(finding):
                        session.delete(row)
                session.add(
                    FindingRow(kind=finding.kind.value, evidence=FINDING.dump_python(finding), **place)
                )
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error


def banked(engine: Engine, tool: str) -> list[tuple[str, Finding]]:
    """Each with its release."""
    try:
        with Session(engine) as session:
            rows = session.scalars(
                select(FindingRow).filter_by(scan_id=None, tool=tool).order_by(FindingRow.id)
            )
            return [(row.release or "", FINDING.validate_python(row.evidence)) for row in rows]
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error


def _program(finding: Finding) -> str | None:
    return finding.reproducer.program if finding.reproducer else None
