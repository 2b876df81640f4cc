"""A lead: a difference that a step saw with many fixes applied. It is no finding until a witness shows it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from fixhunt.domain.evidence import ProposedTest, SeenBy
from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation


def whole_output(run: Observation) -> object:
    return run.exit, run.stdout


@dataclass(frozen=True, slots=True, kw_only=True)
class Lead:
    seen_by: SeenBy
    subject: str  # leads of one subject are tried in turn, until one is a finding
    command: str  # the witness; empty if there can be none
    brief_command: str = ""  # shown in its place, if it too tells the guilty fixes' effect
    suspects: Sequence[Fix]  # likeliest first; the other fixes are searched only if these don't show it
    closest: Sequence[Fix] = ()  # those of them that are worth a try by themselves
    effect: str  # one sentence, for the finding
    kind: Kind = Kind.CHANGES_BEHAVIOR
    timeout: float = 30  # of the command
    repeats: int = 2  # of the command, with and without the fix; at least two
    doubt: str = ""  # why the difference is no finding even if it shows, as in "`items` is a tuple"
    # Runs the command with these changes, where that takes more than the tests' environment.
    run: Callable[[Changes], Observation] | None = None
    # What of a run of the command is compared.
    reading: Callable[[Observation], object] = whole_output
    as_test: Callable[[str], ProposedTest | None] = lambda printed: None
    # Whether some changes make the difference as the step saw it, for when the witness doesn't show it.
    replay: Callable[[Changes], bool] | None = None


class LadderStep(Protocol):
    """A way to compare the program with the unmodified one."""

    def leads(self, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        """The differences that these changes make. `fixes` are what they were made from."""
