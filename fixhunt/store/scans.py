"""Stores scans and their findings."""

import json
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Engine, Text, cast, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from fixhunt.domain.result import ScanResult
from fixhunt.store.database import database_error
from fixhunt.store.findings import FINDING, columns
from fixhunt.store.findings import FindingRow as FindingRow
from fixhunt.store.findings import ScanRow as ScanRow

_RESULT = TypeAdapter(ScanResult)


def save_scan(engine: Engine, result: ScanResult, *, source: str) -> int:
    """Store a scan and return its id, or raise FixhuntError. `source` says what was scanned, as a folder."""
    linter = {"tool": result.tool.id, "release": result.tool.version} if result.tool else {}
    row = ScanRow(
        source=source.encode(errors="backslashreplace").decode(),  # a folder's name need not be UTF-8
        conclusion=result.conclusion.value,
        result=_RESULT.dump_python(result, exclude={"findings"}),
        findings=[FindingRow(**columns(result.tool, found)) for found in result.findings],
        **linter,
    )
    try:
        with Session(engine) as session, session.begin():
            session.add(row)
            session.flush()
            return row.id
    except SQLAlchemyError as error:
        raise database_error(engine, error) from error


def load_scan(engine: Engine, scan_id: int) -> ScanResult | None:
    evidence = select(FindingRow.evidence).filter_by(scan_id=scan_id).order_by(FindingRow.id)
    with engine.connect() as connection:
        # In this order, a scan that is deleted meanwhile is gone, and never seems to have no findings.
        findings = tuple(map(FINDING.validate_python, connection.scalars(evidence)))
        stored = connection.scalar(select(cast(ScanRow.result, Text)).where(ScanRow.id == scan_id))
    return None if stored is None else replace(_parsed(stored), findings=findings)


def _parsed(stored: str) -> ScanResult:
    """pydantic's parser takes half the time, but refuses the surrogates of bytes that are not UTF-8."""
    try:
        return _RESULT.validate_json(stored)
    except ValidationError:
        return _RESULT.validate_python(json.loads(stored))
