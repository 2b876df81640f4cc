"""Pinning one difference on the fewest fixes, and making sure that it is no accident."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import log2

from fixhunt.domain.fix import Apply, Changes, Fix
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Reach
from fixhunt.scan.culprit import Culprit
from fixhunt.scan.reach import reached_by, runs_outside_tests
from fixhunt.trial.patch import apply_patch, make_patch
from fixhunt.trial.reduce import minimize
from fixhunt.trial.reference import GENERAL_SIGNS, HANG, Reference, Signs
from fixhunt.trial.trials import OutOfBudgetError, Trials

# Rounds of one run with the patch and one without. A test that flips like a coin survives one round in four.
SCREENING_ROUNDS = 3
FLAKY_SUITE_ROUNDS = 6
STEADY_SUITE_ROUNDS = 2

MAX_SELECTED_TESTS = 100
# Running only some tests takes two runs to validate, which a short search of a quick suite never wins back.
_FEW_SUSPECTS, _QUICK_SECONDS = 5, 2.0


@dataclass(frozen=True, slots=True)
class Blame:
    apply: Apply
    trials: Trials
    reference: Reference
    reach: Reach
    by_rule: bool  # stop at whole rules
    independent: bool  # False for hunks, some of which make no sense without others

    def for_fault(self, fixes: Sequence[Fix], file: str) -> Culprit:
        """The file doesn't parse, or never settles. That takes no run."""
        suspects = [fix for fix in fixes if fix.file == file]
        guilty = minimize(suspects, lambda subset: file in self.apply(subset).faults)
        fixed = self.apply(guilty)
        patch = make_patch(fixed.changes, self.trials.workspace.read)
        return Culprit(
            tuple(guilty),
            patch,
            True,
            self._via_git(patch, fixed.changes) == fixed.changes,
            fixed.faults[file],
        )

    def for_signs(self, fixes: Sequence[Fix], signs: Signs) -> Culprit | None:
        """None when the signs were a flaky test's, which is then set aside."""
        known = self._culprit(fixes, signs, None, minimal=len(fixes) == 1)
        runs_at_start = self.trials.runs
        try:
            if self.reference.flaky and not (signs := self._screen(fixes, signs)):
                return None
            suspects, only = self._narrow(fixes, signs)

            def differs(groups: Sequence[Sequence[Fix]]) -> bool:
                nonlocal known
                subset = [fix for group in groups for fix in group]
                if self.apply(subset).faults or not (seen := self._signs(subset, only) & (signs | {HANG})):
                    return False
                if not self.independent and self._errors(subset, only) - self._errors(fixes, None):
                    return False  # it fails for want of another hunk, not as the whole does
                if len(subset) < len(known.fixes):
                    known = self._culprit(subset, seen, only, minimal=len(subset) == 1)
                return True

            guilty = [fix for group in minimize(self._groups(suspects), differs) for fix in group]
            if not self.independent:
                guilty = _smallest_part(guilty, lambda part: differs([part]))
            seen = self._signs(guilty, only) & (signs | {HANG})
            known = self._culprit(guilty, seen, only, minimal=len(guilty) == 1 or not self.by_rule)
            rounds = self._rounds(known, len(fixes), self.trials.runs - runs_at_start)
            if confirmed := self.confirm(known, only, rounds):
                return confirmed
            flaky = len(self.reference.flaky)
            if not seen and self._screen(fixes, signs) and len(self.reference.flaky) == flaky:
                raise FixhuntError(
                    "A difference came and went during the search.", "Make the tests deterministic."
                )
            return None
        except OutOfBudgetError:
            return self._with_patch(known)

    def confirm(self, culprit: Culprit, only: Signs | None, rounds: int) -> Culprit | None:
        """Apply the patch as a user would, and see the difference again."""
        culprit = self._with_patch(culprit)
        changes = self._via_git(culprit.patch, self.apply(culprit.fixes).changes)
        signs = self._steady(changes, culprit.signs, only, rounds)
        return replace(culprit, signs=signs, confirmed=True, repeats=rounds) if signs else None

    def _rounds(self, culprit: Culprit, suspects: int, spent: int) -> int:
        if culprit.signs <= GENERAL_SIGNS:
            return 0
        if self.reference.flaky:
            return FLAKY_SUITE_ROUNDS
        plausible = any(
            reached_by(self.reach, fix, culprit.signs) or runs_outside_tests(self.reach, fix)
            for fix in culprit.fixes
        )
        # A search is allowed 2·log2(n) + 3 runs, two of them for the confirmation and for the rest.
        spare = int(2 * log2(suspects) + 1 - spent) // 2
        return max(min(spare, STEADY_SUITE_ROUNDS), 0) if plausible else STEADY_SUITE_ROUNDS

    def _steady(self, changes: Changes, signs: Signs, only: Signs | None, rounds: int) -> Signs:
        """The signs that show in every further run with the changes, and in none without."""
        for round_ in range(rounds + 1):
            if not signs:
                break
            patched = self.trials.start(changes, only, repeat=round_ + 1)
            plain = self.trials.start({}, only, repeat=round_ + 1).result() if round_ else None
            seen = self.reference.signs(patched.result(), only)
            if plain:
                self.reference.set_aside(self.reference.signs(plain, only), plain)
            # A run that was stopped says nothing about any one test.
            if HANG in signs or HANG not in seen:
                self.reference.set_aside(signs - seen, patched.result())
            signs -= self.reference.flaky
        return signs

    def _screen(self, fixes: Sequence[Fix], signs: Signs) -> Signs:
        """Weed out flaky tests before they can mislead a search."""
        if signs <= GENERAL_SIGNS and HANG in signs:
            return signs
        return self._steady(self.apply(fixes).changes, signs, None, SCREENING_ROUNDS)

    def _narrow(self, fixes: Sequence[Fix], signs: Signs) -> tuple[list[Fix], Signs | None]:
        """The fixes to search, likeliest first, and the tests to search with (None for all)."""
        tests = signs - GENERAL_SIGNS
        likely = [fix for fix in fixes if reached_by(self.reach, fix, tests)]
        rank = dict.fromkeys(likely, 0)
        # Then what runs on import or can't be seen running, and last what only other tests run.
        ordered = sorted(fixes, key=lambda fix: rank.get(fix, 1 if self._unattributed(fix) else 2))
        short = len(fixes) == 1 or (
            len(fixes) <= _FEW_SUSPECTS and self.reference.observation.seconds < _QUICK_SECONDS
        )
        if not tests or short:
            return ordered, None
        only = tests if len(tests) <= MAX_SELECTED_TESTS else None
        if only and self.reference.signs(self.trials.start({}, only).result(), only):
            only = None  # they end otherwise by themselves
        if self.by_rule or not likely or 2 * len(likely) > len(fixes):
            likely = []
        for suspects in filter(None, [likely, ordered]):
            if not self.apply(suspects).faults and self._signs(suspects, only) & signs:
                return suspects, only
        return ordered, None

    def _unattributed(self, fix: Fix) -> bool:
        return not self.reach.tests.get(fix) or runs_outside_tests(self.reach, fix)

    def _groups(self, fixes: Sequence[Fix]) -> list[list[Fix]]:
        groups: dict[object, list[Fix]] = {}
        for fix in fixes:
            groups.setdefault(fix.rules[0] if self.by_rule else fix, []).append(fix)
        return list(groups.values())

    def _signs(self, fixes: Sequence[Fix], only: Signs | None) -> Signs:
        changes = self.apply(fixes).changes
        return self.reference.signs(self.trials.start(changes, only).result(), only)

    def _errors(self, fixes: Sequence[Fix], only: Signs | None) -> set[str]:
        run = self.trials.start(self.apply(fixes).changes, only).result()
        return set(re.findall(r"\b[A-Z]\w*Error\b", run.stdout + run.stderr))

    def _culprit(self, fixes: Sequence[Fix], signs: Signs, only: Signs | None, *, minimal: bool) -> Culprit:
        before, after = (self.trials.start(c, only).result() for c in ({}, self.apply(fixes).changes))
        return Culprit(tuple(fixes), "", minimal, signs=signs, before=before, after=after)

    def _with_patch(self, culprit: Culprit) -> Culprit:
        return replace(
            culprit, patch=make_patch(self.apply(culprit.fixes).changes, self.trials.workspace.read)
        )

    def _via_git(self, patch: str, changes: Changes) -> Changes:
        return apply_patch(patch, changes, self.trials.workspace.read) if patch else {}


def _smallest_part(fixes: list[Fix], differs: Callable[[Sequence[Fix]], bool]) -> list[Fix]:
    """Two hunks that need each other can't be left out one at a time, though both may be innocent."""
    pairs = combinations(fixes, 2) if 2 < len(fixes) <= _FEW_SUSPECTS else ()
    rests = ([fix for fix in fixes if fix not in pair] for pair in pairs)
    return next((_smallest_part(rest, differs) for rest in rests if differs(rest)), fixes)
