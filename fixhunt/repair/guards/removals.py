"""Fixes that only take code away. Deleting the failing line passes any test that asks for little."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from fixhunt.domain.error import ErrorEvent
from fixhunt.repair.guards.revision import Revision, UncheckableError, failing_functions, revise

# These hold for nearly any result, even in the form of a comparison.
_VAGUE = re.compile(
    r"(?i)(==|,|\(|\beql?) ?(none|nil|null|undefined|true|false)( ?, ?'')? ?\)?$"
    r"|equal[ (]+(none|nil|true|false) ?,"
    r"|\b(type ?\(|typeof |isinstance\(|anything\b|or )|\. (class|__class__)\b|\bANY\b(?!\()"
)
_SAME_SIDES = re.compile(r"assert (.+) == \1$|(?:\(|_equal) ?(.+?) ?, \2 ?\)?$|expect \( (.+) \) .*\( \3 \)$")
_STRING = re.compile(r"""(['"]).*?\1""")


def unproved_removal(revision: Revision, event: ErrorEvent, test: Revision) -> Iterator[str]:
    if not revision.is_code or _pins_a_value(test):
        return
    # An edit elsewhere in the file must not pass for what took the deleted line's place.
    if _only_removes(revision) or _only_removes(_in_failing_functions(revision, event)):
        yield (
            "only takes code away, and the test compares no result with an exact value that would miss it:"
            " mend the line instead of deleting it"
        )


def _only_removes(revision: Revision) -> bool:
    removes = Counter(revision.before.work) - Counter(revision.after.work)
    return bool(removes) and not revision.added(lambda code: [*code.work, *code.conditions, *code.raised])


def _in_failing_functions(revision: Revision, event: ErrorEvent) -> Revision:
    """The revision with only its edits to the functions that the error came through."""
    failing = {line for function in failing_functions(revision, event) for line in function.lines}
    old, new = ((content or b"").splitlines(keepends=True) for content in (revision.old, revision.new))
    lines: list[bytes] = []
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        # Lines that are only added belong with the line above them.
        touched = range(old_start + 1, old_end + 1) or [old_start]
        lines += old[old_start:old_end] if failing.isdisjoint(touched) else new[new_start:new_end]
    try:
        return revise(revision.path, revision.old, b"".join(lines))
    except UncheckableError:  # the edits can't be taken apart
        return revision


def _pins_a_value(test: Revision) -> bool:
    """Whether a statement that the regression test adds compares something with an exact value."""
    if not test.language:
        return False
    for statement in test.added(lambda code: code.work):
        bare = _STRING.sub("''", statement)
        is_comparison = re.search(test.language.compares_exactly, bare)
        if is_comparison and not _VAGUE.search(bare) and not _SAME_SIDES.search(statement):
            return True
    return False
