"""The sentences that every kind of report shares. They are plain text, for the renderer to escape."""

from fixhunt.domain.finding import Kind
from fixhunt.domain.result import Conclusion, Coverage, ScanResult

KINDS = {
    Kind.TOOL_CRASH: "crashes the linter",
    Kind.BREAKS_SYNTAX: "breaks the syntax",
    Kind.BREAKS_BUILD: "breaks the build",
    Kind.CHANGES_BEHAVIOR: "changes behavior",
    Kind.NOT_FIXPOINT: "never settles",
    Kind.INTRODUCES_DIAGNOSTIC: "introduces an error",
}

# Each label's words for one site and for several.
_COVERAGE = {
    Coverage.SAME_SYNTAX_TREE: ("leaves the syntax tree as it is", "leave the syntax tree as it is"),
    Coverage.EXERCISED: ("ran under tests", "ran under tests"),
    Coverage.NOT_EXERCISED: ("never ran", "never ran"),
    Coverage.UNKNOWN: ("may not have run", "may not have run"),
}


def counted(number: int, noun: str) -> str:
    """Such as "1 fix" or "1,200 fixes"."""
    ending = "" if number == 1 else "es" if noun.endswith("x") else "s"
    return f"{number:,} {noun}{ending}"


def headline(result: ScanResult) -> str:
    """One short line with no full stop, fit for a title."""
    fixes = counted(sum(rule.sites for rule in result.rules), "fix")
    match result.conclusion:
        case Conclusion.FINDING:
            return f"{counted(len(result.findings), 'finding')} among {fixes}"
        case Conclusion.NO_DIFFERENCE:
            # The claim is about the published patch, which may leave fixes out.
            kept = len(result.safe_sites)
            if kept < sum(rule.sites for rule in result.rules):
                return f"No difference from {kept:,} of {fixes}"
            return f"No difference from {fixes}"
        case Conclusion.NO_FIXES:
            return "No fixes to test"
        case Conclusion.UNDECIDED:
            return "Could not decide"


def coverage_line(result: ScanResult) -> str:
    """How much the tests say about the safe patch; empty if there is none."""
    counts = result.coverage
    parts = [
        f"{counts[label]:,} {one if counts[label] == 1 else several}"
        for label, (one, several) in _COVERAGE.items()
        if counts[label]
    ]
    return f"{counted(len(result.safe_sites), 'fix')}: {', '.join(parts)}" if parts else ""
