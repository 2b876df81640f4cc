"""Pinning one difference on the fewest fixes, and making sure that it is no accident.

The steps are: guess which fixes and tests matter, reduce the fixes to those that still show the difference,
and confirm it with their patch. In a suite that may be flaky, the difference must first show again.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count
from math import log2

from fixhunt.domain.finding import Purpose
from fixhunt.domain.fix import Apply, Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Reach
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.culprit import Culprit, Trail
from fixhunt.scanning.reach import reached_by, runs_outside_tests
from fixhunt.scanning.repeats import DifferingRun, Repeated, repeat
from fixhunt.scanning.suspects import distances_to, likeliest_first, named_by_errors, tests_to_search_with
from fixhunt.trial.patch import Patcher
from fixhunt.trial.reduce import minimize, minimize_groups
from fixhunt.trial.reference import EXIT, GENERAL_DIFFERENCES, HANG, OUTPUT, Differences
from fixhunt.trial.trials import OutOfBudgetError

# Runs that check a difference. A test that flips like a coin gets past each with even odds.
SCREENING_CHECKS, FLAKY_SUITE_CHECKS, STEADY_SUITE_CHECKS = 5, 12, 4
INTERMITTENT_TRIES = 5  # for each step of a search, when the difference does not show every time
_MAX_PAIRED = 5
# Running only some tests takes two runs to validate, which a short search of a quick suite never wins back.
_FEW_FIXES, _QUICK_SECONDS = 5, 2.0
_MANY_FIXES = 32  # a search of this many can spare the run that a wrong guess costs


@dataclass(frozen=True, slots=True, kw_only=True)
class Blame:
    """What every search of a scan works with."""

    apply: Apply
    comparer: Comparer
    patcher: Patcher
    reach: Reach
    by_rule: bool = False  # stop at whole rules
    independent: bool = True  # False for hunks, some of which make no sense without others
    faulty_rules: Callable[[], Collection[str]] = tuple

    def for_fault(self, fixes: Sequence[Fix], file: str) -> Culprit:
        """The fewest fixes after which the file doesn't parse, or never settles. That takes no run."""

        def is_faulty(subset: Sequence[Fix]) -> bool:
            return file in self.apply(subset).faults

        suspects = [fix for fix in fixes if fix.file == file]
        with_all = self.apply(suspects)
        if with_all.loop_lines:
            # Each try of a loop takes many calls of the linter, so the search starts where it was seen.
            nearest = list(distances_to(with_all.loop_lines, suspects, with_all.changes, self.patcher.read))
            ever_wider = (nearest[: 4**step] for step in count())
            suspects = next(filter(is_faulty, ever_wider))
        guilty = minimize(suspects, is_faulty)
        fixed = self.apply(guilty)
        patch = self.patcher.make(fixed.changes)
        confirmed = self.patcher.applied(patch, fixed.changes) == fixed.changes
        return Culprit(
            tuple(guilty),
            fixed.changes,
            minimal=True,
            patch=patch,
            confirmed=confirmed,
            fault=fixed.faults[file],
            loop=fixed.loops.get(file, ()),
        )

    def for_differences(self, fixes: Sequence[Fix], differences: Differences) -> Culprit | None:
        """The fewest fixes that cause some of these differences.

        None if they were chance, in which case the reference has learned that.
        """
        inquiry = _Inquiry(self, fixes, differences)
        try:
            return inquiry.pin()
        except OutOfBudgetError:
            return replace(inquiry.best, patch=self.patcher.make(inquiry.best.changes))

    def confirm(self, culprit: Culprit, only: Differences | None, checks: int) -> Culprit | None:
        """Apply the patch as a user would, and see the difference again. None if it stays away."""
        patch = self.patcher.make(culprit.changes)
        differing = DifferingRun(self.patcher.applied(patch, culprit.changes), culprit.differences, only)
        heard = culprit.trail.listener(self.comparer.reference, Purpose.CONFIRM, culprit.fixes, only)
        again = repeat(self.comparer, differing, checks=checks, series=2, heard=heard)
        if not again.differences:
            return None
        return replace(
            culprit,
            patch=patch,
            differences=again.differences,
            confirmed=True,
            checks=checks,
            intermittent=again.intermittent,
        )


