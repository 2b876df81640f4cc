"""Group testing: try the fixes together, take out what is to blame, and repeat until the rest is clean."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import log2

from fixhunt.domain.fix import NO_FOLLOW_UPS, Changes, Fix, Fixed, FollowUps
from fixhunt.languages.language import Language
from fixhunt.proof.pinning import NEEDS_ANOTHER
from fixhunt.scanning.blame import FLAKY_SUITE_CHECKS, Blame
from fixhunt.scanning.culprit import Culprit, findings_of
from fixhunt.trial.progress import Progress
from fixhunt.trial.reference import HANG
from fixhunt.trial.trials import OutOfBudgetError

MAX_GUILTY_SITES = 8  # of one rule, after which its other sites are no longer searched one by one


class Search:
    """Sorts fixes into culprits and cleared ones.

    What it has learned stays in `culprits` and `left_out`, also when it is cut short.
    """

    def __init__(
        self,
        blame: Blame,
        language: Language,
        progress: Progress,
        is_accepted: Callable[[Fix], bool] = lambda fix: False,
    ) -> None:
        self.culprits: list[Culprit] = []
        self.left_out: dict[Fix, str] = {}  # neither guilty nor cleared, and why
        self.withheld: set[Fix] = set()  # cleared, but not for the safe patch
        self.files_without_follow_ups: set[str] = set()
        self.tidy: Callable[[Changes], Changes] = lambda changes: changes  # the project's formatter
        self.out_of_budget = False
        self._blame = blame
        self._comparer = blame.comparer
        self._language = language
        self._progress = progress
        self._is_accepted = is_accepted
        self._has_cleared = False

    def apply(self, fixes: Sequence[Fix], also_left_out: Collection[Fix] = ()) -> Fixed:
        return self._with_harmless_follow_ups(also_left_out).apply(fixes)

    def try_each_rule(self, fixes: Sequence[Fix]) -> None:
        """Search each rule's fixes alone, to find the harm that another rule's fix would hide."""
        rules = sorted({rule for fix in fixes for rule in fix.rules})
        own = {rule: [fix for fix in fixes if rule in fix.rules] for rule in rules}
        alone = {rule: partial(self._with_follow_ups, FollowUps(frozenset({rule}))) for rule in rules}
        # All the first runs are started now, so that they go side by side.
        with suppress(OutOfBudgetError):
            for rule in rules:
                fixed = alone[rule]().apply(self._remaining(own[rule]))
                if fixed.changes and not fixed.faults:
                    self._comparer.trials.start(fixed.changes)
        for rule in rules:
            self._progress.stage(f"Trying {rule} by itself")
            self._sift(alone[rule], own[rule])

    def try_together(self, fixes: Sequence[Fix]) -> list[Fix]:
        """The fixes that make no difference, after a whole run of exactly those."""
        with suppress(OutOfBudgetError), self._comparer.trials.holding_back_one_run():
            safe = self._sift(self._with_harmless_follow_ups, fixes, stop_at_a_culprit=True)
            if self.culprits:
                # A follow-up can hide the harm of another fix. Once a search is on, that is worth a run.
                if not self._has_cleared and any(culprit.differences for culprit in self.culprits):
                    self._sift(partial(self._with_follow_ups, NO_FOLLOW_UPS), fixes)
                safe = self._sift(self._with_harmless_follow_ups, fixes)
            # Those checks may teach that the run which cleared the rest was cut short.
            while self._check_again():
                safe = self._sift(self._with_harmless_follow_ups, fixes)
            self._has_cleared = True
            return safe
        return self._salvage(fixes)

    def _with_follow_ups(self, follow_ups: FollowUps) -> Blame:
        def apply(fixes: Iterable[Fix], follow_ups: FollowUps = follow_ups) -> Fixed:
            fixed = self._blame.apply(fixes, follow_ups)
            return replace(fixed, changes=self.tidy(fixed.changes))

        return replace(self._blame, apply=apply)

    def _with_harmless_follow_ups(self, also_left_out: Collection[Fix] = ()) -> Blame:
        """Applies fixes with their follow-ups, but for those of a rule that is out of that file."""
        follow_ups = FollowUps.barring([*self.guilty(), *self.left_out, *self.withheld, *also_left_out])
        return self._with_follow_ups(
            replace(follow_ups, barred_files=frozenset(self.files_without_follow_ups))
        )

    def _sift(
        self, current_blame: Callable[[], Blame], fixes: Sequence[Fix], *, stop_at_a_culprit: bool = False
    ) -> list[Fix]:
        """Takes out culprits until the remaining fixes show no difference, and gives those.

        `current_blame` is asked anew in each round, since a culprit changes which follow-ups are made.
        """
        while True:
            remaining = self._remaining(fixes)
            if not remaining or (stop_at_a_culprit and self.culprits):
                return remaining
            blame = current_blame()
            fixed = blame.apply(remaining)
            if fixed.faults:
                for file in fixed.faults:
                    self._progress.stage(f"Finding the fixes that break {file}, or that never settle in it")
                    self._add(blame.for_fault(remaining, file))
                continue
            differences = self._comparer.differences(fixed.changes)
            if not differences:
                return remaining
            if self._set_aside_a_rule(blame, remaining):
                continue
            self._progress.stage("Searching for the cause of a difference")
            self._progress.expects(self._comparer.trials.seconds_for(2 * log2(len(remaining)) + 3))
            culprit = blame.for_differences(remaining, differences)
            if culprit:
                self._add(culprit)

    def _add(self, culprit: Culprit) -> None:
        if self._has_cleared and not self._blame.independent:
            # These hunks were cleared beside others, so all that they lack is one of those.
            self.left_out |= dict.fromkeys(culprit.fixes, NEEDS_ANOTHER)
        else:
            self.convict(culprit)

    def convict(self, culprit: Culprit) -> None:
        self.culprits.append(culprit)
        for finding in findings_of(culprit, self._language):
            self._progress.found(finding)

    def guilty(self) -> set[Fix]:
        return {fix for culprit in self.culprits for fix in culprit.fixes}

    def _remaining(self, fixes: Sequence[Fix]) -> list[Fix]:
        """The fixes still in question. Those of a rule that did harm come first, as the likeliest."""
        guilty = self.guilty()
        rules = {rule for fix in guilty for rule in fix.rules}
        remaining = (fix for fix in fixes if fix not in guilty and fix not in self.left_out)
        return sorted(remaining, key=lambda fix: rules.isdisjoint(fix.rules))

    def _set_aside_a_rule(self, blame: Blame, remaining: Sequence[Fix]) -> bool:
        """Leave out the rest of a rule that failed at site after site, if that rest still does harm."""
        if not blame.independent:
            return False
        searched = (culprit for culprit in self.culprits if culprit.differences and culprit.confirmed)
        unaccepted = (fix for culprit in searched for fix in culprit.fixes if not self._is_accepted(fix))
        for rule, guilty in Counter(rule for fix in unaccepted for rule in fix.rules).most_common():
            suspects = [fix for fix in remaining if rule in fix.rules]
            if guilty < MAX_GUILTY_SITES or not suspects:
                continue
            fixed = blame.apply(suspects)
            if fixed.faults or self._comparer.differences(fixed.changes):
                reason = f"{rule} did harm at {guilty} sites, and its other fixes together do harm too"
                self.left_out |= dict.fromkeys(suspects, reason)
                return True
        return False

    def _check_again(self) -> bool:
        """Holds findings from before the suite proved flaky to the higher bar. False if there are none."""
        if not self._comparer.reference.flaky:
            return False
        doubted = [
            culprit
            for culprit in self.culprits
            if culprit.confirmed and culprit.differences - {HANG} and culprit.checks < FLAKY_SUITE_CHECKS
        ]
        for culprit in doubted:
            again = self._blame.confirm(culprit, None, FLAKY_SUITE_CHECKS)
            index = self.culprits.index(culprit)
            if again:
                self.culprits[index] = again
            else:
                del self.culprits[index]
        return bool(doubted)

    def _salvage(self, fixes: Sequence[Fix]) -> list[Fix]:
        """Spend the last run on the fixes that no finding casts doubt on."""
        settled = (culprit for culprit in self.culprits if culprit.minimal)
        doubted = {rule for culprit in settled for fix in culprit.fixes for rule in fix.rules}
        remaining = self._remaining(fixes)
        innocent = [fix for fix in remaining if doubted.isdisjoint(fix.rules)]
        fixed = self.apply(innocent)
        with suppress(OutOfBudgetError):
            if not (fixed.faults or self._comparer.differences(fixed.changes)):
                self.out_of_budget |= len(innocent) < len(remaining)
                return innocent
        self.out_of_budget = True
        return []
