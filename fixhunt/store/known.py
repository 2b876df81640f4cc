"""Reading the bank: what ships with fixhunt, and what was found here."""

from fixhunt.domain.finding import Finding
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store import FILE_NAME
from fixhunt.store.shipped import shipped_sweep


def known_findings(settings: Settings, tool: str) -> dict[str, list[Finding]]:
    """By release. A program that is in both counts once."""
    sweep = shipped_sweep(tool)
    entries = [(sweep.release, finding) for finding in sweep.findings] if sweep else []
    if settings.database_url or (settings.home / FILE_NAME).exists():
        from fixhunt.store.bank import banked  # SQLAlchemy is slow to import
        from fixhunt.store.database import open_database

        engine = open_database(settings)
        try:
            entries += banked(engine, tool)
        finally:
            engine.dispose()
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
        known = known_findings(settings, tool)
    except FixhuntError:
        return set()
    return {finding.rule for findings in known.values() for finding in findings}
