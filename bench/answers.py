"""Is a scan right? Compares it with the known answers, and tries its safe patches with plain git."""

import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.measure import Measure
from bench.projects import Breaking, Place, Project
from bench.subject import Report, Subject

CLEAN_RUNS = 4


def check_answers(subject: Subject) -> Iterator[Measure]:
    full = subject.full_scan
    yield Measure("all rules", f"{len(full.findings)} findings, {full.runs} runs, {full.wall_seconds:.1f} s")
    if subject.project.rules_with_fixes:
        yield compare_sites(full, subject.project.rules_with_fixes)
    if subject.project.breaking is not None:
        yield from compare_findings(full, subject.project.breaking)
    clean = subject.scan(subject.clean_rules)
    yield Measure(
        f"clean set of {len(clean.rules)} rules",
        f"{len(clean.findings)} findings, {clean.runs} runs",
        f"none, ≤ {CLEAN_RUNS} runs",
        not clean.findings and clean.runs <= CLEAN_RUNS,
    )
    before = _outcomes(subject, patch=None)
    for name, report in [("all rules", full), ("clean set", clean)]:
        yield _check_patch(subject, f"safe patch, {name}", report.safe_patch, before)


def compare_sites(report: Report, listed: Mapping[str, int]) -> Measure:
    """A rule whose fixes were never tried would pass for harmless."""
    found = {rule.rule: rule.sites for rule in report.rules}
    differing = [f"{rule} {found.get(rule, 0)} of {n}" for rule, n in listed.items() if found.get(rule) != n]
    return Measure("sites of each rule", ", ".join(differing) or "as listed", "as listed", not differing)


def compare_findings(report: Report, breaking: tuple[Breaking, ...]) -> Iterator[Measure]:
    expected = {answer.rule: answer.sites for answer in breaking}
    for rule in sorted(expected.keys() | {finding.rule for finding in report.findings}):
        findings = [finding for finding in report.findings if finding.rule == rule]
        found = frozenset(site for finding in findings for site in finding.sites)
        wanted, confirmed = expected.get(rule, frozenset()), all(finding.confirmed for finding in findings)
        value = _listed(found) + ("" if confirmed else " (not confirmed)")
        yield Measure(
            rule, value, "as listed" if found == wanted else _listed(wanted), found == wanted and confirmed
        )


def misjudged(report: Report, project: Project) -> tuple[list[str], list[str]]:
    """The sites that were blamed but are not listed, and those that are listed but were not confirmed."""
    listed = {site for answer in project.breaking or () for site in answer.sites}
    blamed = {site for finding in report.findings for site in finding.sites}
    confirmed = {site for finding in report.findings if finding.confirmed for site in finding.sites}
    return sorted(map(str, blamed - listed)), sorted(map(str, listed - confirmed))


def _listed(places: frozenset[Place]) -> str:
    return ", ".join(sorted(map(str, places))) or "no finding"


def _check_patch(subject: Subject, what: str, patch: str, before: Mapping[str, str]) -> Measure:
    try:
        after = _outcomes(subject, patch)
    except subprocess.CalledProcessError as error:
        return Measure(what, error.stderr.decode(errors="replace").strip(), "applies", met=False)
    changed = sum(before.get(test) != after.get(test) for test in before.keys() | after.keys())
    return Measure(what, f"{changed} of {len(before)} tests changed", "none", bool(before) and not changed)


def _outcomes(subject: Subject, patch: str | None) -> dict[str, str]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(subject.source, Path(scratch, "source"), symlinks=True)
        if patch is not None:
            content = patch.encode(errors="surrogateescape")
            subprocess.run(["git", "apply"], input=content, cwd=copy, check=True, capture_output=True)
        return subject.ecosystem.outcomes(subject.project, copy, subject.environ)
