"""Do flaky tests cause a false finding, or hide a real one?"""

from collections.abc import Iterator
from statistics import median

import click

from bench.answers import misjudged
from bench.generated import Plan, generated
from bench.measure import Measure
from fixhunt.errors import FixhuntError

SCANS, TESTS = 20, 200
QUICK_SCANS, QUICK_TESTS = 2, 40
FLAKY_SHARE = 0.05
PLANTED = (1, 0, 2, 1)  # dealt out in turn


def measure_flaky(quick: bool) -> Iterator[Measure]:
    scans, tests = (QUICK_SCANS, QUICK_TESTS) if quick else (SCANS, TESTS)
    plans = [
        Plan(tests, PLANTED[seed % len(PLANTED)], seed, flaky_share=FLAKY_SHARE) for seed in range(scans)
    ]
    false, missed, runs = 0, 0, list[int]()
    for plan in plans:
        with generated(plan) as subject:
            try:
                report = subject.full_scan
            except FixhuntError as error:
                click.echo(f"Seed {plan.seed}: {error.detail}", err=True)
                missed += plan.culprits
                continue
            innocent, overlooked = misjudged(report, subject.project)
        if innocent or overlooked:
            click.echo(f"Seed {plan.seed}: blamed {innocent}, missed {overlooked}", err=True)
        false, missed, runs = false + len(innocent), missed + len(overlooked), [*runs, report.runs]
    what = f"{scans} scans, {FLAKY_SHARE:.0%} of {tests} tests flaky"
    yield Measure(f"{what}: sites falsely blamed", str(false), "0", not false)
    yield Measure("planted sites missed", f"{missed} of {sum(p.culprits for p in plans)}", "0", not missed)
    yield Measure("scans that could not decide", str(scans - len(runs)), "0", len(runs) == scans)
    if runs:
        yield Measure("runs a scan", f"median {median(runs):g}, at most {max(runs)}")
