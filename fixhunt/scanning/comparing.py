"""Getting a run whose verdict can be believed.

One rule holds here: silence counts only from a run in which every steady test and step had its turn, and
only against a baseline of which the same is true. A run that a flaky test cut short is made again.
"""

import re
from collections.abc import Callable

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation
from fixhunt.errors import FixhuntError
from fixhunt.planning.plan import BASELINE_TIMEOUT_SECONDS
from fixhunt.trial.baseline import timeout_after
from fixhunt.trial.reference import HANG, OUTPUT, Differences, Reference
from fixhunt.trial.trials import Trials

MAX_TRIES = 12
_TRY_STEP = 10_000  # keeps the numbers of further tries apart from those that callers ask for
_ONE_RUNNER = re.compile(
    r"(?:\w+=\S* +)*(?:\S*/)?(?:python[\d.]* -m (?:pytest|unittest|django)|pytest|rspec|node --test)"
    r"(?: [^;&|\n]*)?"
)


class Comparer:
    """Makes runs, and holds them against the reference."""

    def __init__(self, trials: Trials, reference: Reference) -> None:
        self.trials = trials
        self.reference = reference
        reference.may_have_steps = not _ONE_RUNNER.fullmatch(trials.command)
        self._baselines = 2
        self._discarded: list[Observation] = []
        self._harmless_edit: Callable[[], Changes] = dict
        self._from_a_build: Differences = frozenset()

    def expect_rebuilds(self, harmless_edit: Callable[[], Changes], differences: Differences) -> None:
        """Allow for these differences: a build that goes by content is slower and louder after any edit."""
        self._harmless_edit = harmless_edit
        self._from_a_build = differences

    def run(self, changes: Changes, only: Differences | None = None, number: int = 0) -> Observation:
        """A run that either shows a difference or went all the way. Another `number` is another run."""
        self.complete_the_reference()
        for attempt in range(MAX_TRIES):
            repeat = number + attempt * _TRY_STEP
            run = self.trials.start(changes, only, repeat).result()
            if self.reference.differences(run, only) & self._from_a_build:
                self._measure_a_rebuild()
                run = self.trials.start(changes, only, repeat).result()
            if any(run is discarded for discarded in self._discarded):
                continue
            if self.reference.differences(run, only) or self.reference.is_whole(run, only):
                return run
        raise self._never_whole()

    def differences(self, changes: Changes) -> Differences:
        """What a run of all tests shows. Nothing means that the changes are cleared."""
        return self.reference.differences(self.run(changes))

    def control(self, only: Differences | None, number: int) -> Observation:
        """One more run of the unmodified project, which the reference learns from."""
        plain = self.trials.start({}, only, number).result()
        self.reference.learn(plain, only)
        return plain

    def discard(self, run: Observation) -> None:
        """Tests were missing from it by chance, so it can neither blame nor clear anything."""
        self._discarded.append(run)

    def take_another_baseline(self) -> None:
        self.control(None, -self._baselines)
        self._baselines += 1

    def complete_the_reference(self) -> None:
        for _ in range(MAX_TRIES):
            if self.reference.is_whole(self.reference.observation):
                return
            self.take_another_baseline()
        if self.reference.stops_early or "&&" in self.trials.command:
            raise self._never_whole()
        # Every test runs. Any step after them runs for nobody, as after a test that always fails.
        self.reference.may_have_steps = False

    def _measure_a_rebuild(self) -> None:
        differences, self._from_a_build = self._from_a_build, frozenset()
        limit = BASELINE_TIMEOUT_SECONDS if HANG in differences else None
        rebuilt = self.trials.start(self._harmless_edit(), timeout=limit).result()
        if HANG in differences and rebuilt.seconds > 2 * self.reference.observation.seconds + 1:
            self.trials.allow_longer(timeout_after([rebuilt]))
        if OUTPUT in differences:
            self.reference.ignore_echo(rebuilt)

    def _never_whole(self) -> FixhuntError:
        return FixhuntError(
            f"In {MAX_TRIES} runs in a row, a flaky test kept other tests or steps from running.",
            "Leave the flaky tests out of the command, or let it go on after a failure.",
            "\n".join(sorted(self.reference.flaky)[:20]),
        )
