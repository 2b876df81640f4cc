"""What a scan or a check learned. Renderers read it and decide nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from fixhunt.domain.adoption import Adoption
from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import HUNK_RULE, Finding, Site
from fixhunt.domain.observation import Observation
from fixhunt.domain.spend import Spend
from fixhunt.errors import FixhuntError

OWN_BUILD = "your own build"  # the origin of a tool that is no release


class Verdict(StrEnum):
    NO_DIFFERENCE = "no-difference"
    UNPROVEN = "unproven"  # none of its sites has evidence
    FINDING = "finding"
    UNDECIDED = "undecided"


class Coverage(StrEnum):
    """How much the tests' silence says about a site."""

    EXERCISED = "exercised"
    SAME_SYNTAX_TREE = "same_syntax_tree"
    NOT_EXERCISED = "not_exercised"
    UNKNOWN = "unknown"


class Conclusion(StrEnum):
    NO_DIFFERENCE = "no-difference"
    NO_FIXES = "no-fixes"
    UNPROVEN = "unproven"  # nothing was found, and no site has evidence
    FINDING = "finding"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class Tool:
    id: str
    version: str
    origin: str = ""  # why this release, such as "pinned in uv.lock"


@dataclass(frozen=True, slots=True)
class Problem:
    """Why something could not be done or decided. `detail` is untrusted program output."""

    cause: str
    remedy: str = ""
    detail: str = ""

    @classmethod
    def of(cls, error: FixhuntError) -> "Problem":
        return cls(error.cause, error.remedy, error.detail)

    def as_error(self) -> FixhuntError:
        return FixhuntError(self.cause, self.remedy, self.detail)


INTERRUPTION = Problem("Interrupted.")


@dataclass(frozen=True, slots=True)
class RuleResult:
    rule: str
    sites: int
    verdict: Verdict
    in_safe_patch: int = 0
    left_behind: int = 0  # sites in the safe patch that the linter still reports once it is applied
    unproven: int = 0


@dataclass(frozen=True, slots=True)
class SafeSite:
    site: Site
    coverage: Coverage
    in_test: bool = False
    evidence: tuple[
        Evidence, ...
    ] = ()  # empty if unproven fixes were asked for, and in a release's old scans


@dataclass(frozen=True, slots=True)
class UnprovenSite:
    """A site that made no difference, but has too little evidence for the safe patch."""

    site: Site
    coverage: Coverage
    reason: str
    in_test: bool = False


@dataclass(frozen=True, slots=True)
class UndecidedSite:
    """A site that is neither in a finding nor cleared."""

    site: Site
    reason: str


@dataclass(frozen=True, slots=True)
class SetAside:
    """A test that could not speak for or against any fix."""

    test: str
    reason: str


class Omission(StrEnum):
    """Why a fix that the linter would make was not tried."""

    SEVERAL_FILES = "several-files"
    OTHER_FILE_TYPE = "other-file-type"
    NO_RULE = "no-rule"
    OVERLAPPING_EDITS = "overlapping-edits"
    GENERATED = "generated"
    STORED_ELSEWHERE = "stored-elsewhere"
    LIMIT = "limit"


@dataclass(frozen=True, slots=True)
class LeftOut:
    """The fixes that were not tried for one reason."""

    reason: Omission
    fixes: int
    rules: tuple[str, ...]
    files: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ScanResult:
    tool: Tool | None = None
    command: str | None = None
    setup: str | None = None
    base: str | None = None  # the commit that sites and patches refer to, if that is not the checkout
    fixer: str | None = None  # the command whose hunks are the sites
    runs: int = 0
    seconds: float = 0.0
    rules: tuple[RuleResult, ...] = ()
    findings: tuple[Finding, ...] = ()
    accepted: tuple[Finding, ...] = ()  # known to fixhunt.yml: they fail nothing, and stay out of the patch
    safe_patch: str = ""
    safe_sites: tuple[SafeSite, ...] = ()
    unproven_patch: str = ""  # applies after the safe patch
    unproven_sites: tuple[UnprovenSite, ...] = ()
    undecided_sites: tuple[UndecidedSite, ...] = ()
    sites_by_file: Mapping[str, int] = field(default_factory=dict)  # all of them, undecided ones too
    scanned_digests: Mapping[str, str] = field(default_factory=dict)  # SHA-256 of each file in `safe_patch`
    set_aside: tuple[SetAside, ...] = ()
    left_out: tuple[LeftOut, ...] = ()  # each has a note too
    notes: tuple[str, ...] = ()  # sentences that every report shows
    tracker: str | None = None  # the linter's repository on GitHub
    runtime: str = ""  # looked up only if there are findings
    docs: Mapping[str, str] = field(default_factory=dict)  # of the rules with findings, if there is a judge
    spend: Spend = field(default_factory=Spend)
    problem: Problem | None = None
    adoption: Adoption | None = None  # set by `adopt`, whose safe patch has the new configuration too

    @property
    def has_rules(self) -> bool:
        """Whether the sites are a linter's fixes. Otherwise they are hunks, which no rule made."""
        has_hunks = self.tool is None and any(each.rule == HUNK_RULE for each in self.rules)
        return not (self.base or self.fixer or has_hunks)

    @property
    def site_noun(self) -> str:
        return "fix" if self.has_rules else "hunk"

    @property
    def short_base(self) -> str:
        """The start of the base commit's id. Empty if the patch applies to the checkout."""
        return (self.base or "")[:12]

    @property
    def conclusion(self) -> Conclusion:
        if self.findings:
            return Conclusion.FINDING
        if self.problem:
            return Conclusion.UNDECIDED
        verdicts = {rule.verdict for rule in self.rules}
        if self.adoption and self.safe_patch and not self.safe_sites:
            return Conclusion.NO_DIFFERENCE
        if not verdicts:
            return Conclusion.NO_FIXES
        has_evidence = Verdict.NO_DIFFERENCE in verdicts or any(safe.evidence for safe in self.safe_sites)
        lacks_evidence = any(rule.unproven for rule in self.rules)
        return Conclusion.UNPROVEN if lacks_evidence and not has_evidence else Conclusion.NO_DIFFERENCE

    @property
    def coverage(self) -> dict[Coverage, int]:
        return {label: sum(safe.coverage is label for safe in self.safe_sites) for label in Coverage}


@dataclass(frozen=True, slots=True)
class CheckResult:
    rule: str
    tool: Tool | None = None
    fixed: bool = False
    patch: str = ""
    before: Observation | None = None
    after: Observation | None = None
    finding: Finding | None = None
    problem: Problem | None = None

    @property
    def outcome(self) -> str | None:
        if self.problem:
            return None
        return self.finding.kind.value if self.finding else "no-difference" if self.fixed else "no-fix"
