"""What a hunt learned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fixhunt.domain.finding import Finding
from fixhunt.domain.likelihood import ranked
from fixhunt.domain.result import Problem, Tool
from fixhunt.domain.spend import Spend

ONLY_UNSAFE = "its examples get only unsafe fixes"


@dataclass(frozen=True, slots=True)
class RuleHunt:
    rule: str
    programs: int = 0
    fixed: int = 0  # programs that ran, and in which the fix applied
    shown: tuple[Finding, ...] = ()  # one for each root cause, those that are listed apart included
    remark: str = ""  # why `fixed` is 0
    trouble: Problem | None = None  # what kept it from being hunted
    name: str = ""  # where the rule's id is only a code


@dataclass(frozen=True, slots=True)
class HuntResult:
    tool: Tool | None = None
    runtime: str = ""
    seed: int = 0
    seconds: float = 0.0
    rules: tuple[RuleHunt, ...] = ()
    against: Tool | None = None
    notes: tuple[str, ...] = ()
    spend: Spend = field(default_factory=Spend)
    problem: Problem | None = None
    known: tuple[Finding, ...] = ()  # what the bank has for this release, of rules that showed nothing now

    @property
    def findings(self) -> list[Finding]:
        """The likeliest to be met first."""
        return ranked(finding for rule in self.rules for finding in rule.shown if not _is_apart(finding))

    @property
    def apart(self) -> list[Finding]:
        """Differences that are no sign of a faulty fix."""
        return [finding for rule in self.rules for finding in rule.shown if _is_apart(finding)]

    def noting(self, *notes: str) -> "HuntResult":
        return replace(self, notes=(*self.notes, *notes))

    def with_findings(self, findings: Sequence[Finding]) -> "HuntResult":
        """The same findings in the same order, with more said about them."""
        fresh = dict(zip(map(id, self.findings), findings, strict=True))
        rules = (replace(r, shown=tuple(fresh.get(id(f), f) for f in r.shown)) for r in self.rules)
        return replace(self, rules=tuple(rules))


def _is_apart(finding: Finding) -> bool:
    return bool(finding.reproducer and finding.reproducer.apart)
