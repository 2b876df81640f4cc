"""One line of `fixhunt doctor`."""

from dataclasses import dataclass
from enum import StrEnum


class Health(StrEnum):
    OK = "ok"
    MISSING = "missing"  # a scan in a terminal can do without it
    BROKEN = "broken"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    state: Health
    detail: str
    remedy: str = ""
