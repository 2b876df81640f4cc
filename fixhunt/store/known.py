"""Reading the bank: what ships with fixhunt, and what was found here."""

import json
import sqlite3
from contextlib import closing

from pydantic import TypeAdapter

from fixhunt.domain.finding import Finding
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store import FILE_NAME
from fixhunt.store.shipped import shipped_sweep


def bank_findings(settings: Settings, tool: str) -> dict[str, list[Finding]]:
    """By release. A program that is in both counts once."""
    sweep = shipped_sweep(tool)
    entries = [(sweep.release, finding) for finding in sweep.findings] if sweep else []
    entries += _found_here(settings, tool)
    distinct = {
        (release, f.rule, f.reproducer and f.reproducer.program): (release, f) for release, f in entries
    }
    by_release: dict[str, list[Finding]] = {}
    for release, finding in distinct.values():
        by_release.setdefault(release, []).append(finding)
    return by_release


def faulty_rules(settings: Settings, tool: str) -> set[str]:
    """Those with a finding in any release. A database that can't be read counts as empty."""
    try:
        known = bank_findings(settings, tool)
    except FixhuntError:
        return set()
    return {finding.rule for findings in known.values() for finding in findings}


def _found_here(settings: Settings, tool: str) -> list[tuple[str, Finding]]:
    if settings.database_url:
        return _through_sqlalchemy(settings, tool)
    if not (file := settings.home / FILE_NAME).exists():
        return []
    # Importing SQLAlchemy would take half of the second that `risk` has.
    # The plus keeps it to the index of scan_id, in the order of ids, and away from the scans' findings.
    query = (
        "SELECT release, evidence FROM findings"
        " WHERE scan_id IS NULL AND found_here AND +tool = ? ORDER BY id"
    )
    try:
        with closing(sqlite3.connect(file)) as connection:
            rows = connection.execute(query, [tool]).fetchall()
    except sqlite3.Error:
        return _through_sqlalchemy(settings, tool)  # which migrates the file, or says what is wrong with it
    adapter = TypeAdapter(Finding)
    return [(release, adapter.validate_python(json.loads(evidence))) for release, evidence in rows]


def _through_sqlalchemy(settings: Settings, tool: str) -> list[tuple[str, Finding]]:
    from fixhunt.store.bank import banked
    from fixhunt.store.database import open_database

    engine = open_database(settings)
    try:
        return banked(engine, tool)
    finally:
        engine.dispose()
