"""Objections to a model's edits, before anything runs. Each is a sentence that the model can act on."""

from collections.abc import Callable, Iterator

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.fix import Changes
from fixhunt.languages.language import Read
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.guards.false_fixes import evasions, exits, swallowed, unproved_removal
from fixhunt.repair.guards.false_tests import staged_failures, weakened_tests
from fixhunt.repair.guards.files import forbidden_path, is_test_support, suspect_content
from fixhunt.repair.guards.powers import new_powers
from fixhunt.repair.guards.revision import Revision, UncheckableError, frames_in, revise

MAX_FILES = 20


def objection_to_test(changes: Changes, read: Read, event: ErrorEvent) -> str | None:
    """`changes` holds the edits that add the regression test, and `read` gives the files before them."""

    def objections(revision: Revision) -> Iterator[str]:
        if not is_test_file(revision.path):
            yield "is not a test file, and this step may only add a test"
        yield from weakened_tests(revision)
        yield from staged_failures(revision, event)
        yield from exits(revision)
        yield from new_powers(revision, in_test=True)

    return _first(changes, read, objections)


def objection_to_fix(changes: Changes, read: Read, event: ErrorEvent, test: str) -> str | None:
    """`changes` holds the fix alone, and `read` gives the files with the regression test, `test`, added."""

    def objections(revision: Revision) -> Iterator[str]:
        path = revision.path
        # A package may ship a folder named testing. Only its own code has run in production.
        in_test = is_test_file(path) and not (frames_in(path, event) and "testing/" in path)
        if path.casefold() == test.casefold():
            yield "is the regression test, which the fix must leave as it is"
        if in_test:
            yield from weakened_tests(revision)
            if is_test_support(path) or not revision.is_code or revision.added(lambda code: code.patches):
                yield "changes what the tests run against, and a fix belongs in the code itself"
        else:
            if revision.new is None and frames_in(path, event):
                yield "holds the failing code, and deleting it is no fix"
            yield from swallowed(revision, event)
            if frames_in(path, event):
                yield from unproved_removal(revision, read(test))
            yield from evasions(revision)
        yield from exits(revision)
        yield from new_powers(revision, in_test=in_test)

    return _first(changes, read, objections)


def _first(changes: Changes, read: Read, objections: Callable[[Revision], Iterator[str]]) -> str | None:
    if len(changes) > MAX_FILES:
        return f"The edits touch {len(changes)} files, and a repair may touch {MAX_FILES}."
    # No path is read before all are known to be harmless.
    for path in changes:
        if reason := forbidden_path(path):
            return f"{path[:200]!r} {reason}."
    for path, new in changes.items():
        if (old := read(path)) == new:
            continue
        try:
            reason = suspect_content(old, new) or next(objections(revise(path, old, new)), None)
        except UncheckableError as error:
            reason = str(error)
        if reason:
            return f"{path} {reason}."
    return None
