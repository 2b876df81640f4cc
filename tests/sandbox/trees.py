"""Processes for a command to leave behind."""

import time
import uuid
from contextlib import suppress
from pathlib import Path


class Tree:
    """Two sleepers that can be told from all others. One has left its session and its parent."""

    def __init__(self):
        self.seconds = f"60.{uuid.uuid4().int}"
        self.background = f"(setsid sleep {self.seconds} &); sleep {self.seconds} &"
        self.script = f"{self.background} wait"

    def alive(self):
        count = 0
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                count += file.read_bytes() == f"sleep\0{self.seconds}\0".encode()
        return count

    def reaches(self, count):
        deadline = time.monotonic() + 20
        while self.alive() != count and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.alive() == count
