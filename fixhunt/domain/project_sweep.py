"""What a linter's fixes did in a folder of real projects."""

from dataclasses import dataclass

from fixhunt.domain.finding import Finding, Standing
from fixhunt.domain.result import Conclusion, Problem, RuleResult, Tool


@dataclass(frozen=True, slots=True)
class ProjectFinding:
    project: str
    finding: Finding
    standing: Standing | None = None  # beside the other release, if that is known
    small: Finding | None = None  # the same fault in a program of one file


@dataclass(frozen=True, slots=True)
class SweptProject:
    name: str
    conclusion: Conclusion
    rules: tuple[RuleResult, ...] = ()
    findings: tuple[ProjectFinding, ...] = ()
    command: str | None = None
    setup: str | None = None
    notes: tuple[str, ...] = ()
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class RuleInProjects:
    rule: str
    projects: int
    sites: int
    safe: int
    unproven: int
    findings: int


@dataclass(frozen=True, slots=True)
class ProjectSweep:
    tool: Tool
    against: Tool | None
    projects: tuple[SweptProject, ...]
    seconds: float

    @property
    def findings(self) -> list[ProjectFinding]:
        """By rule, less those that the other release has too."""
        every = (each for project in self.projects for each in project.findings)
        kept = (each for each in every if each.standing is not Standing.STILL_THERE)
        return sorted(kept, key=lambda each: each.finding.rule)

    @property
    def still_there(self) -> int:
        return sum(len(project.findings) for project in self.projects) - len(self.findings)

    @property
    def rules(self) -> list[RuleInProjects]:
        """Those with the most findings first."""
        by_rule: dict[str, list[RuleResult]] = {}
        for project in self.projects:
            for result in project.rules:
                by_rule.setdefault(result.rule, []).append(result)
        guilty = [each.finding.rule for each in self.findings]
        rules = [
            RuleInProjects(
                rule,
                projects=len(results),
                sites=sum(each.sites for each in results),
                safe=sum(each.in_safe_patch for each in results),
                unproven=sum(each.unproven for each in results),
                findings=guilty.count(rule),
            )
            for rule, results in by_rule.items()
        ]
        return sorted(rules, key=lambda each: (-each.findings, each.rule))
