"""How likely real code is to meet a finding. It goes by what the program needed to show it."""

from collections.abc import Iterable
from enum import IntEnum

from fixhunt.domain.finding import Finding

# What stands in for a root cause, which only a hunt knows.
IN_A_PROJECT = "seen in a project"
CHECKED = "a checked program"


class Likelihood(IntEnum):
    MET = 0  # somebody's own code has met it
    COMMON = 1  # ordinary code meets it, given the right value or a use elsewhere
    UNCOMMON = 2  # it takes a construct that is seldom written there
    RARE = 3  # it takes a spelling that a formatter would undo


CAUSES = {
    Likelihood.MET: (IN_A_PROJECT, CHECKED),
    Likelihood.COMMON: (
        "the example as it stands",
        "another type",
        "edge value",
        "string content",
        "overridden method",
        "name read elsewhere",
        "another file",
        "code that reads code",
    ),
    Likelihood.RARE: (
        "parentheses and comments",
        "glued tokens",
        "statement layout",
        "string form",
        "unusual name",
    ),
}


def likelihood(cause: str) -> Likelihood:
    return next((level for level, causes in CAUSES.items() if cause in causes), Likelihood.UNCOMMON)


def cause_of(finding: Finding) -> str:
    return (finding.reproducer.cause or CHECKED) if finding.reproducer else IN_A_PROJECT


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The likeliest first. Among equals, the order stays."""
    return sorted(findings, key=lambda finding: likelihood(cause_of(finding)))
