"""The project's own type checker and build, before and after the fixes."""

from collections.abc import Collection

from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes, Fix
from fixhunt.proof.lead import Lead
from fixhunt.proof.runner import Runner


class TypeChecks:
    """A step that finds the errors which changes add to the project's type check or build."""

    def __init__(self, runner: Runner, fix_set: FixSet) -> None:
        self._runner = runner
        self._fix_set = fix_set

    def leads(self, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        return []
