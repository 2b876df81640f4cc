"""One finding with all of its evidence."""

import re
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, false, select

from fixhunt.domain.finding import Finding
from fixhunt.domain.result import ScanResult, Tool
from fixhunt.store.findings import FINDING, Audience, FindingRow
from fixhunt.store.listing import ENTRY, ListedFinding
from fixhunt.store.scans import ScanRow
from fixhunt.store.selection import FindingReader

LAST_ID = 2**31 - 1


@dataclass(frozen=True, slots=True)
class FindingSheet:
    entry: ListedFinding
    finding: Finding
    retired: bool
    found_here: bool
    scan: ScanResult | None  # only how it was run
    scanned_at: datetime | None

    @property
    def tool(self) -> Tool | None:
        return Tool(self.entry.tool, self.entry.release) if self.entry.tool else None


def load_sheet(connection: Connection, reader: FindingReader, name: str) -> FindingSheet | None:
    """The finding with this name or id, if the reader may see it."""
    is_retired = FindingRow.audience == Audience.RETIRED.value
    query = (
        select(*ENTRY, FindingRow.evidence, is_retired, FindingRow.found_here)
        .where(_named(name), reader.sees(FindingRow.audience) | is_retired)
        .order_by(FindingRow.shipped.desc(), FindingRow.id.desc())
    )
    if not (found := connection.execute(query.limit(1)).first()):
        return None
    *columns, evidence, retired, found_here = found
    entry = ListedFinding(*columns)
    scan = _scan(connection, entry.scan_id) if entry.scan_id else (None, None)
    return FindingSheet(entry, FINDING.validate_python(evidence), retired, found_here, *scan)


def _named(name: str) -> ColumnElement[bool]:
    if re.fullmatch("bank-[0-9a-f]{16}", name):
        return FindingRow.digest == name.removeprefix("bank-")
    if re.fullmatch("[0-9]{1,10}", name) and int(name) <= LAST_ID:
        return FindingRow.id == int(name)
    return false()


def _scan(connection: Connection, scan_id: int) -> tuple[ScanResult | None, datetime | None]:
    # Not picked out in SQL: PostgreSQL refuses to look into JSON that has a NUL anywhere.
    row = connection.execute(select(ScanRow.result, ScanRow.created_at).filter_by(id=scan_id)).first()
    if not row:
        return None, None
    kept = {name: row.result[name] for name in ("command", "setup", "base", "runtime") if name in row.result}
    return ScanResult(**kept), row.created_at
