"""The part of the bank that is in the database: what hunts and checks on this machine found."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import Engine, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from fixhunt.domain.finding import Finding
from fixhunt.domain.hunt import HuntResult
from fixhunt.domain.result import OWN_BUILD, Tool
from fixhunt.store.database import database_error, sole_writer
from fixhunt.store.findings import FINDING, Audience, FindingRow, columns
from fixhunt.store.hunted import keep_counts
from fixhunt.store.shipped import swept_rules


def keep_hunt(engine: Engine, result: HuntResult, *, private: bool = False) -> list[int]:
    """Store its findings and its rules' counts. Returns an id for each of `result.findings`."""
    # A build bears the number of a release that need not share its faults.
    if not result.tool or result.tool.origin == OWN_BUILD:
        return []
    with sole_writer(engine) as session:
        keep_counts(session, result.tool, swept_rules(result), shipped=False)
        return [_deposit(session, result.tool, finding, private) for finding in result.findings]


def deposit(engine: Engine, tool: Tool, findings: Iterable[Finding], *, private: bool = False) -> list[int]:
    """A program that is in the bank already renews its earlier entry, and keeps that id.

    Only the operator sees a `private` one, unless that same program is public already.
    """
    with sole_writer(engine) as session:
        return [_deposit(session, tool, finding, private) for finding in findings]


def digest(tool: str, finding: Finding) -> str:
    """The same in every database and every release."""
    program = finding.reproducer.identity if finding.reproducer else finding.patch
    return hashlib.sha256(ascii((tool, finding.rule, program)).encode()).hexdigest()[:16]


def fill(row: FindingRow, tool: Tool, finding: Finding) -> None:
    row.audience, row.digest = Audience.BANK, digest(tool.id, finding)
    for name, value in columns(tool, finding).items():
        setattr(row, name, value)


def _deposit(session: Session, tool: Tool, finding: Finding, private: bool) -> int:
    same = select(FindingRow).filter_by(digest=digest(tool.id, finding), release=tool.version)
    if row := session.scalar(same):
        finding = _renewed(FINDING.validate_python(row.evidence), finding)
    else:
        row = FindingRow()
    is_public = row.audience == Audience.BANK or not private
    fill(row, tool, finding)
    row.audience = Audience.BANK if is_public else Audience.OPERATOR
    row.found_here = True
    session.add(row)
    session.flush()
    return row.id


def _renewed(earlier: Finding, later: Finding) -> Finding:
    """A run that asked no judge or tracker, or knows no cause, takes nothing away from the same evidence."""
    if (earlier.kind, earlier.patch) != (later.kind, later.patch):
        return later
    return replace(
        later,
        grade=later.grade or earlier.grade,
        upstream=earlier.upstream if later.upstream is None else later.upstream,
        reproducer=later.reproducer if later.reproducer and later.reproducer.cause else earlier.reproducer,
    )


def found_here(engine: Engine, tool: str, *, with_private: bool = True) -> list[tuple[str, Finding]]:
    """What hunts and checks on this machine found, each with its release."""
    query = select(FindingRow.release, FindingRow.evidence).filter_by(
        scan_id=None, found_here=True, tool=tool
    )
    if not with_private:
        query = query.filter_by(audience=Audience.BANK.value)
    try:
        with engine.connect() as connection:
            rows = connection.execute(query.order_by(FindingRow.id))
            return [(release, FINDING.validate_python(evidence)) for release, evidence in rows]
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error
