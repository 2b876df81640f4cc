"""A site: one fix at one place."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True, slots=True)
class Site:
    """Positions are 1-based and those of the unfixed file, whose path is relative to the scanned folder."""

    file: str
    line: int
    column: int
    end_line: int
    rule: str
    message: str = ""
    safe: bool = True  # the linter's label, not a verdict