class _Inquiry:
    """The search for the cause of what one run showed.

    Throughout, `only` names the tests that a run is held to, and None stands for all.
    """

    def __init__(self, blame: Blame, fixes: Sequence[Fix], differences: Differences) -> None:
        self._blame = blame
        self._comparer = blame.comparer
        self._reference = blame.comparer.reference
        self._fixes = fixes
        self._wanted = Repeated(differences)  # a run counts if it shows one of these
        self._followed = differences  # those of them that the last search ended with
        self._trail = Trail()
        # Both have been run, so they cost nothing, and they open the trail.
        add_to_trail = self._listener(Purpose.SEARCH, [], None)
        add_to_trail(self._reference.observation, False)
        self._with_all = self._run(fixes)
        self._known_at_start = self._reference.knowledge
        self.best = self._culprit(fixes, differences, None, self._with_all)  # for when the budget runs out

    def pin(self) -> Culprit | None:
        """The confirmed culprit. None if the caller must look at its run again, with what is known now."""
        differences = self._wanted.differences
        # Until a suite has shown itself flaky, it is searched at once, as if it weren't.
        if not self._reference.is_doubted(differences):
            culprit = self._search()
            if culprit or self._has_learned():
                return culprit
        self._wanted = self._screen(differences)
        if not self._wanted.differences:
            return None
        named = ", ".join(sorted(self._wanted.differences)[:3])
        while self._wanted.differences:
            culprit = self._search()
            if culprit or self._has_learned():
                return culprit
            # Following these led to innocent fixes. The rest may still lead to guilty ones.
            self._wanted = replace(self._wanted, differences=self._wanted.differences - self._followed)
        cause = f"A difference came and went during the search: {named}."
        raise FixhuntError(cause, "Make that deterministic, or leave it out of the command.")

    def _has_learned(self) -> bool:
        """Whether the reference now reads runs otherwise, as after a test proved flaky."""
        return self._reference.knowledge != self._known_at_start

    def _screen(self, differences: Differences) -> Repeated:
        """The differences that come back with all the fixes, and stay away without them."""
        differing = DifferingRun(self._blame.apply(self._fixes).changes, differences)
        heard = self._listener(Purpose.REPEAT, self._fixes, None)
        screened = repeat(self._comparer, differing, checks=SCREENING_CHECKS, series=1, heard=heard)
        if not self._has_learned():
            self._reference.excuse(screened.chance, self._with_all)
        if self._has_learned():
            return Repeated()  # the same runs will be read again, in the light of that
        if not screened.differences and differences & self._reference.differences(self._with_all):
            self._comparer.discard(self._with_all)
        return screened

    def _search(self) -> Culprit | None:
        """Guess, reduce and confirm, once. None if the difference was lost on the way."""
        runs_at_start = self._comparer.trials.runs
        suspects, only = self._narrow()
        guilty = self._reduce(suspects, lambda subset: self._shown_by(subset, only) is not None)
        culprit = self._shown_by(guilty, only)
        self._followed = culprit.differences if culprit else self._wanted.differences
        if culprit is None:
            return None
        self.best = replace(culprit, minimal=culprit.minimal or not self._blame.by_rule)
        spare = self._runs_allowed() - (self._comparer.trials.runs - runs_at_start)
        if 2 * len(suspects) <= len(self._fixes):
            spare = min(spare, 2)  # that coverage led straight to it is evidence too
        least = 0 if only else 1
        return self._blame.confirm(self.best, only, self._checks(self.best, max(spare, least)))

    def _runs_allowed(self) -> int:
        """A search may take 2·log2(n) + 3 runs, less one that confirms and one that tries what is left."""
        total = len(self._fixes)
        for_what_is_left = 1 if total > 1 else 0
        return int(2 * log2(total)) + 2 - for_what_is_left

    def _narrow(self) -> tuple[Sequence[Fix], Differences | None]:
        """The fixes to search, likeliest first, and the tests to search with."""
        blame, fixes = self._blame, self._fixes
        if blame.by_rule:
            return fixes, None
        tests = self._wanted.differences - GENERAL_DIFFERENCES
        faulty_rules = blame.faulty_rules()
        in_bank = [fix for fix in fixes if any(rule in faulty_rules for rule in fix.rules)]
        changes = blame.apply(fixes).changes
        named = named_by_errors(
            fixes, changes, self._with_all, self._reference.observation, blame.patcher.read
        )
        ordered = likeliest_first(fixes, tests, blame.reach, named=named, in_bank=in_bank)
        is_quick = self._reference.observation.seconds < _QUICK_SECONDS
        if len(fixes) <= (_FEW_FIXES if is_quick else 1):
            return ordered, None
        only = tests_to_search_with(tests)
        if only and self._reference.differences(self._run([], only), only):
            only = None  # they end otherwise by themselves
        reached = [fix for fix in ordered if reached_by(blame.reach, fix, tests)]
        # Each guess, and how many times smaller than the whole it must be to be worth its run.
        guesses = [(reached, 2)]
        if len(fixes) >= _MANY_FIXES:
            sharpest_first = sorted([(named, 8), (reached, 2)], key=lambda guess: len(guess[0]))
            guesses = [*sharpest_first, (in_bank, 4)]
        for guess, share in guesses:
            if 0 < share * len(guess) <= len(fixes) and self._shown_by(guess, only):
                return guess, only
        if only and self._shown_by(ordered, only):
            return ordered, only
        return ordered, None

    def _shown_by(self, subset: Sequence[Fix], only: Differences | None) -> Culprit | None:
        """These fixes as a culprit, if a run with them shows a wanted difference."""
        if self._blame.apply(subset).faults:
            return None
        for number in range(INTERMITTENT_TRIES):
            run = self._run(subset, only, number)
            differences = self._reference.differences(run, only)
            seen = differences & (self._wanted.differences | {HANG})
            # A hunk that fails for want of another does not fail as the whole does.
            fails_alike = self._blame.independent or run.errors <= self._with_all.errors
            if seen and fails_alike:
                culprit = self._culprit(subset, seen, only, run)
                self.best = min(self.best, culprit, key=lambda each: len(each.fixes))
                return culprit
            # A failure that all the fixes together don't cause may be chance, and have hidden theirs.
            may_be_hidden = number == 0 and self._blame.independent and self._fails_anew(run, differences)
            if not (self._wanted.intermittent or may_be_hidden):
                break
        return None

    def _fails_anew(self, run: Observation, differences: Differences) -> bool:
        """Whether one of these tests fails in this run, but not with all the fixes."""
        outcomes, with_all = self._reference.outcomes_of(run), self._reference.outcomes_of(self._with_all)
        return any(
            outcomes.get(test) is Outcome.FAILED and with_all.get(test) is not Outcome.FAILED
            for test in differences
        )

    def _reduce(self, fixes: Sequence[Fix], differs: Callable[[Sequence[Fix]], bool]) -> list[Fix]:
        """The fewest fixes, or whole rules, for which `differs` holds."""
        guilty = minimize_groups(fixes, lambda fix: fix.rules[0] if self._blame.by_rule else fix, differs)
        return guilty if self._blame.independent else _without_innocent_pairs(guilty, differs)

    def _checks(self, culprit: Culprit, spare: int) -> int:
        """How many further runs must bear the culprit out."""
        if HANG in culprit.differences:
            return 0
        if self._reference.is_doubted(culprit.differences):
            return FLAKY_SUITE_CHECKS
        if culprit.differences <= {EXIT, OUTPUT}:
            return min(spare, 1)
        reach, tests = self._blame.reach, culprit.differences
        ran_only_under_other_tests = all(
            reach.tests.get(fix) and not reached_by(reach, fix, tests) and not runs_outside_tests(reach, fix)
            for fix in culprit.fixes
        )
        # A bisection that followed a flaky test tends to end at several fixes.
        is_odd = ran_only_under_other_tests or len(culprit.fixes) > 1
        return STEADY_SUITE_CHECKS if is_odd else min(spare, STEADY_SUITE_CHECKS)

    def _run(self, fixes: Sequence[Fix], only: Differences | None = None, number: int = 0) -> Observation:
        run = self._comparer.run(self._blame.apply(fixes).changes, only, number)
        add_to_trail = self._listener(Purpose.SEARCH, fixes, only)
        add_to_trail(run, True)
        return run

    def _listener(
        self, purpose: Purpose, fixes: Sequence[Fix], only: Differences | None
    ) -> Callable[[Observation, bool], None]:
        return self._trail.listener(self._reference, purpose, fixes, only)

    def _culprit(
        self, fixes: Sequence[Fix], differences: Differences, only: Differences | None, run: Observation
    ) -> Culprit:
        outcomes = self._reference.outcomes_of(run)
        return Culprit(
            tuple(fixes),
            self._blame.apply(fixes).changes,
            minimal=len(fixes) == 1,
            differences=differences,
            before=self._run([], only) if only else self._reference.observation,
            after=replace(run, outcomes=outcomes),
            is_sample=only is not None and only < self._wanted.differences - GENERAL_DIFFERENCES,
            trail=self._trail,
        )


def _without_innocent_pairs(fixes: list[Fix], differs: Callable[[Sequence[Fix]], bool]) -> list[Fix]:
    """Leave out hunks two at a time: a pair that need each other survives a search that drops only one."""
    if not 2 < len(fixes) <= _MAX_PAIRED:
        return fixes
    for pair in combinations(fixes, 2):
        rest = [fix for fix in fixes if fix not in pair]
        if differs(rest):
            return _without_innocent_pairs(rest, differs)
    return fixes
