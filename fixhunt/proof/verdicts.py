"""How much evidence is enough for the safe patch. All of that rule is here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Fix
from fixhunt.domain.result import Coverage
from fixhunt.languages.examiner import Alters, Target
from fixhunt.languages.test_files import is_test_file

NO_SANDBOX = "it needs generated calls, which run only in a sandbox"


@dataclass(frozen=True, slots=True)
class Proof:
    """What speaks for a fix that made no difference. Either it has evidence, or a reason why not."""

    evidence: tuple[Evidence, ...] = ()
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Grounds:
    """What the steps showed. Without `targets`, only the tests could speak."""

    targets: Mapping[Fix, Target] | None = None
    ran: Mapping[Evidence, Collection[int]] = field(default_factory=dict)  # marks of the cases that agreed
    obstacles: Mapping[str, str] = field(default_factory=dict)  # by subject
    guilty_rules: Collection[str] = ()  # those with a finding in this project
    can_call: bool = True
    other_files: Mapping[str, Proof] = field(default_factory=dict)  # those that no examiner reads

    def proof_of(self, fix: Fix, coverage: Coverage) -> Proof:
        target = self.targets.get(fix) if self.targets else None
        if coverage is Coverage.SAME_SYNTAX_TREE:
            return Proof((Evidence.SYNTAX,))
        if target is None and fix.file in self.other_files:
            return self.other_files[fix.file]
        if self.targets is None:
            return self._by_tests_alone(fix, coverage)
        if target is None:
            return Proof(reason="fixhunt cannot tell whether anything runs this file")
        if target.obstacle:
            return Proof(reason=target.obstacle)
        if target.alters is Alters.NOTHING:
            return Proof((Evidence.SYNTAX,))
        steps = {
            step for step, ran in self.ran.items() if target.marks and all(m in ran for m in target.marks)
        }
        if coverage is Coverage.EXERCISED:
            steps.add(Evidence.TESTS)
        lack = self._lack(fix, target, steps)
        return Proof(reason=lack) if lack else Proof(tuple(step for step in Evidence if step in steps))

    def _by_tests_alone(self, fix: Fix, coverage: Coverage) -> Proof:
        if coverage is Coverage.UNKNOWN:
            return Proof(reason="fixhunt cannot tell whether a test ran it")
        if coverage is Coverage.NOT_EXERCISED:
            return Proof(reason="no test ran it")
        reason = self._suspicion(fix)
        return Proof(reason=reason) if reason else Proof((Evidence.TESTS,))

    def _lack(self, fix: Fix, target: Target, steps: Collection[Evidence]) -> str:
        """Why these steps are not enough for the fix. Empty if they are."""
        obstacle = self.obstacles.get(target.subject)
        if target.alters is Alters.DECLARATION:
            if Evidence.INTERFACE in steps:
                return ""
            return obstacle or self.obstacles.get(fix.file) or "importing its module does not run it"
        if Evidence.CALLS in steps:
            return ""
        is_callable = target.subject != fix.file and not is_test_file(fix.file)
        if is_callable and not self.can_call:
            return NO_SANDBOX
        if Evidence.VALUES in steps:
            # Nothing but the tests calls test code, so there is no more evidence to be had for it.
            return "" if is_test_file(fix.file) else self._suspicion(fix)
        if obstacle:
            return obstacle
        if any(mark in ran for ran in self.ran.values() for mark in target.marks):
            return "only a part of the changed code ran, or only one way of a changed condition"
        if Evidence.TESTS in steps:
            return "tests ran it, but what it did there could not be compared"
        return "no test and no generated call ran it" if is_callable else "no test ran it"

    def _suspicion(self, fix: Fix) -> str:
        """Passing tests are not enough for a rule that has done harm here. Hunks share no rule."""
        guilty = [rule for rule in fix.rules if rule in self.guilty_rules and rule != HUNK_RULE]
        return f"{guilty[0]} does harm elsewhere in this project, and only tests ran it" if guilty else ""
