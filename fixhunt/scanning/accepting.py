"""Findings that the repository already knows of."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from fixhunt.checkout.config import Accepted
from fixhunt.domain.finding import Finding
from fixhunt.domain.fix import Fix
from fixhunt.domain.result import ScanResult
from fixhunt.domain.site import Site


def with_accepted(result: ScanResult, accept: Sequence[Accepted]) -> ScanResult:
    def is_known(finding: Finding) -> bool:
        # An unfinished search may hold other harm too.
        return finding.confirmed and all(
            any(_covers(entry, site) for entry in accept) for site in finding.sites
        )

    return replace(
        result,
        findings=tuple(finding for finding in result.findings if not is_known(finding)),
        accepted=tuple(filter(is_known, result.findings)),
    )


def is_accepted(accept: Sequence[Accepted], fix: Fix) -> bool:
    return all(any(_covers(entry, site) for entry in accept) for site in fix.sites)


def _covers(entry: Accepted, site: Site) -> bool:
    if entry.rule.casefold() not in (site.rule.casefold(), site.rule.rpartition("/")[2].casefold()):
        return False
    pattern = entry.file.replace("\\", "/").removeprefix("./").rstrip("/")
    return site.file == pattern or fnmatchcase(site.file, pattern) or site.file.startswith(f"{pattern}/")
