"""How much memory does a scan need beside the suite? Linux only."""

import shlex
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Measure
from bench.subject import Subject
from fixhunt.errors import FixhuntError

LIMIT_MB = 300
SAMPLE_SECONDS = 0.01


def measure_memory(subject: Subject) -> Iterator[Measure]:
    """Its own scan, since sampling would slow a timed one."""
    words = [word for word in shlex.split(subject.project.run) if "=" not in word]
    command, quiet = subject.scan_command(subject.clean_rules), subprocess.DEVNULL
    peak = 0
    with subprocess.Popen(command, env=subject.environ, stdout=quiet, stderr=quiet) as scan:
        while scan.poll() is None:
            peak = max(peak, _resident_kb(scan.pid, suite_arguments=words[1:3]))
            time.sleep(SAMPLE_SECONDS)
    if scan.returncode:
        raise FixhuntError(f"The scan of {subject.project.name}'s clean set exited with {scan.returncode}.")
    megabytes = peak * 1024 / 1e6
    yield Measure(
        "peak memory beside the suite", f"{megabytes:.0f} MB", f"< {LIMIT_MB} MB", megabytes < LIMIT_MB
    )


def _resident_kb(pid: int, suite_arguments: list[str]) -> int:
    """The sum over a process tree, without the suite's branches. Shared pages count once, as in PSS."""
    process = Path(f"/proc/{pid}")
    try:
        if (process / "cmdline").read_text(errors="replace").split("\0")[1:3] == suite_arguments:
            return 0
        own = int((process / "smaps_rollup").read_text().partition("\nPss:")[2].split()[0])
        children = [child for file in process.glob("task/*/children") for child in file.read_text().split()]
    except (OSError, IndexError):  # it ended meanwhile
        return 0
    return own + sum(_resident_kb(int(child), suite_arguments) for child in children)
