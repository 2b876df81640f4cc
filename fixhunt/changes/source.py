"""What a scan needs from a source of sites.

A source is a frozen dataclass that holds its own choices, and `scanning.plan` picks one. A source that only
knows files before and after gets its fixes from `hunks.hunk_fixes`.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from fixhunt.domain.finding import Finding, OffSwitch, Partner
from fixhunt.domain.fix import Apply, Fix, Fixed
from fixhunt.domain.result import ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.planning.plan import CheckoutPlan
from fixhunt.trial.environment import Environment
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Workspace

MAX_FIXES = 200_000


class FixSource(Protocol):
    def collect(
        self, plan: CheckoutPlan, workspace: Workspace, record: ResultBuilder[ScanResult]
    ) -> "FixSet":
        """Find the fixes, and leave the workspace as the project without any of them.

        What reports should say about the source, and about what it leaves out, goes into `record`.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class FixSet:
    """The fixes that a scan tries, and what their source knows about them."""

    environment: Environment  # in the fixes' language; the source may have run its set-up already
    fixes: list[Fix]
    apply: Apply
    is_code: Callable[[str], bool] = lambda file: True  # existing, and in the scan's language
    independent: bool = True  # any subset of the fixes makes sense by itself
    is_applied: bool = False  # the checkout has them, so they are judged as they are and never tidied
    faulty_rules: Callable[[], Collection[str]] = tuple  # a search suspects them first
    # Of some fixes, those that the source itself would not make for an older runtime, such as "3.8".
    only_for_newer: Callable[[str, Sequence[Fix]], Sequence[Fix]] = lambda runtime, fixes: ()
    # The fixes that the source wants out of a patch of just these, each with a reason. It may apply them.
    objections: Callable[[Sequence[Fix], Callable[[Sequence[Fix]], Fixed]], Mapping[Fix, str]] = (
        lambda fixes, apply: {}
    )
    off_switch: Callable[[str], OffSwitch | None] = lambda rule: None
    docs: Callable[[list[str]], Mapping[str, str]] = lambda rules: {}  # needs the sandbox still open

    def __post_init__(self) -> None:
        if len(self.fixes) > MAX_FIXES:
            raise too_many_fixes(f"{len(self.fixes):,}")

    def with_off_switches(self, finding: Finding) -> Finding:
        partners = tuple(Partner(each.rule, self.off_switch(each.rule)) for each in finding.partners)
        return replace(finding, off_switch=self.off_switch(finding.rule), partners=partners)


def too_many_fixes(count: str) -> FixhuntError:
    return FixhuntError(f"There are {count} fixes; the limit is {MAX_FIXES:,}.", "Choose fewer with --rules.")
