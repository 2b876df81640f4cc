"""The bank: the findings that a small program shows, both those that ship and those found here."""

from fixhunt.domain.finding import Finding
from fixhunt.errors import FixhuntError
from fixhunt.settings import Settings
from fixhunt.store import has_database
from fixhunt.store.shipped import shipped_sweep


def bank_findings(settings: Settings, tool: str, *, with_private: bool = False) -> dict[str, list[Finding]]:
    """By release. A program that is in both counts once."""
    sweep = shipped_sweep(tool)
    entries = [(sweep.release, finding) for finding in sweep.findings] if sweep else []
    if has_database(settings):  # asking must not create one
        from fixhunt.store.bank_rows import found_here  # SQLAlchemy is slow to import
        from fixhunt.store.database import open_database

        engine = open_database(settings)
        try:
            entries += found_here(engine, tool, with_private=with_private)
        finally:
            engine.dispose()
    distinct = {
        (release, f.rule, f.reproducer and f.reproducer.identity): (release, f) for release, f in entries
    }
    by_release: dict[str, list[Finding]] = {}
    for release, finding in distinct.values():
        by_release.setdefault(release, []).append(finding)
    return by_release


def faulty_rules(settings: Settings, tool: str) -> set[str]:
    """Those with a finding in any release. A database that can't be read counts as empty."""
    try:
        known = bank_findings(settings, tool, with_private=True)
    except FixhuntError:
        return set()
    return {finding.rule for findings in known.values() for finding in findings}
