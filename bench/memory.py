"""How much memory does a scan need beside the suite? Linux only."""

from collections.abc import Iterator

from bench.measure import Measure
from bench.subject import Subject
from bench.watching import watch_scan

LIMIT_MB = 300


def measure_memory(subject: Subject) -> Iterator[Measure]:
    """Its own scan, since sampling would slow a timed one."""
    megabytes = watch_scan(subject, subject.clean_rules, with_linter=True)[1].megabytes
    yield Measure(
        "peak memory beside the suite", f"{megabytes:.0f} MB", f"< {LIMIT_MB} MB", megabytes < LIMIT_MB
    )
