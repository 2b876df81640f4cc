"""A finding: a fix shown to do harm, with its evidence."""

from dataclasses import dataclass
from enum import StrEnum

from fixhunt.domain.evidence import SeenBy, Witness
from fixhunt.domain.observation import Observation

HUNK_RULE = "hunk"  # stands in for the rule of a site that no linter reported


class Label(StrEnum):
    REAL = "real"
    INTENDED_CHANGE = "intended change"
    INTROSPECTION_ONLY = "introspection only"
    PROGRAM_BUG = "program bug"
    UNCLEAR = "unclear"


@dataclass(frozen=True, slots=True)
class Grade:
    label: Label
    quote: str = ""  # a sentence of the rule's documentation; empty if the model quoted none


@dataclass(frozen=True, slots=True)
class UpstreamMatch:
    """An issue or pull request that names the rule. It may be about another fault."""

    url: str
    title: str
    state: str  # "open", "closed" or "merged"
    fixed_in: str | None = None  # the release that its own text or milestone names


@dataclass(frozen=True, order=True, slots=True)
class Site:
    """Where a fix applies. Positions are 1-based in the unfixed file; the path is from the scanned folder."""

    file: str
    line: int
    column: int
    end_line: int
    rule: str
    message: str = ""
    safe: bool = True  # the linter's label, not a verdict
    new_lines: tuple[int, int] | None = (
        None  # of a hunk, its first and last in the changed file, if that exists
    )


class Kind(StrEnum):
    """What harm a fix does. In order of precedence: the first that fits is the one reported."""

    TOOL_CRASH = "tool-crash"
    BREAKS_SYNTAX = "fix-breaks-syntax"
    BREAKS_BUILD = "fix-breaks-build"
    CHANGES_BEHAVIOR = "fix-changes-behavior"
    NOT_FIXPOINT = "fix-not-fixpoint"
    INTRODUCES_DIAGNOSTIC = "fix-introduces-diagnostic"


class Standing(StrEnum):
    """How a finding stands beside another release of the linter."""

    NEW = "new"
    STILL_THERE = "still-there"
    FIXED = "fixed"


class Purpose(StrEnum):
    BASELINE = "baseline"  # with no fix
    SEARCH = "search"
    REPEAT = "repeat"  # to tell a difference from a flaky test
    CONFIRM = "confirm"  # of the culprit's patch, as `git apply` applies it


@dataclass(frozen=True, slots=True)
class SearchRun:
    """One run on the way to a finding. Each list of tests names only the first few."""

    number: int
    purpose: Purpose
    sites: int
    differed: bool
    selected: int | None = None  # how many tests it was held to; None for the whole command
    tests: tuple[str, ...] = ()
    changed: int = 0  # how many tests ended otherwise
    changed_tests: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class OffSwitch:
    """Lines to paste into the linter's configuration, so that it leaves a rule's fix alone."""

    file: str
    text: str


@dataclass(frozen=True, slots=True)
class Partner:
    """A further rule in a finding's loop: its fix and the others' undo or feed each other."""

    rule: str
    off_switch: OffSwitch | None = None


@dataclass(frozen=True, slots=True)
class Companion:
    """A further file of a program, which the linter leaves alone."""

    file: str
    text: str


@dataclass(frozen=True, slots=True)
class Reproducer:
    """A program that shows a finding by itself."""

    file: str
    program: str
    fixed_program: str
    runtime: str
    commands: tuple[str, ...] = ()  # show it without fixhunt
    cause: str = ""  # the hazard that a hunt exposed it with
    programs: int = 1  # how many of the hunt's programs had that cause
    apart: str | None = None  # why it is no sign of a faulty fix
    standing: Standing | None = None  # beside another release
    companions: tuple[Companion, ...] = ()

    @property
    def files(self) -> dict[str, str]:
        return {self.file: self.program} | {each.file: each.text for each in self.companions}

    @property
    def identity(self) -> str:
        """Tells two programs apart."""
        return self.program + "".join(f"\0{each.file}\0{each.text}" for each in self.companions)


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    kind: Kind
    sites: tuple[Site, ...]  # several when they only do harm together, or when the search was cut short
    patch: str
    effect: str  # one sentence on what changed, such as "2 tests that passed now fail."
    minimal: bool  # no single site can be left out
    confirmed: bool  # seen again after `git apply` of `patch`
    tests: tuple[str, ...] = ()  # those whose outcome changed
    before: Observation | None = None  # both None when no run was needed
    after: Observation | None = None
    off_switch: OffSwitch | None = None
    reproducer: Reproducer | None = None  # None in a scan, whose evidence is the project
    grade: Grade | None = None
    upstream: tuple[UpstreamMatch, ...] | None = None  # None when nothing was searched
    trail: tuple[SearchRun, ...] = ()  # a scan's runs that led to it
    partners: tuple[Partner, ...] = ()
    witness: Witness | None = None  # of a harm that the tests missed

    @property
    def seen_by(self) -> SeenBy:
        if self.witness:
            return self.witness.seen_by
        return SeenBy.TESTS if self.after else SeenBy.LINTER

    @property
    def rules(self) -> tuple[str, ...]:
        return self.rule, *(partner.rule for partner in self.partners)

    @property
    def is_labelled_safe(self) -> bool:
        return all(site.safe for site in self.sites)
