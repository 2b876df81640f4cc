"""The words for an adoption that the terminal and GitHub share."""

from fixhunt.domain.adoption import Adoption, RuleState
from fixhunt.domain.result import ScanResult
from fixhunt.report.phrases import counted, evidence_line, listed

TITLES = {
    RuleState.CLEAN: "Already clean",
    RuleState.FIXABLE: "Clean after fixes",
    RuleState.NEEDS_WORK: "Needs work by hand",
    RuleState.HARMFUL: "Harmful here",
    RuleState.LEFT_OUT: "Left out",
}


def adoption_headline(result: ScanResult) -> str:
    """One short line with no full stop, fit for a title."""
    adoption = result.adoption or Adoption()
    if result.problem and not result.safe_patch:
        return "Could not decide"
    if not adoption.rules:
        return "No further rules to try"
    if not (result.safe_patch or adoption.lines_to_add):
        return f"Nothing to turn on among {counted(len(adoption.rules), 'rule')}"
    fixes = f", with {counted(len(result.safe_sites), 'fix')}" if result.safe_sites else ""
    return f"{len(adoption.adopted):,} of {counted(len(adoption.rules), 'rule')} can be turned on{fixes}"


def patch_account(result: ScanResult) -> list[str]:
    """Sentences on what the patch holds, and what it rests on."""
    adoption = result.adoption or Adoption()
    sentences = []
    if adoption.configuration_files:
        sentences.append(f"The patch turns the rules on in {listed(adoption.configuration_files, 5)}.")
    if result.safe_sites:
        sentences.append(f"The patch has {evidence_line(result)}.")
    if result.safe_patch:
        tests = ", and the tests end as before" if result.runs else ""
        sentences.append(f"With all of it applied, these rules report nothing{tests}.")
    return sentences


def left_out_by_reason(adoption: Adoption) -> dict[str, list[str]]:
    by_reason: dict[str, list[str]] = {}
    for rule in adoption.in_state(RuleState.LEFT_OUT):
        by_reason.setdefault(rule.reason, []).append(rule.rule)
    return by_reason
