"""Collecting what a run reports besides its output."""

import os
import select
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fixhunt.trial.workspace import EXCHANGE, Copy

MAX_BYTES = 256 * 1024 * 1024


@contextmanager
def gathering(pipe: Path) -> Iterator[bytearray]:
    """A named pipe keeps every report written to it, where a file would keep only the last."""
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
    stop, signal = os.pipe()
    gathered = bytearray()

    def drain() -> None:
        while reader in select.select([reader, stop], [], [])[0]:
            with suppress(BlockingIOError):
                gathered.extend(os.read(reader, 1 << 16)[: MAX_BYTES - len(gathered)])

    thread = threading.Thread(target=drain, daemon=True)
    thread.start()
    try:
        yield gathered
    finally:
        os.close(signal)
        thread.join()
        os.close(reader)
        os.close(stop)


def written_reports(copy: Copy) -> dict[str, bytes]:
    """By name, what the hooks left in the exchange folder; by path, any XML file that the run wrote."""
    reports, room = {}, MAX_BYTES
    for path in sorted(copy.mirror.written()):
        if path.startswith(f"{EXCHANGE}/") or path.endswith(".xml"):
            status = (file := copy.mirror.top / path).lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= room:
                room -= status.st_size
                with suppress(PermissionError):
                    reports[path.removeprefix(f"{EXCHANGE}/")] = file.read_bytes()
    return reports
