"""Which of a linter's rules a project can turn on today."""

from dataclasses import dataclass
from enum import StrEnum


class RuleState(StrEnum):
    CLEAN = "clean"  # it has nothing to say
    FIXABLE = "fixable"  # it is clean once the patch is applied
    NEEDS_WORK = "needs-work"
    HARMFUL = "harmful"  # its fix has a finding here
    LEFT_OUT = "left-out"


@dataclass(frozen=True, slots=True)
class RuleStanding:
    rule: str
    state: RuleState
    sites: int = 0  # the places that it reports in the unmodified project; not counted if it is left out
    reason: str = ""  # a clause, such as "2 places have no fix"
    name: str = ""  # where the rule's id is only a code

    @property
    def is_adopted(self) -> bool:
        return self.state in (RuleState.CLEAN, RuleState.FIXABLE)


@dataclass(frozen=True, slots=True)
class LinesToAdd:
    """What a person has to put into a configuration that could not be edited."""

    file: str
    text: str
    reason: str  # a clause


@dataclass(frozen=True, slots=True)
class Adoption:
    rules: tuple[RuleStanding, ...] = ()
    configuration_files: tuple[str, ...] = ()  # those that the patch changes or creates
    lines_to_add: LinesToAdd | None = None

    @property
    def adopted(self) -> list[RuleStanding]:
        return [rule for rule in self.rules if rule.is_adopted]

    def in_state(self, state: RuleState) -> list[RuleStanding]:
        return [rule for rule in self.rules if rule.state is state]
