"""What a repair came to. Renderers read it and decide nothing."""

from dataclasses import dataclass, field
from enum import StrEnum

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Problem, Tool
from fixhunt.domain.spend import Spend


class RepairOutcome(StrEnum):
    FIXED = "fixed"
    NOT_REPRODUCED = "not-reproduced"
    GAVE_UP = "gave-up"


@dataclass(frozen=True, slots=True)
class Rejection:
    """An answer of the model's that was turned down."""

    step: str  # "reproduce" or "fix"
    reason: str  # one sentence of fixhunt's own
    patch: str = ""
    detail: str = ""  # untrusted program output


@dataclass(frozen=True, slots=True)
class CallResult:
    """What the patched code gives for the call that crashed, or for a variation of it. Untrusted text."""

    call: str
    result: str  # such as "returns 0" or "raises KeyError: 'a'"
    is_variation: bool = False


@dataclass(frozen=True, slots=True)
class SideEffect:
    """Something that worked without the patch, and gives something else with it. Untrusted text."""

    effect: str  # one sentence
    command: str = ""  # a witness; without one, there is no `before` or `after` either
    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class Behavior:
    """What a patch was seen to do, beyond the tests' outcomes."""

    results: tuple[CallResult, ...] = ()
    side_effects: tuple[SideEffect, ...] = ()
    compared: tuple[Evidence, ...] = ()  # the steps that ran changed code, before and after


@dataclass(frozen=True, slots=True)
class RepairProof:
    before: Observation  # of the regression test without the fix
    after: Observation  # and with it
    other_tests: int | None  # that passed before and still do; None if the runner names none
    linter: Tool | None  # that had nothing new to say; None if the repository has none
    behavior: Behavior = field(default_factory=Behavior)
    test_was_corrected: bool = False  # by the model, after it saw what its fix gives


@dataclass(frozen=True, slots=True)
class RepairResult:
    outcome: RepairOutcome | None = None  # None if `problem` kept it from being decided
    attempts: int = 0  # fixes that the model proposed
    patch: str = ""  # for `git apply`: the fix and its test; empty unless fixed
    test: str | None = None  # the regression test's path, once it has reproduced the error
    test_patch: str = ""  # that test alone, which is worth handing over even without a fix
    title: str = ""  # the model's words, like the explanation
    explanation: str = ""
    proof: RepairProof | None = None
    rejections: tuple[Rejection, ...] = ()
    command: str | None = None
    setup: str | None = None
    runs: int = 0
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    spend: Spend = field(default_factory=Spend)
    problem: Problem | None = None
    provider_unavailable: bool = False  # it ended for a rate limit or an outage, so a later try may work
