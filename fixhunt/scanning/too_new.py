"""Finding the fixes that need a newer runtime than the project declares. No run here can show their harm."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise

from fixhunt.domain.fix import Changes, Fix, Fixed, fixes_by_file, splice
from fixhunt.languages.language import Read
from fixhunt.trial.reduce import minimize_groups

ApplyAll = Callable[[Sequence[Fix], Collection[Fix]], Fixed]  # the second are left out, with their follow-ups
Check = Callable[[Changes], Mapping[str, str]]  # by file, what it newly uses that is too new


def too_new_fixes(fixes: Sequence[Fix], apply: ApplyAll, check: Check, read: Read) -> dict[Fix, str]:
    """The fixes to leave out, each with its reason, so that the rest runs on the oldest declared runtime."""
    too_new: dict[Fix, str] = {}
    while True:
        by_file = fixes_by_file(fix for fix in fixes if fix not in too_new)
        reasons = check(apply([fix for own in by_file.values() for fix in own], too_new).changes)
        if not reasons:
            return too_new
        for file, reason in reasons.items():
            by_themselves = _by_themselves(by_file[file], check, read(file) or b"")
            too_new |= by_themselves or dict.fromkeys(_together(by_file[file], too_new, apply, check), reason)


def _by_themselves(fixes: Sequence[Fix], check: Check, source: bytes) -> dict[Fix, str]:
    """Those whose own edits are too new. That takes no call of the linter, but each check parses the file."""
    file = fixes[0].file
    edits = sorted({edit for fix in fixes for edit in fix.edits})
    if len(fixes) == 1:
        reason = check({file: splice(source, edits)}).get(file)
        return {fixes[0]: reason} if reason else {}
    overlap = any(first.end > second.start for first, second in pairwise(edits))
    if not overlap and not check({file: splice(source, edits)}):
        return {}
    middle = len(fixes) // 2
    return _by_themselves(fixes[:middle], check, source) | _by_themselves(fixes[middle:], check, source)


def _together(fixes: Sequence[Fix], left_out: Collection[Fix], apply: ApplyAll, check: Check) -> list[Fix]:
    """Those of the rules whose follow-ups are too new, or the hunks that only parse with each other."""

    def is_too_new(some: Sequence[Fix]) -> bool:
        # The other rules are left out too, or any fix in the file would bring theirs as follow-ups.
        rules = {rule for fix in some for rule in fix.rules}
        others = [fix for fix in fixes if rules.isdisjoint(fix.rules)]
        return bool(check(apply(some, [*left_out, *others]).changes))

    return minimize_groups(fixes, lambda fix: fix.rules[0], is_too_new)
