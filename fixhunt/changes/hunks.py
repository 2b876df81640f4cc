"""The hunks between two versions of some files, as fixes."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from fixhunt.changes.source import FixSet
from fixhunt.domain.finding import HUNK_RULE, Site
from fixhunt.domain.fix import ALL_FOLLOW_UPS, Changes, Edit, Fix, Fixed, FollowUps, fixes_by_file, splice
from fixhunt.domain.result import ScanResult
from fixhunt.languages.language import Read
from fixhunt.planning.plan import CheckoutPlan, language_of
from fixhunt.trial.environment import Environment
from fixhunt.trial.patch import make_patch
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Workspace

_HEADER = re.compile(r"(?m)^(?:\+\+\+ b/(\d+)$\n)?@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_IMPORT = re.compile(rb"\s*(?:import\b|from \S+ import\b|(?:const|let|var)\b.*\brequire\(|#|//|$)")
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


def hunk_fixes(
    after: Changes,
    plan: CheckoutPlan,
    workspace: Workspace,
    record: ResultBuilder[ScanResult],
    prepared: Environment | None = None,
) -> FixSet:
    """The hunks that lead from the workspace to these text files, in the language of most of them.

    An environment that is `prepared` already is kept, if it suits them.
    """
    language, extensions = language_of(after, plan.settings)
    if not (language.name or plan.run.value):  # only a lock file, say; the project's tests still need finding
        language, extensions = language_of(workspace.files, plan.settings)
    dependencies = {file: text for file, text in after.items() if language.declares_dependencies(file)}
    if not prepared or prepared.language.name != language.name or dependencies:
        prepared = Environment(plan, language, workspace, record, dependencies)
    hunks = Hunks(after, workspace.read)
    code = {file for file in after if file.endswith(extensions) and workspace.read(file) is not None}
    return FixSet(
        environment=prepared,
        fixes=hunks.fixes,
        apply=hunks.apply,
        is_code=code.__contains__,
        independent=False,
    )


def is_text(content: bytes | None) -> bool:
    """Whether a patch can carry it. No file at all counts too."""
    return b"\0" not in (content or b"")


class Hunks:
    def __init__(self, after: Changes, read: Read) -> None:
        self._after = after
        self._read = read
        self.fixes = list(_hunks(after, read))
        # A file may differ in no line: in its mode, or by being there though it is empty.
        for file in sorted(after.keys() - {fix.file for fix in self.fixes}):
            site = Site(file, 1, 1, 1, HUNK_RULE, "no line changes")
            self.fixes.append(Fix((site,), (Edit(0, 0, b""),), 0, 0))
        self._by_file = fixes_by_file(self.fixes)

    def apply(self, fixes: Iterable[Fix], follow_ups: FollowUps = ALL_FOLLOW_UPS) -> Fixed:
        chosen = set(fixes)
        changes: dict[str, bytes | None] = {}
        for file in sorted({fix.file for fix in chosen}):
            source, own = self._read(file) or b"", self._by_file[file]
            if chosen.issuperset(own):
                changes[file] = self._after[file]
                continue
            text = _with_imports(source, own, chosen)
            if text != source:
                changes[file] = text
        return Fixed(changes)


def _with_imports(source: bytes, hunks: list[Fix], chosen: set[Fix]) -> bytes:
    """An import comes with the hunks that use it, and goes only when nothing does."""
    imports = [hunk for hunk in hunks if all(map(_IMPORT.match, _both_sides(hunk, source)))]
    edits = [hunk.edits[0] for hunk in hunks if hunk in chosen and hunk not in imports]
    code = splice(source, [*edits, *(Edit(hunk.start, hunk.end, b"") for hunk in imports)])
    used = set(_WORD.findall(b"\n".join(line for line in code.splitlines() if not _IMPORT.match(line))))
    before, after = (
        set(_WORD.findall(text)) for text in (source, splice(source, [h.edits[0] for h in hunks]))
    )
    for hunk in imports:
        old, new = (set(_WORD.findall(text)) for text in (source[hunk.start : hunk.end], hunk.edits[0].text))
        needed, blocked = used & (new - before), used & (old - after)
        if needed and blocked:
            edits.append(Edit(hunk.end, hunk.end, hunk.edits[0].text))
        elif needed or (hunk in chosen and not blocked):
            edits.append(hunk.edits[0])
    return splice(source, edits)


def _both_sides(hunk: Fix, source: bytes) -> list[bytes]:
    return [*source[hunk.start : hunk.end].splitlines(), *hunk.edits[0].text.splitlines()]


def _hunks(after: Changes, read: Read) -> Iterator[Fix]:
    files = sorted(after)
    # Numbers for names, so that none needs unquoting; and every file exists on both sides.
    numbered = {str(number): after[file] or b"" for number, file in enumerate(files)}
    patch = make_patch(numbered, lambda number: read(files[int(number)]) or b"", context=0)
    file, starts, new_lines = "", [0], list[bytes]()
    for match in _HEADER.finditer(patch):
        if match[1]:
            file = files[int(match[1])]
            starts = list(accumulate(map(len, _LINE.findall(read(file) or b"")), initial=0))
            new_lines = _LINE.findall(after[file] or b"")
        old, new = _lines(match[2], match[3]), _lines(match[4], match[5])
        start, end = starts[old.start], starts[old.stop]
        line = old.start + 1 if old else max(old.start, 1)
        new_line = new.start + 1 if new else max(new.start, 1)
        placed = (new_line, max(new.stop, new_line)) if new_lines else None
        message = f"{len(old)} lines out, {len(new)} in"
        site = Site(file, line, 1, max(old.stop, line), HUNK_RULE, message, new_lines=placed)
        yield Fix((site,), (Edit(start, end, b"".join(new_lines[new.start : new.stop])),), start, end)


def _lines(first: str, count: str | None) -> range:
    """0-based. An empty side names the line before it."""
    length = 1 if count is None else int(count)
    start = int(first) - (length > 0)
    return range(start, start + length)
