"""From what the survey, the experiment and the gate learned to each rule's state."""

from collections import Counter
from dataclasses import replace

from fixhunt.adopting.gate import STAYS_WITH_ITS_RULE, Gate
from fixhunt.adopting.survey import Survey
from fixhunt.domain.adoption import Adoption, RuleStanding, RuleState
from fixhunt.domain.result import ScanResult
from fixhunt.domain.text import some_of


def with_adoption(result: ScanResult, survey: Survey, gate: Gate) -> ScanResult:
    """The result with each rule's state, and with no patch unless the gate has passed it."""
    states = {rule: (RuleState.LEFT_OUT, reason) for rule, reason in survey.left_out.items()}
    states |= {rule: _state(rule, result, survey, gate) for rule in survey.rules}
    standings = tuple(
        RuleStanding(rule.id, state, survey.sites[rule.id], reason, "" if rule.name in rule.id else rule.name)
        for rule in survey.catalog.values()
        if rule.id in states
        for state, reason in [states[rule.id]]
    )
    lines = survey.configuration.lines_to_add(survey.to_turn_on(gate.adopted))
    result = replace(
        result,
        adoption=Adoption(standings, tuple(gate.configuration_files or ()), lines),
        # Two rules that undo each other do no harm as long as one of them stays off.
        findings=tuple(finding for finding in result.findings if not finding.partners),
        unproven_patch="",
        unproven_sites=tuple(each for each in result.unproven_sites if each.reason != STAYS_WITH_ITS_RULE),
        notes=tuple(dict.fromkeys([*result.notes, *_notes(survey, gate)])),
    )
    if gate.configuration_files is not None:
        return result
    rules = tuple(replace(rule, in_safe_patch=0) for rule in result.rules)
    return replace(result, rules=rules, safe_patch="", safe_sites=(), scanned_digests={})


def _state(rule: str, result: ScanResult, survey: Survey, gate: Gate) -> tuple[RuleState, str]:
    if rule in gate.refused:
        return gate.refused[rule]
    already = "it is on already" if rule in survey.enabled else ""
    if not survey.sites[rule]:
        return RuleState.CLEAN, already
    if rule in gate.adopted:
        return RuleState.FIXABLE, already
    if count := survey.unfixable[rule]:
        return RuleState.NEEDS_WORK, f"no fix for {_share(count, survey.sites[rule])}"
    if rule not in survey.fixes:
        return RuleState.LEFT_OUT, "--limit leaves it out"
    for finding in (*result.findings, *result.accepted):
        is_settled = finding.minimal or finding.confirmed
        if rule in finding.rules and finding.partners:
            others = [each for each in finding.rules if each != rule]
            return RuleState.LEFT_OUT, f"it contradicts {some_of(others)}"
        if is_settled and rule in (*finding.rules, *(site.rule for site in finding.sites)):
            site = next((site for site in finding.sites if site.rule == rule), finding.sites[0])
            return RuleState.HARMFUL, f"its fix does harm at {site.file}:{site.line}"
    return RuleState.NEEDS_WORK, _why_unproven(rule, result, survey.sites[rule])


def _why_unproven(rule: str, result: ScanResult, sites: int) -> str:
    doubts = [(each.site, each.reason) for each in result.unproven_sites]
    doubts += [(each.site, each.reason) for each in result.undecided_sites]
    own = [(site, reason) for site, reason in doubts if site.rule == rule and reason != STAYS_WITH_ITS_RULE]
    if not own:
        return "its fixes did not get into a tested patch"
    site, reason = own[0]
    return f"the fix is unproven for {_share(len(own), sites)} ({site.file}:{site.line}: {reason})"


def _share(count: int, sites: int) -> str:
    if count < sites:
        return f"{count:,} of its {sites:,} places"
    return "its 1 place" if sites == 1 else f"its {sites:,} places"


def _notes(survey: Survey, gate: Gate) -> list[str]:
    notes, tool = [], survey.linter.spec.id
    if gate.relaxed:
        notes.append(
            f"{tool} turns on {some_of(gate.relaxed)} by default, where the code is not clean yet."
            " The new configuration keeps that from failing the lint."
        )
    old = Counter({rule: survey.sites[rule] for rule in survey.enabled if rule not in gate.adopted})
    if old.total():
        rules = some_of([rule for rule, count in old.most_common() if count])
        notes.append(f"The project's own {tool} already reports {rules}. The patch does not mend that.")
    return notes
