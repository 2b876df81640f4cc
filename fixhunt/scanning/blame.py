"""Pinning one difference on the fewest fixes, and making sure that it is no accident."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import log2

from fixhunt.domain.finding import Purpose
from fixhunt.domain.fix import Apply, Changes, Fix
from fixhunt.domain.observation import Observation
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Reach
from fixhunt.scanning.culprit import Culprit
from fixhunt.scanning.reach import reached_by, runs_outside_tests
from fixhunt.scanning.repeats import Repeated, repeat
from fixhunt.scanning.suspects import Suspects, narrow
from fixhunt.scanning.trail import Trail
from fixhunt.trial.patch import apply_patch, make_patch
from fixhunt.trial.reduce import minimize
from fixhunt.trial.reference import GENERAL_SIGNS, HANG, Reference, Signs
from fixhunt.trial.trials import OutOfBudgetError, Trials

# Runs that check a difference. A test that flips like a coin gets past each with even odds.
SCREENING_CHECKS, FLAKY_SUITE_CHECKS, STEADY_SUITE_CHECKS = 5, 12, 4
INTERMITTENT_TRIES = 5  # for each step of a search, when the difference does not show every time
_MAX_PAIRED = 5


@dataclass(frozen=True, slots=True)
class Blame:
    apply: Apply
    trials: Trials
    reference: Reference
    reach: Reach
    by_rule: bool  # stop at whole rules
    independent: bool  # False for hunks, some of which make no sense without others
    faulty_rules: Callable[[], Collection[str]]
    trail: Trail = field(default_factory=Trail)

    def for_fault(self, fixes: Sequence[Fix], file: str) -> Culprit:
        """The file doesn't parse, or never settles. That takes no run."""
        suspects = [fix for fix in fixes if fix.file == file]
        guilty = minimize(suspects, lambda subset: file in self.apply(subset).faults)
        fixed = self.apply(guilty)
        culprit = self._with_patch(
            Culprit(
                tuple(guilty),
                fixed.changes,
                minimal=True,
                fault=fixed.faults[file],
                loop=fixed.loops.get(file, ()),
            )
        )
        return replace(culprit, confirmed=self._via_git(culprit) == fixed.changes)

    def for_signs(self, fixes: Sequence[Fix], signs: Signs) -> Culprit | None:
        """None when the signs were a flaky test's, which is then set aside."""
        return replace(self, trail=Trail())._pin(fixes, signs)

    def _pin(self, fixes: Sequence[Fix], signs: Signs) -> Culprit | None:
        self._run([])  # the baseline, which has been run, opens the trail
        best = [self._culprit(fixes, signs, None, self._run(fixes))]  # for when the budget runs out
        try:
            # Until a suite has shown itself flaky, it is searched at once, as if it weren't.
            if not self.reference.is_doubted(signs) and (
                culprit := self._search(fixes, Repeated(signs), best)
            ):
                return culprit
            changes, heard = self.apply(fixes).changes, self._hearing(Purpose.REPEAT, fixes, None)
            screened = repeat(self.trials, self.reference, changes, signs, None, SCREENING_CHECKS, 1, heard)
            self.reference.set_aside(screened.chance, self._run(fixes))
            if not screened.signs:
                return None
            if (culprit := self._search(fixes, screened, best)) or screened.signs & self.reference.flaky:
                return culprit
        except OutOfBudgetError:
            return self._with_patch(best[0])
        cause = f"A difference came and went during the search: {', '.join(sorted(screened.signs)[:3])}."
        raise FixhuntError(cause, "Make that deterministic, or leave it out of the command.")

    def confirm(self, culprit: Culprit, only: Signs | None, checks: int) -> Culprit | None:
        """Apply the patch as a user would, and see the difference again."""
        culprit = self._with_patch(culprit)
        changes = self._via_git(culprit)
        heard = replace(self, trail=culprit.trail)._hearing(Purpose.CONFIRM, culprit.fixes, only)
        again = repeat(self.trials, self.reference, changes, culprit.signs, only, checks, 2, heard)
        if not again.signs:
            return None
        return replace(
            culprit, signs=again.signs, confirmed=True, checks=checks, intermittent=again.intermittent
        )

    def _search(self, fixes: Sequence[Fix], wanted: Repeated, best: list[Culprit]) -> Culprit | None:
        runs_at_start, tries = self.trials.runs, INTERMITTENT_TRIES if wanted.intermittent else 1

        def shown_by(subset: Sequence[Fix], only: Signs | None) -> Culprit | None:
            for number in range(0 if self.apply(subset).faults else tries):
                run = self._run(subset, only, number)
                seen = self.reference.signs(run, only) & (wanted.signs | {HANG})
                # A hunk that fails for want of another does not fail as the whole does.
                if seen and (self.independent or _errors(run) <= _errors(self._run(fixes))):
                    culprit = self._culprit(subset, seen, only, run)
                    best[0] = min(best[0], culprit, key=lambda each: len(each.fixes))
                    return culprit
            return None

        suspects = Suspects(list(fixes))
        if not self.by_rule:
            suspects = narrow(
                fixes,
                self.faulty_rules(),
                wanted.signs,
                self.reach,
                self.reference,
                lambda only: self._run([], only),
                lambda *a: bool(shown_by(*a)),
            )
        guilty = self._reduce(suspects.fixes, lambda subset: bool(shown_by(subset, suspects.only)))
        if not (culprit := shown_by(guilty, suspects.only)):
            return None
        best[0] = culprit = replace(culprit, minimal=culprit.minimal or not self.by_rule)
        # A search may take 2·log2(n) + 3 runs, of which one confirms, and one tries whatever is left.
        spare = int(2 * log2(len(fixes))) + 2 - (len(fixes) > 1) - (self.trials.runs - runs_at_start)
        if 2 * len(suspects.fixes) <= len(fixes):
            spare = min(spare, 2)  # that coverage led straight to it is evidence too
        return self.confirm(
            culprit, suspects.only, self._checks(culprit, max(spare, 0 if suspects.only else 1))
        )

    def _reduce(self, fixes: Sequence[Fix], differs: Callable[[Sequence[Fix]], bool]) -> list[Fix]:
        groups: dict[object, list[Fix]] = {}
        for fix in fixes:
            groups.setdefault(fix.rules[0] if self.by_rule else fix, []).append(fix)
        kept = minimize(list(groups.values()), lambda some: differs([fix for group in some for fix in group]))
        guilty = [fix for group in kept for fix in group]
        return guilty if self.independent else _without_innocent_pairs(guilty, differs)

    def _checks(self, culprit: Culprit, spare: int) -> int:
        if HANG in culprit.signs:
            return 0
        if self.reference.is_doubted(culprit.signs):
            return FLAKY_SUITE_CHECKS
        if culprit.signs <= GENERAL_SIGNS:
            return min(spare, 1)
        reach, tests = self.reach, culprit.signs
        unmet = all(
            reach.tests.get(fix) and not reached_by(reach, fix, tests) and not runs_outside_tests(reach, fix)
            for fix in culprit.fixes
        )
        return STEADY_SUITE_CHECKS if unmet else min(spare, STEADY_SUITE_CHECKS)

    def _run(self, fixes: Sequence[Fix], only: Signs | None = None, number: int = 0) -> Observation:
        run = self.trials.start(self.apply(fixes).changes, only, number).result()
        self._hearing(Purpose.SEARCH, fixes, only)(run, True)
        return run

    def _hearing(
        self, purpose: Purpose, fixes: Sequence[Fix], only: Signs | None
    ) -> Callable[[Observation, bool], None]:
        sites = sum(len(fix.sites) for fix in fixes)
        return lambda run, fixed: self.trail.note(self.reference, purpose, sites if fixed else 0, only, run)

    def _culprit(self, fixes: Sequence[Fix], signs: Signs, only: Signs | None, run: Observation) -> Culprit:
        return Culprit(
            tuple(fixes),
            self.apply(fixes).changes,
            len(fixes) == 1,
            signs=signs,
            before=self._run([], only),
            after=run,
            trail=self.trail,
        )

    def _with_patch(self, culprit: Culprit) -> Culprit:
        return replace(culprit, patch=make_patch(culprit.changes, self.trials.workspace.read))

    def _via_git(self, culprit: Culprit) -> Changes:
        return (
            apply_patch(culprit.patch, culprit.changes, self.trials.workspace.read) if culprit.patch else {}
        )


def _errors(run: Observation) -> set[str]:
    return set(re.findall(r"\b[A-Z]\w*Error\b", run.stdout + run.stderr))


def _without_innocent_pairs(fixes: list[Fix], differs: Callable[[Sequence[Fix]], bool]) -> list[Fix]:
    """Two hunks that need each other can't be left out one at a time, though both may be innocent."""
    pairs = combinations(fixes, 2) if 2 < len(fixes) <= _MAX_PAIRED else ()
    rests = ([fix for fix in fixes if fix not in pair] for pair in pairs)
    return next((_without_innocent_pairs(rest, differs) for rest in rests if differs(rest)), fixes)
