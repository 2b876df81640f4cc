"""One line of a benchmark's result."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Measure:
    what: str
    value: str
    target: str = ""
    met: bool | None = None  # None where no target applies
