"""Measures what a running sandbox uses, and names the limit that it has passed."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.sandbox.limits import MB, Limits, size

_DISK_RESERVE = 128 * MB


class Usage:
    def __init__(self, pid: int, limits: Limits, scratch: Sequence[Path], writable: Sequence[Path]) -> None:
        self._root = f"/proc/{pid}/root"
        self._limits = limits
        self._scratch = scratch
        self._writable = writable
        self._free_at_start = {folder: shutil.disk_usage(folder).free for folder in writable}
        self._next_count = limits.disk

    def limit_passed(self) -> str | None:
        try:
            return self._processes_or_memory() or self._disk()
        except OSError:  # it has just ended
            return None

    def _processes_or_memory(self) -> str | None:
        processes = list(filter(str.isdigit, os.listdir(f"{self._root}/proc")))
        if len(processes) > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        room = self._limits.memory - sum(shutil.disk_usage(f"{self._root}{at}").used for at in self._scratch)
        # The cheap figure counts shared pages once for each process, so the exact one decides.
        if (
            sum(self._bytes(pid, "status", b"RssAnon|RssShmem|VmSwap") for pid in processes) > room
            and sum(map(self._share, processes)) > room
        ):
            return f"used more than {size(self._limits.memory)} of memory"
        return None

    def _share(self, pid: str) -> int:
        return self._bytes(pid, "smaps_rollup", b"Pss|SwapPss") or self._bytes(pid, "status", b"VmRSS")

    def _bytes(self, pid: str, file: str, fields: bytes) -> int:
        try:
            report = Path(self._root, "proc", pid, file).read_bytes()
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
                if sum(map(_space_taken, self._writable)) > self._limits.disk:
                    return f"wrote more than {size(self._limits.disk)} to disk"
                self._next_count += self._limits.disk // 8
        return None


def _space_taken(folder: Path) -> int:
    total = 0
    with suppress(RecursionError):
        for _, _, names, parent in os.fwalk(folder):  # follows no link
            for name in names:
                with suppress(OSError):
                    total += 512 * os.lstat(name, dir_fd=parent).st_blocks
    return total
