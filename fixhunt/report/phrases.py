"""The sentences that every kind of report shares. They are plain text, for the renderer to escape."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import Finding, Kind, UpstreamMatch
from fixhunt.domain.result import Conclusion, Coverage, RuleResult, SafeSite, ScanResult, Verdict
from fixhunt.domain.spend import Spend
from fixhunt.domain.text import some_of
from fixhunt.report.text import clipped

NAMED_FILES = 5
ACCEPTED = "Listed under `accept` in .github/fixhunt.yml."

KINDS = {
    Kind.TOOL_CRASH: "crashes the linter",
    Kind.BREAKS_SYNTAX: "breaks the syntax",
    Kind.BREAKS_BUILD: "breaks the build",
    Kind.CHANGES_BEHAVIOR: "changes behavior",
    Kind.NOT_FIXPOINT: "never settles",
    Kind.INTRODUCES_DIAGNOSTIC: "introduces an error",
}

# What a site rests on, in words for one site and for several.
_RESTS_ON: dict[Evidence | Coverage, tuple[str, str]] = {
    Evidence.CALLS: ("acted the same on generated calls", "acted the same on generated calls"),
    Evidence.VALUES: ("gave the same values under the tests", "gave the same values under the tests"),
    Evidence.INTERFACE: ("acted the same on import", "acted the same on import"),
    Evidence.SYNTAX: ("changes no code that runs", "change no code that runs"),
    Evidence.TESTS: ("rests only on passing tests", "rest only on passing tests"),
    Coverage.SAME_SYNTAX_TREE: ("leaves the syntax tree as it is", "leave the syntax tree as it is"),
    Coverage.EXERCISED: ("ran under tests", "ran under tests"),
    Coverage.NOT_EXERCISED: ("never ran", "never ran"),
    Coverage.UNKNOWN: ("may not have run", "may not have run"),
}


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 fix" or "1,200 fixes"."""
    ending = "" if number == 1 else "es" if noun.endswith("x") else "s"
    return f"{number:,} {noun}{ending}"


def headline(result: ScanResult) -> str:
    """One short line with no full stop, fit for a title."""
    fixes = counted(sum(rule.sites for rule in result.rules), result.site_noun)
    accepted = f", beside {len(result.accepted):,} accepted" if result.accepted else ""
    match result.conclusion:
        case Conclusion.FINDING:
            return f"{counted(len(result.findings), 'finding')} among {fixes}{accepted}"
        case Conclusion.NO_DIFFERENCE if accepted:
            return f"No new finding among {fixes}{accepted}"
        case Conclusion.NO_DIFFERENCE:
            # The claim is about the published patch, which may leave fixes out.
            kept = len(result.safe_sites)
            if kept < sum(rule.sites for rule in result.rules):
                return f"No difference from {kept:,} of {fixes}"
            return f"No difference from {fixes}"
        case Conclusion.NO_FIXES:
            return f"No changes since {result.short_base}" if result.base else "No fixes to test"
        case Conclusion.UNPROVEN:
            return f"No finding among {fixes}{accepted}, but no evidence either"
        case Conclusion.UNDECIDED:
            return "Could not decide"


def coverage_line(result: ScanResult) -> str:
    """How much of the safe patch the tests ran; empty if there is none."""
    return _tally(result, Counter(safe.coverage for safe in result.safe_sites))


def evidence_line(result: ScanResult) -> str:
    """What the safe patch rests on; empty if there is none."""
    return _tally(result, Counter(map(rests_on, result.safe_sites)))


def rests_on(safe: SafeSite) -> Evidence | Coverage:
    """The step that says most for a site. Of one without evidence, only its coverage is known."""
    return next((step for step in Evidence.strongest_first() if step in safe.evidence), safe.coverage)


def _tally(result: ScanResult, counts: Counter[Evidence | Coverage]) -> str:
    parts = [
        f"{counts[label]:,} {one if counts[label] == 1 else several}"
        for label, (one, several) in _RESTS_ON.items()
        if counts[label]
    ]
    return f"{counted(len(result.safe_sites), result.site_noun)}: {', '.join(parts)}" if parts else ""


def safe_patch_account(result: ScanResult) -> list[str]:
    """What the safe patch rests on, and what it leaves out for lack of evidence, in a few statements."""
    patch = f"The safe patch, which applies to {result.short_base}," if result.base else "The safe patch"
    statements = [f"{patch} has {evidence_line(result)}."] if result.safe_sites else []
    included = sum(rule.unproven for rule in result.rules) - len(result.unproven_sites)
    if included:
        statements.append(f"As asked, it includes {counted(included, f'unproven {result.site_noun}')}.")
    statements.append(_in_test_code(result))
    if result.unproven_sites:
        unproven = counted(len(result.unproven_sites), f"unproven {result.site_noun}")
        statements.append(f"The safe patch leaves out {unproven}.")
    return list(filter(None, statements))


