"""Whether the statements that an existing test gains leave its own statements meaning what they did."""

import re
from collections.abc import Iterator, Sequence

from fixhunt.languages.guards import Step

_ALIAS = re.compile(r"[^=]*=[\w\s.:@$]*")
_FIRST_NAME = re.compile(r"[\w@$]*")


def interferences(steps: Sequence[tuple[Step, bool]]) -> Iterator[str]:
    """`steps` are the test's statements in order, each with whether it is new."""
    old = [step for step, is_new in steps if not is_new]
    local = {name for step in old for name in step.binds}
    outer = {name for step in old for name in step.reads} - local
    own: set[str] = set()  # names that hold what only the new statements know
    for index, (step, is_new) in enumerate(steps):
        if not is_new:
            own -= step.binds
            continue
        earlier = [each for each, is_new in steps[:index] if not is_new]
        later = [each for each, is_new in steps[index:] if not is_new]
        is_last = not later and not any(each.runs_later for each in earlier)
        needed = set() if is_last else _still_needed(earlier, later)
        if step.leaves:
            yield "may cut existing test code short: add only assertions and their input"
        elif step.binds & (needed | outer):
            yield "gives a new value to a name that existing test code reads: choose another name"
        elif not is_last and not _is_harmless(step, needed & local, own):
            yield "may change what existing test code checks: add a test of its own"
        if _ALIAS.fullmatch(step.code):
            own -= step.binds
        else:
            own |= step.binds


def _still_needed(earlier: Sequence[Step], later: Sequence[Step]) -> set[str]:
    """The names whose present value the test's own statements will yet read."""
    needed: set[str] = set()
    for step in reversed(later):
        needed = (needed - step.replaces) | step.reads
    return needed.union(*(step.captures for step in earlier))


def _is_harmless(step: Step, needed: set[str], own: set[str]) -> bool:
    """It is an assertion, or it prepares one without touching what the test still needs."""
    if step.asserts and not step.alters:
        return True
    if step.reads & needed:
        return False
    subject = _FIRST_NAME.match(step.code)
    works_on_its_own = bool(subject and subject[0] in own and not step.replaces)
    return works_on_its_own or (bool(step.binds) and not step.alters)
