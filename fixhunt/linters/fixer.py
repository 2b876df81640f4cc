"""The one deterministic function from a set of fixes to changed files."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import ALL_FOLLOW_UPS, Changes, Fix, Fixed, FollowUps, fixes_by_file
from fixhunt.errors import FixhuntError
from fixhunt.linters.diagnostics import Diagnostic, Report, fixes_in
from fixhunt.linters.draft import Draft, Edits
from fixhunt.linters.hunks import edits_between
from fixhunt.linters.linter import Linter
from fixhunt.linters.notebooks import is_notebook, laid_out_like
from fixhunt.linters.place import Place
from fixhunt.linters.rules import Selection
from fixhunt.linters.tally import Tally

# Linters with a low limit stop in the middle of honest work, which is no cycle.
MIN_PASSES = 25

_Key = tuple[str, frozenset[Fix], FollowUps]


@dataclass(frozen=True, slots=True)
class _Settled:
    text: bytes
    fault: tuple[Kind, str] | None
    left_behind: Counter[str]
    unapplied: frozenset[Fix]
    loop: tuple[str, ...]
    loop_lines: tuple[int, ...]
    has_follow_ups: bool


class Fixer:
    """Lints the project once, then applies any subset of the fixes found, follow-ups included."""

    def __init__(
        self,
        linter: Linter,
        selection: Selection,
        copy: Callable[[Changes], AbstractContextManager[Place]],
        check_size: Callable[[Tally], None] | None = None,
    ) -> None:
        self._linter = linter
        self._selection = selection
        self._copy = copy
        self._settled: dict[_Key, _Settled] = {}
        with copy({}) as place:
            self._report = linter.lint(place, selection, check_size=check_size)
            self._sources = {
                file: place.read(file) or b""
                for file, diagnostics in sorted(self._report.diagnostics.items())
                if any(diagnostic.edits for diagnostic in diagnostics)
            }
        # What the linter's own --fix makes of each file. With one rule, linting may have had to learn that.
        self._own_results = {
            file: each.text for file, each in self._report.rewritten.items() if not each.trouble
        }
        self.fixes = [
            fix
            for file, source in self._sources.items()
            for fix in fixes_in(file, source, self._report.diagnostics[file])
        ]
        self.diagnostics = self._report.diagnostics  # by file, with or without a fix
        self.reports_anything = any(self._report.diagnostics.values())
        self.notes = list(dict.fromkeys(self._report.notes))
        self.unreadable = {file: errors[0] for file, errors in self._report.errors.items()}
        self.left_out = self._report.left_out

    def keeping(self, rules: Collection[str]) -> "Fixer":
        """A fixer for these rules alone, follow-ups included."""
        return Fixer(self._linter, replace(self._selection, kept=frozenset(rules)), self._copy)

    def only_for_newer(self, runtime: str, fixes: Iterable[Fix]) -> list[Fix]:
        """Those of the fixes that the linter would not make if it targeted this runtime, such as "3.8"."""
        targets = self._linter.spec.runtimes
        fixes = list(fixes) if targets else []
        for_this = {(file, each.edits) for file, each in self._remarks_for(runtime, fixes)}
        absent = [fix for fix in fixes if (fix.file, fix.edits) not in for_this]
        if not absent:
            return []
        # The project may configure a still older target, with fixes that only that one needs.
        for_newest = {(file, each.start) for file, each in self._remarks_for(targets[-1].version, absent)}
        return [fix for fix in absent if (fix.file, fix.start) in for_newest]

    def _remarks_for(self, runtime: str, fixes: Iterable[Fix]) -> list[tuple[str, Diagnostic]]:
        files = sorted({fix.file for fix in fixes})
        if not files:
            return []
        with self._copy({}) as place:
            report = self._linter.remarks(place, replace(self._selection, runtime=runtime), files)
        return [(file, each) for file, found in report.diagnostics.items() for each in found]

    def apply(self, fixes: Iterable[Fix], follow_ups: FollowUps = ALL_FOLLOW_UPS) -> Fixed:
        by_file = fixes_by_file(fixes)
        keys = {file: self._key(file, frozenset(by_file[file]), follow_ups) for file in sorted(by_file)}
        self._settle([key for key in keys.values() if key not in self._settled])
        settled = {file: self._settled[key] for file, key in keys.items()}
        left_behind: Counter[str] = Counter()
        for each in settled.values():
            left_behind.update(each.left_behind)
        return Fixed(
            {file: each.text for file, each in settled.items() if each.text != self._sources[file]},
            {file: each.fault for file, each in settled.items() if each.fault},
            left_behind,
            frozenset(fix for each in settled.values() for fix in each.unapplied),
            {file: each.loop for file, each in settled.items() if each.loop},
            {file: each.loop_lines for file, each in settled.items() if each.loop_lines},
        )

    def _key(self, file: str, fixes: frozenset[Fix], follow_ups: FollowUps) -> _Key:
        """Where a file had no follow-ups, limiting them changes nothing."""
        known = self._settled.get((file, fixes, ALL_FOLLOW_UPS))
        return file, fixes, ALL_FOLLOW_UPS if known and not known.has_follow_ups else follow_ups.within(file)

    def _settle(self, keys: list[_Key]) -> None:
        passes = max(self._linter.spec.max_passes, MIN_PASSES)
        kind = Kind.BREAKS_BUILD if self._linter.spec.lint.compiles else Kind.BREAKS_SYNTAX
        whole = {key[0] for key in keys if self._is_left_to_the_linter(*key)}
        self._ask_for_own_results([file for file, *_ in keys if file in whole or is_notebook(file)])
        drafts = {
            file: Draft(
                self._sources[file],
                self._report.diagnostics[file],
                {fix.edits for fix in fixes},
                partial(follow_ups.allow, file),
                passes,
                self._head_start(file) if file in whole else (),
            )
            for file, fixes, follow_ups in keys
        }
        while proposals := {file: draft.propose() for file, draft in drafts.items() if not draft.done}:
            for file, report, error in self._relint(proposals):
                if error is None:
                    drafts[file].accept(proposals[file], report.diagnostics.get(file, []))
                else:
                    drafts[file].reject(proposals[file], error, kind)
        for file, fixes, follow_ups in keys:
            draft = drafts[file]
            self._settled[file, fixes, follow_ups] = _Settled(
                self._as_written(file, draft.text),
                draft.fault,
                draft.left_behind,
                frozenset(fix for fix in fixes if fix.edits in draft.unapplied),
                draft.loop,
                draft.loop_lines,
                draft.has_follow_ups,
            )

    def _is_left_to_the_linter(self, file: str, fixes: frozenset[Fix], follow_ups: FollowUps) -> bool:
        """Only the linter knows how edits that it does not report go together. It can make all or none."""
        fixable = [found for found in self._report.diagnostics[file] if found.edits]
        return (
            all(found.diff == "near" for found in fixable)
            and {found.edits for found in fixable} == {fix.edits for fix in fixes}
            and follow_ups == ALL_FOLLOW_UPS
            and not self._selection.excluded
            and self._selection.kept is None
            and all(other != file for _, other, _ in self.left_out)
        )

    def _ask_for_own_results(self, files: list[str]) -> None:
        """What the linter's own --fix makes of these files. Where that fails, the drafts find out why."""
        files = [file for file in files if file not in self._own_results]
        if not files:
            return
        self._own_results |= {file: self._sources[file] for file in files}
        with suppress(FixhuntError), self._copy({}) as place:
            fixed = self._linter.fix(place, self._selection, files)
            self._own_results |= {file: each.text for file, each in fixed.items() if not each.trouble}

    def _head_start(self, file: str) -> Edits:
        return tuple(edits_between(self._sources[file], self._own_results[file]))

    def _as_written(self, file: str, text: bytes) -> bytes:
        """A linter writes all of a notebook's JSON anew."""
        is_changed_notebook = is_notebook(file) and text != self._sources[file]
        return laid_out_like(self._own_results[file], text) if is_changed_notebook else text

    def _relint(self, proposals: dict[str, bytes]) -> Iterator[tuple[str, Report, str | None]]:
        """Each file, a report that covers it, and the error that its proposal causes."""
        with self._copy(proposals) as place:
            report = self._linter.lint(place, self._selection, list(proposals))
        by_file = {file: self._new_error(file, report) for file in report.errors}
        errors = {file: error for file, error in by_file.items() if error}
        if not (errors and self._linter.spec.lint.compiles):
            yield from ((file, report, errors.get(file)) for file in proposals)
        elif len(proposals) == 1:
            yield next(iter(proposals)), report, next(iter(errors.values()))
        else:
            # A compiler's error can lie in another file than its cause.
            items = list(proposals.items())
            yield from self._relint(dict(items[: len(items) // 2]))
            yield from self._relint(dict(items[len(items) // 2 :]))

    def _new_error(self, file: str, report: Report) -> str | None:
        known, errors = self._report.errors.get(file, []), report.errors[file]
        return next((e for e in errors if e not in known), errors[0]) if len(errors) > len(known) else None
