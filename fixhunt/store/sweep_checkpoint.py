"""The rules that an interrupted sweep had finished."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from fixhunt.domain.hunt import RuleHunt

_RULE = TypeAdapter(RuleHunt)


class Checkpoint:
    def __init__(self, home: Path, sweep: object) -> None:
        """Only a sweep with the same `repr` takes it up."""
        self._file = home / "sweeps" / f"{hashlib.sha256(repr(sweep).encode()).hexdigest()[:16]}.jsonl"

    def read(self) -> list[RuleHunt]:
        done = []
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError):  # a killed sweep leaves half a line
                done.append(_RULE.validate_python(json.loads(line)))
        return done

    def add(self, hunted: RuleHunt) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._file.open("a") as file:
            file.write(f"\n{json.dumps(_RULE.dump_python(hunted))}")

    def discard(self) -> None:
        self._file.unlink(missing_ok=True)
