"""How much sooner four workers are done than one, with scans whose tests mostly wait."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.load.commands import commands, shop
from bench.measure import Measure
from tests.standin.service import RunningApp

WORKERS = 4
WAITING_TESTS = "sleep 6 && python3 -m unittest"
TARGET_SPEEDUP = 3.5


def measure_scaling(github: Any, folder: Path, *, tests_only: bool) -> Iterator[Measure]:
    one, many = (
        _seconds(github, folder / f"scaling-{workers}", workers, tests_only) for workers in (1, WORKERS)
    )
    value = f"{one / many:.2f} times: {many:.1f} s, one {one:.1f} s"
    yield Measure(f"{WORKERS} workers", value, f">= {TARGET_SPEEDUP} times", one / many >= TARGET_SPEEDUP)


def _seconds(github: Any, folder: Path, workers: int, tests_only: bool) -> float:
    repositories = [shop(github, WAITING_TESTS, tests_only=tests_only) for _ in range(WORKERS)]
    # A rule whose fix is harmless, so that no search follows.
    deliveries = [commands(github, each, "/fixhunt scan --all --rules UP004")[0] for each in repositories]
    with RunningApp(folder, github.environment | {"FIXHUNT_WORKERS": str(workers)}) as app:
        app.wait_for(lambda: f'workers{{lane="runs"}} {workers}' in app.http.get("/metrics").text)
        started = time.perf_counter()
        for delivery in deliveries:
            app.deliver(delivery)
        runs = [app.completed_check_run(each) for each in repositories]
        seconds = time.perf_counter() - started
    if failed := [run.output for run in runs if run.conclusion != "success"]:
        raise RuntimeError(f"A scan did not succeed: {failed[0]}")
    return seconds
