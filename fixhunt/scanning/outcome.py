"""From what a search learned to the rows of a result."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.fix import Fix, Fixed
from fixhunt.domain.observation import Outcome
from fixhunt.domain.result import (
    Coverage,
    RuleResult,
    SafeSite,
    ScanResult,
    SetAside,
    UndecidedSite,
    UnprovenSite,
    Verdict,
)
from fixhunt.errors import FixhuntError
from fixhunt.languages.test_files import is_test_file
from fixhunt.planning.config import Accepted
from fixhunt.proof.verdicts import Proof
from fixhunt.trial.patch import Patcher
from fixhunt.trial.reference import Reference

NOT_REACHED = "the scan stopped before it was cleared"


def rule_results(
    fixes: Sequence[Fix],
    findings: Sequence[Finding] = (),
    cleared: Collection[Fix] = (),
    published: Collection[Fix] = (),
    left_behind: Mapping[str, int] | None = None,
    unproven: Collection[Fix] = (),
) -> tuple[RuleResult, ...]:
    sites, clean, in_patch, lacking = (
        Counter(s.rule for fix in group for s in fix.sites) for group in (fixes, cleared, published, unproven)
    )
    # A search that was cut short names every suspect, most of whom did nothing.
    settled = [finding for finding in findings if finding.minimal or finding.confirmed]
    guilty = {rule for finding in findings for rule in finding.rules} | {
        site.rule for finding in settled for site in finding.sites
    }

    def verdict(rule: str) -> Verdict:
        if rule in guilty:
            return Verdict.FINDING
        if clean[rule] < sites[rule]:
            return Verdict.UNDECIDED
        return Verdict.UNPROVEN if lacking[rule] == sites[rule] else Verdict.NO_DIFFERENCE

    return tuple(
        RuleResult(r, sites[r], verdict(r), in_patch[r], (left_behind or {}).get(r, 0), lacking[r])
        for r in sorted(sites)
    )


def undecided_sites(fixes: Sequence[Fix], reasons: Mapping[Fix, str]) -> tuple[UndecidedSite, ...]:
    return tuple(UndecidedSite(site, reasons.get(fix, NOT_REACHED)) for fix in fixes for site in fix.sites)


def safe_sites(
    fixes: Iterable[Fix], coverage: Mapping[Fix, Coverage], proofs: Mapping[Fix, Proof]
) -> tuple[SafeSite, ...]:
    return tuple(
        SafeSite(site, coverage[fix], is_test_file(site.file), proofs[fix].evidence)
        for site, fix in _by_site(fixes)
    )


def unproven_sites(
    fixes: Iterable[Fix], coverage: Mapping[Fix, Coverage], proofs: Mapping[Fix, Proof]
) -> tuple[UnprovenSite, ...]:
    return tuple(
        UnprovenSite(site, coverage[fix], proofs[fix].reason, is_test_file(site.file))
        for site, fix in _by_site(fixes)
    )


def _by_site(fixes: Iterable[Fix]) -> list[tuple[Site, Fix]]:
    return sorted(((site, fix) for fix in fixes for site in fix.sites), key=lambda pair: pair[0])


def with_safe_patch(result: ScanResult, fixed: Fixed, patcher: Patcher) -> ScanResult:
    patch = patcher.make(fixed.changes)
    if patcher.applied(patch, fixed.changes) != fixed.changes:
        raise FixhuntError(
            "The patch does not give the files that were tested.", "Please report this as a bug."
        )
    return replace(
        result,
        safe_patch=patch,
        scanned_digests={file: digest(patcher.read(file)) for file in fixed.changes},
    )


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def set_aside(reference: Reference) -> tuple[SetAside, ...]:
    failing = (test for test, outcome in reference.observation.outcomes.items() if outcome is Outcome.FAILED)
    reasons = dict.fromkeys(failing, "fails before any fix")
    reasons |= dict.fromkeys(reference.renamed, "its id changes from run to run")
    reasons |= dict.fromkeys(reference.gone, "the change renames or removes it")
    reasons |= dict.fromkeys(reference.flaky, "flaky")
    return tuple(SetAside(test, reason) for test, reason in sorted(reasons.items()))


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
