"""The caps on memory, processes and disk, and how far the kernel enforces them."""

import os
import re
import resource
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fixhunt.sandbox.command import Cap

MB = 1024 * 1024
GB = 1024 * MB
CHECK_SECONDS = 0.1
SERVICE_NICENESS = 10


@dataclass(frozen=True, slots=True)
class Limits:
    memory: int
    processes: int = 1024
    disk: int = 16 * GB

    @classmethod
    def for_host(cls) -> Self:
        return cls(memory=_host_memory() // 2)

    def impose(self, pid: int, *, has_own_namespace: bool) -> None:
        """Give the process the kernel's limits: a backstop, above those that `ResourceUsage` names."""
        assert sys.platform == "linux"
        backstops = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_DATA: max(_host_memory(), 8 * GB),  # counts what is reserved and never touched
            resource.RLIMIT_FSIZE: 2 * self.disk,
        }
        if _kernel_counts_processes():
            # It counts threads too, and without a user namespace all that the user has elsewhere.
            backstops[resource.RLIMIT_NPROC] = 4 * self.processes + (0 if has_own_namespace else _threads())
        for kind, backstop in backstops.items():
            current = resource.prlimit(pid, kind)[0]
            lowest = backstop if current == resource.RLIM_INFINITY else min(current, backstop)
            resource.prlimit(pid, kind, (lowest, lowest))
        with suppress(OSError):
            Path(f"/proc/{pid}/oom_score_adj").write_text("1000")

    def describe(self) -> list[Cap]:
        watched = f"checked every {CHECK_SECONDS} s"
        kernel = (
            f"the kernel refuses more than {4 * self.processes} threads"
            if _kernel_counts_processes()
            else "the kernel sets no limit for root or before Linux 5.14"
        )
        capped = {
            "memory": f"{size(self.memory)} a run, {watched}",
            "processes": f"{self.processes} a run, {watched}; {kernel}",
            "disk": f"{size(self.disk)} a run, {watched}",
        }
        return [
            Cap("time", "enforced"),
            Cap("output", "enforced"),
            *(Cap(name, how) for name, how in capped.items()),
        ]


def give_way(pid: int) -> None:
    """Lower a process's priority, so that a busy test suite doesn't hold up the webhook."""
    with suppress(PermissionError):  # it is nicer already
        os.setpriority(os.PRIO_PROCESS, pid, SERVICE_NICENESS)
    # Where the kernel shares the CPU between sessions, only the niceness of the sandbox's session counts.
    with suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text(str(SERVICE_NICENESS))


def size(count: int) -> str:
    for unit, name in ((GB, "GB"), (MB, "MB"), (1024, "KB")):
        if count >= unit:
            return f"{round(count / unit, 1):g} {name}"
    return f"{count} bytes"


def _host_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _threads() -> int:
    """How many the whole machine has."""
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


def _kernel_counts_processes() -> bool:
    """Older kernels count all of the user's processes, not those of one user namespace."""
    release = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    return os.getuid() != 0 and release >= (5, 14)


_DISK_RESERVE = 128 * MB


class ResourceUsage:
    def __init__(
        self,
        limits: Limits,
        proc: Path,
        processes: Callable[[], Sequence[int]],
        writable: Sequence[Path],
        *,
        in_memory: Callable[[], int],
    ) -> None:
        """`processes` lists the run's, by their ids in `proc`. `in_memory` is the size of its files there."""
        self._limits = limits
        self._proc = proc
        self._processes = processes
        self._in_memory = in_memory
        self._writable = writable
        self._free_at_start = {folder: shutil.disk_usage(folder).free for folder in writable}
        self._next_count = limits.disk

    def limit_passed(self) -> str | None:
        try:
            return self._processes_or_memory() or self._disk()
        except OSError:  # it has just ended
            return None

    def _processes_or_memory(self) -> str | None:
        processes = self._processes()
        if len(processes) > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        room = self._limits.memory - self._in_memory()
        # The cheap figure counts shared pages once for each process, so the exact one decides.
        if (
            sum(self._bytes(pid, "status", b"RssAnon|RssShmem|VmSwap") for pid in processes) > room
            and sum(map(self._share, processes)) > room
        ):
            return f"used more than {size(self._limits.memory)} of memory"
        return None

    def _share(self, pid: int) -> int:
        return self._bytes(pid, "smaps_rollup", b"Pss|SwapPss") or self._bytes(pid, "status", b"VmRSS")

    def _bytes(self, pid: int, file: str, fields: bytes) -> int:
        try:
            report = (self._proc / str(pid) / file).read_bytes()
        except OSError:
            return 0
        return 1024 * sum(map(int, re.findall(rb"^(?:%b):\s+(\d+) kB" % fields, report, re.MULTILINE)))

    def _disk(self) -> str | None:
        for folder, free_at_start in self._free_at_start.items():
            free = shutil.disk_usage(folder).free
            if free < min(_DISK_RESERVE, free_at_start // 2):
                return "ran out of disk space"
            # Others write to the same disk, so lost space is only a reason to count this run's files.
            if free_at_start - free > self._next_count:
                if sum(map(space_taken, self._writable)) > self._limits.disk:
                    return f"wrote more than {size(self._limits.disk)} to disk"
                self._next_count += self._limits.disk // 8
        return None


def space_taken(folder: Path) -> int:
    total = 0
    with suppress(RecursionError):
        for _, _, names, parent in os.fwalk(folder):  # follows no link
            for name in names:
                with suppress(OSError):
                    total += 512 * os.lstat(name, dir_fd=parent).st_blocks
    return total
