"""Samples a scan's processes, to tell its own time and memory from the suite's. Linux only."""

import subprocess
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from bench.subject import Report, Subject
from fixhunt.errors import FixhuntError

SAMPLE_SECONDS = 0.01
# Keeps the suite's shell from replacing itself with the last command, so that it can be recognized.
_SUITE_ENDING = "; exit $?"


@dataclass(frozen=True, slots=True)
class Usage:
    seconds: float  # wall time in which no process that is left out was alive
    megabytes: float  # the peak of the other processes' summed PSS, in which shared pages count once


def watch_scan(subject: Subject, rules: Iterable[str], *, with_linter: bool) -> tuple[Report, Usage]:
    """The suite is always left out."""
    command = subject.scan_command(rules, "--run", subject.project.run + _SUITE_ENDING)
    linter = None if with_linter else subject.project.tool
    seconds, peak, recognized = 0.0, 0, False
    with TemporaryFile("w+") as output:
        with subprocess.Popen(command, env=subject.environ, stdout=output, stderr=subprocess.DEVNULL) as scan:
            sampled = time.perf_counter()
            while scan.poll() is None:
                time.sleep(SAMPLE_SECONDS)
                sizes = list(_kilobytes(scan.pid, linter))
                previous, sampled = sampled, time.perf_counter()
                seconds += 0 if None in sizes else sampled - previous
                peak, recognized = max(peak, sum(filter(None, sizes))), recognized or None in sizes
        output.seek(0)
        report = subject.read_report(output.read())
    if not recognized:
        raise FixhuntError(f"No process of {subject.project.name}'s suite was seen.")
    return report, Usage(seconds, peak * 1024 / 1e6)


def _kilobytes(pid: int, linter: str | None) -> Iterator[int | None]:
    """The PSS of each process in a tree, and None for each branch that is left out."""
    process = Path(f"/proc/{pid}")
    try:
        program, *arguments = (process / "cmdline").read_text(errors="replace").split("\0")
        if Path(program).name == linter or (arguments[0] == "-c" and _SUITE_ENDING in arguments[1]):
            yield None
            return
        yield int((process / "smaps_rollup").read_text().partition("\nPss:")[2].split()[0])
        children = [child for file in process.glob("task/*/children") for child in file.read_text().split()]
    except (OSError, IndexError):  # it ended meanwhile
        return
    for child in children:
        yield from _kilobytes(int(child), linter)
