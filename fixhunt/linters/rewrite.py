"""The linter's own --fix, with each trouble pinned on the file that caused it."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixhunt.domain.finding import Kind
from fixhunt.errors import FixhuntError
from fixhunt.linters.caller import TIMEOUT_SECONDS, Caller, LinterCrashError, LinterTimeoutError
from fixhunt.linters.place import Place, as_arguments, batches, keep_unfixed, relative, restore_unfixed
from fixhunt.linters.rules import Selection

_SECONDS, _SECONDS_PER_FILE = 60, 5


@dataclass(frozen=True, slots=True)
class Rewritten:
    text: bytes
    trouble: Kind | None = None
    message: str = ""


def rewrite(
    caller: Caller, place: Place, selection: Selection, files: Sequence[str], *, restore: bool = False
) -> dict[str, Rewritten]:
    """With `restore`, the copy's files are unfixed again afterwards."""
    results: dict[str, Rewritten] = {}
    for batch in batches(files):
        keep_unfixed(place, batch)
        results |= _rewrite(caller, place, selection, batch)
        if restore:
            restore_unfixed(place, [file for file in batch if place.read_back(file) != place.read(file)])
    return results


def _rewrite(
    caller: Caller, place: Place, selection: Selection, files: Sequence[str]
) -> dict[str, Rewritten]:
    if not (fix := caller.spec.fix):
        raise FixhuntError(f"The spec of {caller.spec.id} does not say how it fixes files.", "Add `fix`.")
    variables = {**caller.variables(selection), "files": as_arguments(files)}
    try:
        done = caller.call(
            place, fix, variables, min(_SECONDS + _SECONDS_PER_FILE * len(files), TIMEOUT_SECONDS)
        )
    except (LinterCrashError, LinterTimeoutError) as error:
        if len(files) == 1:
            kind = Kind.TOOL_CRASH if isinstance(error, LinterCrashError) else Kind.NOT_FIXPOINT
            message = f"{error.cause}\n{error.detail}".strip()
            return {files[0]: Rewritten(place.read(files[0]) or b"", kind, message)}
        restore_unfixed(place, files)
        half = len(files) // 2
        first = _rewrite(caller, place, selection, files[:half])
        return first | _rewrite(caller, place, selection, files[half:])
    stderr = done.stderr.decode(errors="replace")
    troubles = {
        relative(match["file"], place): (kind, match.groupdict().get("reason") or match[0])
        for kind, pattern in [(Kind.NOT_FIXPOINT, fix.endless), (Kind.BREAKS_SYNTAX, fix.undone)]
        if pattern
        for match in pattern.finditer(stderr)
    }
    return {file: Rewritten(place.read_back(file) or b"", *troubles.get(file, (None, ""))) for file in files}