def unproven_by_reason(result: ScanResult) -> list[tuple[str, list[str]]]:
    """Each reason with its places, such as "a.py:3 SIM118". Differences come first, then the commonest."""
    places: dict[str, list[str]] = {}
    for each in result.unproven_sites:
        rule = f" {each.site.rule}" if result.has_rules else ""
        places.setdefault(each.reason, []).append(f"{each.site.file}:{each.site.line}{rule}")
    return sorted(places.items(), key=lambda pair: (" differ" not in pair[0], -len(pair[1]), pair[0]))


def listed(names: Sequence[str], most: int) -> str:
    """The first names, each cut to a line, and a count of the rest."""
    return some_of([*map(clipped, names[:most]), *names[most:]], most)


def _in_test_code(result: ScanResult) -> str:
    files = Counter(safe.site.file for safe in result.safe_sites if safe.in_test)
    if not files:
        return ""
    named = [f"{clipped(file)} ({count:,})" for file, count in files.most_common(NAMED_FILES)]
    if len(files) > NAMED_FILES:
        named.append(f"and {counted(len(files) - NAMED_FILES, 'more file')}")
    return (
        f"{files.total():,} of them {'is' if files.total() == 1 else 'are'} in test code, "
        f"where a weakened assertion passes silently: {', '.join(named)}."
    )


def evidence(finding: Finding, named_tests: int) -> list[str]:
    """The tests that changed or the witness, and how far the finding was reduced, for a site's message."""
    lines = [f"  {clipped(test)}" for test in finding.tests[:named_tests]]
    if len(finding.tests) > named_tests:
        lines.append(f"  and {len(finding.tests) - named_tests:,} more")
    if finding.witness:
        lines += ["No test noticed. To see it, run this in the project's folder:", finding.witness.command]
        lines += ["Before:", finding.witness.before or "(no output)"]
        lines += ["After:", finding.witness.after or "(no output)"]
    if not finding.minimal:
        lines.append(
            f"The search stopped at {counted(len(finding.sites), 'site')}: this one may be innocent."
        )
    elif len(finding.sites) > 1:
        lines.append(f"It takes {len(finding.sites):,} fixes together.")
    return lines


def brief(finding: Finding) -> str:
    """A finding in one line, such as "F401 changes behavior at shop/cart.py:3"."""
    place = "".join(f" at {site.file}:{site.line}" for site in finding.sites[:1])
    others = f" and {counted(len(finding.sites) - 1, 'more site')}" if finding.sites[1:] else ""
    return f"{' with '.join(finding.rules)} {KINDS[finding.kind]}{place}{others}"


def verdict_words(rule: RuleResult, result: ScanResult) -> str:
    """A rule's verdict as a table shows it. One whose every finding is under `accept` reads "accepted"."""

    def named_by(findings: tuple[Finding, ...]) -> bool:
        return any(rule.rule in (f.rule, *(site.rule for site in f.sites)) for f in findings)

    if rule.verdict is Verdict.FINDING and named_by(result.accepted) and not named_by(result.findings):
        return "accepted"
    return rule.verdict.replace("-", " ")


def count_columns(rules: Sequence[RuleResult]) -> dict[str, Callable[[RuleResult], int]]:
    """By heading, the numbers in a table of these rules. The rarer columns show only if they have any."""
    rarer = {"Unproven": attrgetter("unproven"), "Still reported": attrgetter("left_behind")}
    usual = {"Fixes": attrgetter("sites"), "In safe patch": attrgetter("in_safe_patch")}
    return {**usual, **{heading: count for heading, count in rarer.items() if any(map(count, rules))}}


def match_state(match: UpstreamMatch) -> str:
    return f"{match.state}; advisory: said to be fixed in {match.fixed_in}" if match.fixed_in else match.state


def spend_line(spend: Spend) -> str:
    """What the models cost, as a sentence. Empty if none was asked."""
    total = spend.total
    if not (total.calls or total.cached):
        return ""
    facts = [counted(total.calls, "call"), counted(total.input_tokens + total.output_tokens, "token")]
    if total.unpriced < total.calls:
        facts.append(f"${total.dollars:,.4f}")
    if total.unpriced:
        facts.append(f"the price of {counted(total.unpriced, 'call')} unknown")
    if total.cached:
        facts.append(f"{counted(total.cached, 'answer')} from the cache")
    return f"Model: {', '.join(facts)}."
