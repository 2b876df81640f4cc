"""What a model and the linter's tracker say about a finding. Both are advisory, and decide nothing."""

from dataclasses import dataclass
from enum import StrEnum


class Label(StrEnum):
    REAL = "real"
    INTENDED_CHANGE = "intended change"
    INTROSPECTION_ONLY = "introspection only"
    PROGRAM_BUG = "program bug"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Grade:
    label: Label
    quote: str = ""  # a sentence of the rule's documentation; empty if the model quoted none


@dataclass(frozen=True, slots=True)
class UpstreamMatch:
    """An issue or pull request that names the rule. It may be about another fault."""

    url: str
    title: str
    state: str  # "open", "closed" or "merged"
    fixed_in: str | None = None  # the release that its own text or milestone names
