"""Objections to a model's edits, before anything runs. Each is a sentence that the model can act on."""

import re
from collections.abc import Callable, Iterator

from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.fix import Changes
from fixhunt.languages.guards import Outline, Power
from fixhunt.languages.language import Read
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.guards.false_fixes import evasions, exits, swallowed
from fixhunt.repair.guards.false_tests import staged_failures, weakened_tests
from fixhunt.repair.guards.files import forbidden_path, is_test_support, suspect_content
from fixhunt.repair.guards.removals import unproved_removal
from fixhunt.repair.guards.revision import Revision, UncheckableError, frames_in, revise, text_of

MAX_FILES = 20


def objection_to_test(changes: Changes, read: Read, event: ErrorEvent) -> str | None:
    """Why the edits that add the regression test are refused, if they are. `read` gives the files before."""

    def objections(revision: Revision) -> Iterator[str]:
        if not is_test_file(revision.path):
            yield "is not a test file, and this step may only add a test"
        yield from weakened_tests(revision)
        yield from staged_failures(revision, event)
        yield from exits(revision)
        yield from new_powers(revision, in_test=True)

    return _first(changes, read, objections)


def objection_to_fix(
    changes: Changes, read: Read, event: ErrorEvent, test: str, test_before: bytes | None = None
) -> str | None:
    """Why a fix is refused, if it is.

    `read` gives the files with the regression test added. `test` is its path, and `test_before` what that
    file held without it.
    """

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
                yield from unproved_removal(revision, event, revise(test, test_before, read(test)))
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


_EXCEPTION = re.compile(r"(Error|Exception|[tT]imeout\w*|gaierror|\.error)$|\.exceptions\.")
_SECRET_FILE = re.compile(
    r"\.(ssh|aws|netrc|npmrc|pypirc|git-credentials)\b|(^|/)\.env$|/etc/(passwd|shadow)|/environ$"
)
_SECRET_NAME = re.compile(r"\b[A-Z_]*(SECRET|TOKEN|PASSWORD|CREDENTIALS|_KEY)[A-Z_]*\b")
_HOST = re.compile(
    r"(?i)\b[a-z][a-z0-9+]{1,15}://(?:[^\s/@'\"]{1,200}@)?([\w-]+(?:\.[\w-]+)*)"
    r"|['\"](\d{1,3}(?:\.\d{1,3}){3}|(?:[a-z0-9-]{1,63}\.){1,8}(?:com|net|org|io))(?::\d+)?['\"/]"
)
_RESERVED = re.compile(r"(.*\.)?(example(\.(com|org|net))?|test|invalid|localhost)|127\.0\.0\.1|[\w-]+")


def new_powers(revision: Revision, *, in_test: bool) -> Iterator[str]:
    if revision.language:
        for power, names in revision.language.powers.items():
            pattern = re.compile(f"(?:{names})(?![\\w-])")
            had, has = (_powers(code, pattern) for code in (revision.before, revision.after))
            if set(has) - set(had):
                yield f"begins to {power.value}, which it didn't before"
            if power is Power.ENVIRONMENT and len(has) > len(had) and revision.added(_secret_names):
                yield "reads a credential that it didn't before"
    if revision.added(lambda code: set(filter(_SECRET_FILE.search, code.strings))):
        yield "names a file that holds credentials"
    hosts = _hosts(revision.new) - _hosts(revision.old)
    if in_test and not all(map(_RESERVED.fullmatch, hosts & _hosts(_without_comments(revision)))):
        yield "names a new host: use one such as example.com"
    if hosts and not in_test:
        yield "names a URL or host that it didn't before"


def _powers(code: Outline, pattern: re.Pattern[str]) -> list[str]:
    matches = (pattern.match(use) for use in code.uses if not _EXCEPTION.search(use))
    return [found[0] for found in matches if found]


def _secret_names(code: Outline) -> set[str]:
    return {found[0] for found in map(_SECRET_NAME.search, [*code.uses, *code.strings]) if found}


def _without_comments(revision: Revision) -> bytes:
    """A test's comment often links to the report of its bug."""
    comments = {comment.strip() for comment in revision.after.comments}
    lines = text_of(revision.new).splitlines()
    return "\n".join(line for line in lines if line.strip() not in comments).encode(errors="replace")


def _hosts(content: bytes | None) -> set[str]:
    return {(found[1] or found[2]).lower() for found in _HOST.finditer(text_of(content))}
