"""The runs that lead to one culprit, kept so that a reader can follow the search."""

from collections.abc import Callable, Sequence

from fixhunt.domain.finding import Purpose, SearchRun
from fixhunt.domain.fix import Fix
from fixhunt.domain.observation import Observation
from fixhunt.trial.reference import GENERAL_SIGNS, Reference, Signs

FIRST_RUNS, LAST_RUNS = 20, 40  # how a search began, and how it ended
NAMED_TESTS = 5
NAME_CHARACTERS = 300


class Trail:
    """It only hears of runs, so it never causes one."""

    def __init__(self) -> None:
        self._runs: list[SearchRun] = []
        self._heard: dict[int, Observation] = {}  # holding each keeps its id from being used again

    def note(
        self, reference: Reference, purpose: Purpose, sites: int, only: Signs | None, run: Observation
    ) -> None:
        """A memoized run is asked for many times, and counts once."""
        if id(run) in self._heard:
            return
        self._heard[id(run)] = run
        signs = reference.signs(run, only)
        changed = sorted(signs - GENERAL_SIGNS)
        self._runs.append(
            SearchRun(
                number=len(self._runs) + 1,
                purpose=purpose if sites else Purpose.BASELINE,
                sites=sites,
                differed=bool(signs),
                selected=len(only) if only else None,
                tests=_named(sorted(only or ())),
                changed=len(changed),
                changed_tests=_named(changed),
            )
        )

    def listener(
        self, reference: Reference, purpose: Purpose, fixes: Sequence[Fix], only: Signs | None
    ) -> Callable[[Observation, bool], None]:
        """Notes each run that it is given, which was made either with these fixes or with none."""
        sites = sum(len(fix.sites) for fix in fixes)
        return lambda run, fixed: self.note(reference, purpose, sites if fixed else 0, only, run)

    @property
    def runs(self) -> tuple[SearchRun, ...]:
        """The middle of a long search is left out, as the numbers show."""
        return (*self._runs[:FIRST_RUNS], *self._runs[FIRST_RUNS:][-LAST_RUNS:])


def _named(tests: list[str]) -> tuple[str, ...]:
    return tuple(test[:NAME_CHARACTERS] for test in tests[:NAMED_TESTS])
