"""How long after its delivery a scan's check run appears, and how long after that it is complete."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.load.commands import commands, shop
from bench.measure import Measure
from fixhunt.planning.options import ScanOptions
from fixhunt.scanning.pipeline import scan
from fixhunt.settings import Settings, load_settings
from tests.standin.service import RunningApp

SCANS = 3
TARGET_VISIBLE, TARGET_OVERHEAD = 2, 3


def measure_delay(github: Any, folder: Path, *, tests_only: bool) -> Iterator[Measure]:
    settings = Settings(home=folder / "engine", cache=load_settings().cache)
    visible, overheads, own_times = [], [], []
    _own_time(
        shop(github, tests_only=tests_only), settings
    )  # installs the linter, and imports what a scan needs
    with RunningApp(folder / "delay", github.environment) as app:
        app.wait_for(lambda: app.http.get("/healthz").json()["workers"])
        for _ in range(SCANS):
            repository = shop(github, tests_only=tests_only)
            own_times.append(_own_time(repository, settings))
            appeared, completed = _through_the_app(github, app, repository)
            visible.append(appeared)
            overheads.append(completed - own_times[-1])
    slowest, overhead = max(visible), max(overheads)
    yield Measure(
        "to a visible check run", f"{slowest:.2f} s", f"< {TARGET_VISIBLE} s", slowest < TARGET_VISIBLE
    )
    value = f"{overhead:.2f} s more than the scan's {statistics.median(own_times):.2f} s"
    yield Measure("to its completion", value, f"<= {TARGET_OVERHEAD} s more", overhead <= TARGET_OVERHEAD)


def _own_time(repository: Any, settings: Settings) -> float:
    """The engine alone, in a process that has started already."""
    started = time.perf_counter()
    if not scan(ScanOptions(directory=repository.folder), settings).findings:
        raise RuntimeError("The scan missed the example's finding.")
    return time.perf_counter() - started


def _through_the_app(github: Any, app: Any, repository: Any) -> tuple[float, float]:
    [delivery], started = commands(github, repository, "/fixhunt scan --all"), time.perf_counter()
    app.deliver(delivery)
    app.wait_for(lambda: repository.check_runs)
    appeared = time.perf_counter() - started
    if (run := app.completed_check_run(repository)).conclusion != "failure":
        raise RuntimeError(f"The App missed the example's finding: {run.output}")
    return appeared, time.perf_counter() - started
