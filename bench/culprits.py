"""What does it cost to find one guilty site among n?"""

from collections.abc import Iterator
from itertools import product
from math import log2

from bench.answers import CLEAN_RUNS, misjudged
from bench.generated import Plan, Suite, generated
from bench.measure import Measure
from bench.subject import Report, Subject

SIZES = (16, 128, 1024)
CULPRITS = (1, 3)
SEEDS = 3


def measure_culprits(quick: bool) -> Iterator[Measure]:
    sizes, counts, seeds = (SIZES[:1], CULPRITS[:1], 1) if quick else (SIZES, CULPRITS, SEEDS)
    for sites, culprits, suite in product(sizes, counts, Suite):
        extra, wrong = [], 0
        for seed in range(seeds):
            with generated(Plan(sites, culprits, seed, suite)) as subject:
                extra.append(subject.full_scan.runs - CLEAN_RUNS)
                wrong += any(misjudged(subject.full_scan, subject.project))
        yield _cost(f"{culprits} of {sites:,} sites, {suite}", max(extra), culprits, sites, wrong)


def measure_real_culprits(subject: Subject) -> Iterator[Measure]:
    yield from cost_of(subject.full_scan)


def cost_of(report: Report) -> Iterator[Measure]:
    # An edit that two rules propose is two findings, but one culprit.
    culprits = len({finding.patch for finding in report.findings})
    sites, extra = sum(rule.sites for rule in report.rules), report.runs - CLEAN_RUNS
    if any(len(finding.sites) > 1 for finding in report.findings):
        yield Measure(f"{culprits} culprits, some of several sites", f"{extra} extra runs in all")
    elif culprits:
        yield _cost(f"{culprits} of {sites:,} sites", extra, culprits, sites)


def _cost(what: str, extra: int, culprits: int, sites: int, wrong: int = 0) -> Measure:
    each, allowed = extra / culprits, 2 * log2(sites) + 3
    value = f"{each:.1f} extra runs a culprit" + (f"; {wrong} scans were wrong" if wrong else "")
    return Measure(what, value, f"≤ {allowed:.1f}", each <= allowed and not wrong)
