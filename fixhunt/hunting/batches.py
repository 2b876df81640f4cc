"""Trying many programs at once: one call of the linter's --fix, and one sandbox to run them in."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from fixhunt.domain.finding import Kind
from fixhunt.hunting.workbench import Workbench
from fixhunt.languages.dialect import Dialect, Ending, QuickRun
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.linters.caller import LinterCrashError
from fixhunt.linters.rules import Selection
from fixhunt.trial.normalize import normalize, without_positions

_BROKEN = {Ending.UNPARSED: Kind.BREAKS_SYNTAX, Ending.UNBUILT: Kind.BREAKS_BUILD}


@dataclass(frozen=True, slots=True)
class FixedProgram:
    """A program that the linter's fix did something to."""

    program: str
    fixed: str
    before: QuickRun
    after: QuickRun
    kind: Kind | None

    @property
    def runs(self) -> bool:
        return self.before.ending is Ending.OK

    @property
    def symptom(self) -> tuple[Kind | None, Ending, str]:
        return self.kind, self.after.ending, self.after.error


@dataclass(slots=True)
class BatchTester:
    """Fixes and runs programs for one rule, and remembers what became of each."""

    workbench: Workbench
    dialect: Dialect
    selection: Selection
    programs: int = 0  # tried
    fixed: int = 0  # of those, how many ran and had the fix applied
    _known: dict[str, FixedProgram | None] = field(default_factory=dict)

    def __call__(self, programs: Sequence[str], *, lint_too: bool = False) -> dict[str, FixedProgram]:
        """By program, less those that the fix leaves alone. `lint_too` finds errors in dead code."""
        fresh = [program for program in dict.fromkeys(programs) if program not in self._known]
        if fresh:
            tested = self._with_new_errors(self._test(fresh)) if lint_too else self._test(fresh)
            self._known |= dict.fromkeys(fresh) | {each.program: each for each in tested}
            self.programs += len(fresh)
            self.fixed += sum(each.runs for each in tested)
        return {each.program: each for each in map(self._known.get, programs) if each}

    def knows(self, program: str) -> bool:
        return program in self._known

    def knows_harmless(self, program: str) -> bool:
        known = self._known.get(program)
        return program in self._known and not (known and known.kind)

    def _test(self, programs: Sequence[str]) -> list[FixedProgram]:
        files, firsts = self.workbench.side_by_side(programs, self.dialect.extension)
        with self.workbench.workspace.copy(files) as copy:
            rewritten = self.workbench.linter.fix(copy, self.selection, firsts)
        touched = [
            (program, self._whole(program, rewritten[file].text), rewritten[file].trouble)
            for program, file in zip(programs, firsts, strict=True)
            if rewritten[file].trouble or rewritten[file].text != files[file]
        ]
        texts = list(dict.fromkeys([*(each[0] for each in touched), *(each[1] for each in touched)]))
        seen = dict(zip(texts, self.dialect.run_all(self.workbench, texts) if texts else [], strict=True))
        judged = (_judge(program, fixed, trouble, seen) for program, fixed, trouble in touched)
        return [replace(each, kind=None) if self._only_runs_otherwise(each) else each for each in judged]

    def _only_runs_otherwise(self, tested: FixedProgram) -> bool:
        """True of a stub, for which that is no harm."""
        file = ProgramFiles.of(tested.program, self.dialect.extension).file
        return tested.kind is Kind.CHANGES_BEHAVIOR and file.endswith(self.dialect.stub_extensions)

    def _whole(self, program: str, first_file: bytes) -> str:
        return ProgramFiles.of(program, self.dialect.extension).text(first_file.decode(errors="replace"))

    def _with_new_errors(self, tested: list[FixedProgram]) -> list[FixedProgram]:
        if self.workbench.program.build:
            return tested  # the compiler has looked already, and another look costs as much as the fix
        clean = [each for each in tested if each.runs and not each.kind and _changes_words(each)]
        after = self._errors([each.fixed for each in clean])
        before = self._errors([each.program for each in clean if after[each.fixed]])
        worse = {each for each in clean if after[each.fixed] and after[each.fixed] - before[each.program]}
        return [replace(each, kind=Kind.INTRODUCES_DIAGNOSTIC) if each in worse else each for each in tested]

    def _errors(self, programs: Sequence[str]) -> dict[str, Counter[str]]:
        files, firsts = self.workbench.side_by_side(programs, self.dialect.extension)
        found = {}
        if files:
            with self.workbench.workspace.copy(files) as copy, suppress(LinterCrashError):
                found = self.workbench.linter.correctness(copy, firsts, self.selection.runtime).diagnostics
        return {
            text: Counter(e.rule for e in found.get(file, ()))
            for text, file in zip(programs, firsts, strict=True)
        }


def _judge(program: str, fixed: str, trouble: Kind | None, seen: dict[str, QuickRun]) -> FixedProgram:
    before, after = seen[program], seen[fixed]
    kind = _BROKEN.get(after.ending) or trouble
    if before.ending in (*_BROKEN, Ending.HANG):
        kind = None
    elif kind in (None, Kind.NOT_FIXPOINT) and before.ending is Ending.OK and _differ(before, after):
        # One that fails anyway is no evidence: any nonsense makes one error turn into another.
        kind = Kind.CHANGES_BEHAVIOR
    return FixedProgram(program, fixed, before, after, kind)


def _changes_words(tested: FixedProgram) -> bool:
    """A fix of layout alone leaves every name as it was, and spares a call of the linter."""
    return re.findall(r"\w+", tested.program) != re.findall(r"\w+", tested.fixed)


def _differ(before: QuickRun, after: QuickRun) -> bool:
    if before == after:
        return False
    outputs = {
        without_positions(normalize(seen.output.encode(errors="replace"), "\0")) for seen in (before, after)
    }
    return after.ending is not Ending.OK or len(outputs) > 1
