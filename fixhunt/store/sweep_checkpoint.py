"""The rules or projects that an interrupted sweep had finished."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter

Part = TypeVar("Part")


class Checkpoint(Generic[Part]):
    def __init__(self, home: Path, sweep: object, part: type[Part]) -> None:
        """Only a sweep with the same `repr` takes it up."""
        self._file = home / "sweeps" / f"{hashlib.sha256(repr(sweep).encode()).hexdigest()[:16]}.jsonl"
        self._part = TypeAdapter(part)

    def read(self) -> list[Part]:
        done = []
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError):  # a killed sweep leaves half a line
                done.append(self._part.validate_python(json.loads(line)))
        return done

    def add(self, part: Part) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._file.open("a") as file:
            file.write(f"\n{json.dumps(self._part.dump_python(part))}")

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)
