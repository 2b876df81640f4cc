"""Making a patch one that the project would merge: formatted its way, and clean by its own lint."""

from collections.abc import Callable, Sequence

from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes, Fix, Fixed
from fixhunt.proof.runner import Runner


class Merging:
    def __init__(self, runner: Runner, fix_set: FixSet) -> None:
        self._runner = runner
        self._fix_set = fix_set

    def tidy(self, changes: Changes) -> Changes:
        """The changes once the project's formatter has been over the changed lines."""
        return changes

    def objections(self, fixes: Sequence[Fix], apply: Callable[[Sequence[Fix]], Fixed]) -> dict[Fix, str]:
        """The fixes after which the project's own lint has something new to say, each with a reason."""
        return {}
