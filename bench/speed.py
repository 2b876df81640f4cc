"""How fast is a scan, beside one rule at a time and beside the suite alone?"""

import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.measure import Measure
from bench.subject import FIXHUNT, Subject

REPEATS = 3
MANY_RULES = 45  # the two ratios have targets from this many rules on
FEWER_RUNS = 8
LESS_TIME = 6
SUITE_TIMES, EXTRA_SECONDS = 3, 3
HELP_SECONDS = 0.3


def measure_speed(subject: Subject) -> Iterator[Measure]:
    rules = subject.clean_rules
    subject.scan(rules)  # fills the caches, as any earlier scan would have
    scans = [subject.scan(rules) for _ in range(REPEATS)]
    runs, seconds = scans[0].runs, median(scan.wall_seconds for scan in scans)
    each = subject.scan(rules, "--each")
    judged = len(each.rules) >= MANY_RULES
    yield _ratio(f"runs, {len(each.rules)} rules: --each / default", each.runs, runs, FEWER_RUNS, judged)
    yield _ratio("seconds: --each / default", each.wall_seconds, seconds, LESS_TIME, judged)
    suite = _suite_seconds(subject)
    allowed = SUITE_TIMES * suite + EXTRA_SECONDS
    yield Measure(
        "clean scan",
        f"{seconds:.1f} s; the suite takes {suite:.1f} s",
        f"≤ {allowed:.1f} s",
        seconds <= allowed,
    )


def measure_help() -> Measure:
    seconds = median(_seconds([FIXHUNT, "--help"]) for _ in range(9))
    return Measure("fixhunt --help", f"{seconds:.2f} s", f"≤ {HELP_SECONDS} s", seconds <= HELP_SECONDS)


def _ratio(what: str, slow: float, fast: float, target: int, judged: bool) -> Measure:
    value = f"{round(slow, 1):g} / {round(fast, 1):g} = {slow / fast:.1f}"
    return Measure(what, value, f"≥ {target}", slow / fast >= target) if judged else Measure(what, value)


def _suite_seconds(subject: Subject) -> float:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(subject.source, Path(scratch, "source"), symlinks=True)
        command = ["sh", "-c", subject.project.run]
        return median(_seconds(command, copy, subject.environ) for _ in range(REPEATS))


def _seconds(
    command: Sequence[str], cwd: Path | None = None, environ: Mapping[str, str] | None = None
) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=cwd, env=environ, capture_output=True)
    return time.perf_counter() - started
