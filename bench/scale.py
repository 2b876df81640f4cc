"""How do a scan's own time and memory grow with the repository? Linux only."""

import time
from collections.abc import Iterator
from dataclasses import replace

from bench.answers import misjudged
from bench.generated import SITES_PER_FILE, Plan, generated
from bench.measure import Measure
from bench.watching import Usage, watch_scan
from fixhunt.errors import FixhuntError

FILES, LADDER_FILES, QUICK_FILES = 5000, 1000, 100
SECONDS, MEGABYTES, GROWTH = 30, 500, 12


def measure_scale(quick: bool) -> Iterator[Measure]:
    files = QUICK_FILES if quick else FILES
    _usage(1, culprits=0)  # installs the linter
    for culprits in (0, 1):
        tenth, whole = _usage(files // 10, culprits), _usage(files, culprits)
        what = f"{files:,} files, {files * SITES_PER_FILE:,} sites, {culprits} guilty"
        yield from _against(f"{what}: own time", whole.seconds, tenth.seconds, SECONDS, "s")
        yield from _against(f"{what}: own memory", whole.megabytes, tenth.megabytes, MEGABYTES, "MB")


def measure_growth(quick: bool) -> Iterator[Measure]:
    """The same with the whole ladder, whose calls run in the sandbox, and so by the clock on the wall."""
    files = QUICK_FILES if quick else LADDER_FILES
    _usage(1, culprits=0)  # installs the linter
    tenth, whole = _climb(files // 10), _climb(files)
    for what, small, large in zip(("seconds", "own megabytes"), tenth, whole, strict=True):
        value = f"{large:.1f} / {small:.1f} = {large / small:.1f}"
        about = f"{files * SITES_PER_FILE:,} sites over a tenth of them: {what}"
        yield Measure(about, value, f"≤ {GROWTH}", large / small <= GROWTH)


def _climb(files: int) -> tuple[float, float]:
    plan = Plan(files * SITES_PER_FILE, 0, seed=files)
    with generated(plan) as subject:
        started = time.perf_counter()
        report, usage = watch_scan(replace(subject, mode=()), subject.all_rules, with_linter=False)
        if len(report.safe_sites) + len(report.unproven_sites) != plan.sites:
            raise FixhuntError(f"The scan of {files:,} files gave a wrong answer.")
        return time.perf_counter() - started, usage.megabytes


def _usage(files: int, culprits: int) -> Usage:
    plan = Plan(files * SITES_PER_FILE, culprits, seed=files)
    with generated(plan) as subject:
        report, usage = watch_scan(subject, subject.all_rules, with_linter=False)
        if sum(rule.sites for rule in report.rules) != plan.sites or any(misjudged(report, subject.project)):
            raise FixhuntError(f"The scan of {files:,} files gave a wrong answer.")
    return usage


def _against(what: str, whole: float, tenth: float, limit: int, unit: str) -> Iterator[Measure]:
    yield Measure(what, f"{whole:.1f} {unit}", f"< {limit} {unit}", whole < limit)
    value = f"{whole:.1f} / {tenth:.1f} = {whole / tenth:.1f}"
    yield Measure(f"{what}, over a tenth's", value, f"≤ {GROWTH}", whole / tenth <= GROWTH)
