"""What a finding's page shows beside the finding itself."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from fixhunt.report import phrases
from fixhunt.report.markdown.sheet import evidence_sheet, patch_name, sheet_commands
from fixhunt.store.scans import ScanRow
from fixhunt.store.sheets import FindingSheet
from jobs.repositories import RepositoryRow
from jobs.scans.table import RepositoryScanRow


@dataclass(frozen=True, slots=True)
class ScannedProject:
    name: str  # a repository's, or a folder
    commit: str


def sheet_context(connection: Connection, sheet: FindingSheet) -> dict[str, object]:
    return {
        "sheet": sheet,
        "project": _project(connection, sheet.entry.scan_id) if sheet.entry.scan_id else None,
        "report": evidence_sheet(sheet.tool, sheet.finding, sheet.scan),
        "commands": sheet_commands(sheet.finding, sheet.scan),
        "patch_file": patch_name(sheet.finding),
        "match_state": phrases.match_state,
    }


def _project(connection: Connection, scan_id: int) -> ScannedProject | None:
    tie = RepositoryScanRow
    name = func.coalesce(RepositoryRow.full_name, tie.full_name, ScanRow.source)
    query = (
        select(name, func.coalesce(tie.head_sha, ""))
        .outerjoin_from(ScanRow, tie, tie.scan_id == ScanRow.id)
        .outerjoin(RepositoryRow, RepositoryRow.id == tie.repository_id)
        .where(ScanRow.id == scan_id)
    )
    found = connection.execute(query).first()
    return ScannedProject(*found) if found else None
