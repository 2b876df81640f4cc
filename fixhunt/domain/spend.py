"""What a job used up: model calls by role, and runs in the sandbox."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from enum import StrEnum


class Role(StrEnum):
    """What a model is asked for. Each role may have a model of its own."""

    FAST = "fast"  # sorting and labelling
    GEN = "gen"  # writing programs
    MID = "mid"  # reasoning about a repository
    JUDGE = "judge"  # grading findings


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0  # requests sent, failed ones included
    cached: int = 0  # answers that took no request
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float = 0.0
    unpriced: int = 0  # calls whose price is unknown, and so is not in `dollars`

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True, slots=True)
class Spend:
    by_role: Mapping[Role, Usage] = field(default_factory=dict)
    sandbox_runs: int = 0

    @property
    def total(self) -> Usage:
        return sum(self.by_role.values(), Usage())
