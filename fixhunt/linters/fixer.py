"""The one deterministic function from a set of fixes to changed files."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import ALL_FOLLOW_UPS, Changes, Fix, Fixed, FollowUps
from fixhunt.linters.diagnostics import fixes_in
from fixhunt.linters.draft import Draft
from fixhunt.linters.linter import Linter, Place, Report
from fixhunt.linters.rules import Selection

# Linters with a low limit stop in the middle of honest work, which is no cycle.
MIN_PASSES = 25

_Key = tuple[str, frozenset[Fix], FollowUps]


@dataclass(frozen=True, slots=True)
class _Settled:
    text: bytes
    fault: tuple[Kind, str] | None
    left_behind: Counter[str]
    passes: int


class Fixer:
    """Lints the project once, then applies any subset of the fixes found, follow-ups included."""

    def __init__(
        self, linter: Linter, selection: Selection, copy: Callable[[Changes], AbstractContextManager[Place]]
    ) -> None:
        self._linter = linter
        self._selection = selection
        self._copy = copy
        self._settled: dict[_Key, _Settled] = {}
        with copy({}) as place:
            self._report = linter.lint(place, selection)
            self._sources = {
                file: place.read(file) or b""
                for file, diagnostics in sorted(self._report.diagnostics.items())
                if any(diagnostic.edits for diagnostic in diagnostics)
            }
        self.fixes = [
            fix
            for file, source in self._sources.items()
            for fix in fixes_in(file, source, self._report.diagnostics[file])
        ]
        self.reports_anything = any(self._report.diagnostics.values())
        self.unreadable = {file: errors[0] for file, errors in self._report.errors.items()}
        self.spanning = self._report.spanning  # by rule: fixes left out for editing several files

    def keeping(self, rules: Collection[str]) -> "Fixer":
        """A fixer for these rules alone, follow-ups included."""
        return Fixer(self._linter, replace(self._selection, kept=frozenset(rules)), self._copy)

    def apply(self, fixes: Iterable[Fix], follow_ups: FollowUps = ALL_FOLLOW_UPS) -> Fixed:
        by_file: dict[str, set[Fix]] = {}
        for fix in fixes:
            by_file.setdefault(fix.file, set()).add(fix)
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
        )

    def _key(self, file: str, fixes: frozenset[Fix], follow_ups: FollowUps) -> _Key:
        """A file that settled in one pass had no follow-ups, so limiting them changes nothing."""
        known = self._settled.get((file, fixes, ALL_FOLLOW_UPS))
        return file, fixes, ALL_FOLLOW_UPS if known and known.passes == 1 else follow_ups.within(file)

    def _settle(self, keys: list[_Key]) -> None:
        passes = max(self._linter.spec.max_passes, MIN_PASSES)
        kind = Kind.BREAKS_BUILD if self._linter.spec.lint.compiles else Kind.BREAKS_SYNTAX
        drafts = {
            file: Draft(
                self._sources[file],
                self._report.diagnostics[file],
                {fix.edits for fix in fixes},
                partial(follow_ups.allow, file),
                passes,
            )
            for file, fixes, follow_ups in keys
        }
        while proposals := {file: draft.propose() for file, draft in drafts.items() if not draft.done}:
            for file, report, error in self._relint(proposals):
                if error is None:
                    drafts[file].accept(proposals[file], report.diagnostics.get(file, []))
                else:
                    drafts[file].reject(proposals[file], error, kind)
        for key in keys:
            draft = drafts[key[0]]
            self._settled[key] = _Settled(draft.text, draft.fault, draft.left_behind, draft.passes)

    def _relint(self, proposals: dict[str, bytes]) -> Iterator[tuple[str, Report, str | None]]:
        """Each file, a report that covers it, and the error that its proposal causes."""
        with self._copy(proposals) as place:
            report = self._linter.lint(place, self._selection, list(proposals))
        errors = {file: error for file in report.errors if (error := self._new_error(file, report))}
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
