"""The project's own type checker and build, before and after the fixes."""

import hashlib
import os
import re
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from fixhunt.changes.source import FixSet
from fixhunt.domain.evidence import SeenBy
from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Changes, Fix, fixes_by_file
from fixhunt.domain.observation import Observation
from fixhunt.errors import FixhuntError
from fixhunt.languages.own_tools import Checker
from fixhunt.languages.registry import own_tools_of
from fixhunt.proof.lead import Lead
from fixhunt.proof.pinning import Doubt
from fixhunt.proof.remarks import LineMap, Remark, new_remarks
from fixhunt.proof.runner import ProgramRunner
from fixhunt.proof.toolbox import TIMEOUT_SECONDS, Toolbox, why_it_failed
from fixhunt.sandbox.command import Mount
from fixhunt.trial.layer import PROJECT

_MAX_LEADS = 25  # of one checker at a time; the rest show once their neighbours' fixes are out
_MAX_SUSPECTS = 8
_LINE_NUMBER = re.compile(r"\bline \d+")
_QUOTED_NAME = re.compile(r"""["'`]([\w.]+)["'`]""")
_LONG_AGO = 1_000_000_000


class TypeChecks:
    """A step that finds the errors which changes add to the project's type check or build."""

    def __init__(self, runner: ProgramRunner, fix_set: FixSet) -> None:
        self._environment = fix_set.environment
        self._workspace = fix_set.environment.workspace
        self._toolbox = Toolbox(runner)
        self._tools = own_tools_of(self._environment.language.name)
        self._cleared: Changes = {}
        self._runs: dict[tuple[str, bytes], Observation] = {}
        self._useless: set[str] = set()  # commands that don't work on the unmodified project
        self._missed: list[Checker] = []  # those with no command that works
        self._open: list[Lead] = []  # of the latest changes
        self._lock = threading.Lock()  # one run at a time has a cache
        self._caches: dict[str, Path] = {}  # by checker, since another's options make a cache useless
        self._dates = count(_LONG_AGO)

    def leads(self, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        leads = self._open = []
        if self._is_as_good_as_cleared(changes):
            return leads
        for checker in self._tools.checkers(self._workspace.project, changes, self._workspace.read):
            is_concerned = any(file.endswith(checker.extensions) for file in changes)
            is_covered = checker.part_of and checker.part_of not in self._useless
            if is_concerned and not is_covered and not self._useless.issuperset(checker.commands):
                try:
                    leads += self._check(checker, fixes, changes)
                except FixhuntError as error:
                    self._useless.update(checker.commands)
                    self._missed.append(checker)
                    self._environment.record.note(f"No fix was checked with {checker.name}. {error.cause}")
        if not leads:
            self._cleared = changes
        return leads

    def doubts(self, fixes: Collection[Fix]) -> Iterator[Doubt]:
        """The fixes for which a check could not speak. Ask once no lead can be followed further."""
        for lead in self._open:
            unsettled = tuple(fix for fix in lead.suspects if fix in fixes)
            if unsettled:
                yield Doubt(unsettled, "the project's own checks failed with it, though not every time")
        for checker in (each for each in self._missed if not each.is_build):
            read = [fix for fix in fixes if fix.file.endswith(checker.about or checker.extensions)]
            for file, own in fixes_by_file(read).items():
                source = self._workspace.read(file) or b""
                layout = self._environment.language.same_syntax_tree(file, source, own)
                yield Doubt(tuple(fix for fix in own if fix not in layout), f"{checker.name} could not run")

    def _is_as_good_as_cleared(self, changes: Changes) -> bool:
        """Whether no checker can tell these changes from the last that passed, as after formatting."""
        cleared, read = self._cleared, self._workspace.read
        texts = {file: changes.get(file, read(file)) for file in [*cleared, *changes]}
        differing = {file: text for file, text in texts.items() if text != cleared.get(file, read(file))}
        checkers = self._tools.checkers(self._workspace.project, differing, lambda f: cleared.get(f, read(f)))
        return not (differing and checkers)

    def _check(self, checker: Checker, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        for command in (each for each in checker.commands if each not in self._useless):
            after = self._run(checker, command, changes)
            if after.exit == 0:
                return []  # which spares the run before
            before = self._run(checker, command, {})
            stopped_early = before.exit in (None, *checker.gives_up) or checker.blocking.search(
                _output(before)
            )
            if before.exit == 0 or (checker.error.search(_output(before)) and not stopped_early):
                return self._leads(checker, command, fixes, changes)
            self._useless.add(command)
        # A guess at the arguments may fail for want of a target, which says less than an error does.
        runs = {command: self._run(checker, command, {}) for command in checker.commands}
        telling = max(runs, key=lambda command: bool(checker.error.search(_output(runs[command]))))
        raise FixhuntError(
            f"`{telling}` does not work on the unmodified project: {why_it_failed(runs[telling])}."
        )

    def _leads(self, checker: Checker, command: str, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        run, read = partial(self._run, checker, command), self._workspace.read
        before, after = run({}), run(changes)

        @cache
        def line_map(file: str) -> LineMap:
            old = read(file) or b""
            return LineMap(old, changes.get(file, old) or b"")

        old = [replace(e, lines=line_map(e.file).of_old(e.lines.start)) for e in _errors(checker, before)]
        now = [replace(e, lines=line_map(e.file).of_new(e.lines.start)) for e in _errors(checker, after)]
        lead = Lead(
            seen_by=SeenBy.TYPES,
            kind=Kind.BREAKS_BUILD,
            subject=checker.name,
            command=self._toolbox.for_a_person(command, checker.package, checker.launcher),
            suspects=list(fixes),
            effect=f"After the fix, {checker.name} fails.",
            timeout=TIMEOUT_SECONDS,
            reading=lambda observation: observation.exit == 0,
            # Not from memory: a failure that names no error may be chance, which repeats can show.
            run=partial(self._run_again, checker, command),
        )
        if not now:
            return [lead]
        new = new_remarks(old, now, any_code=True)
        kinds = Counter((error.file, error.code) for error in new)
        distinct = {(error.file, error.code, error.message): error for error in new}
        leads = []
        for error in list(distinct.values())[:_MAX_LEADS]:
            suspects = _suspects(error, [f for f in fixes if f.file == checker.about] or fixes, line_map)
            own = replace(
                lead,
                subject=f"{error.file}::{error.message} ({checker.name})",
                suspects=suspects,
                closest=suspects[:1],
                effect=f"After the fix, {checker.name} reports a new error{_place(error)}: {error.message}",
                reading=_showing(checker, error, old, is_alone=kinds[error.file, error.code] == 1),
                run=run,
            )
            leads.append(own)
        return leads

    def _run(self, checker: Checker, command: str, changes: Changes) -> Observation:
        changes = {file: text for file, text in changes.items() if file.endswith(checker.extensions)}
        key = command, hashlib.sha256(repr(sorted(changes.items())).encode()).digest()
        with self._lock:
            if key not in self._runs:
                self._runs[key] = self._run_with_cache(checker, command, changes)
            return self._runs[key]

    def _run_again(self, checker: Checker, command: str, changes: Changes) -> Observation:
        with self._lock:
            return self._run_with_cache(checker, command, changes)

    def _run_with_cache(self, checker: Checker, command: str, changes: Changes) -> Observation:
        with self._workspace.copy(changes) as copy:
            if not checker.cache_variable:
                return self._toolbox.run(copy, command, checker.package)
            # Two versions of a file may have one size, so no two get one date.
            date, folder = next(self._dates), copy.mirror.top / PROJECT / self._workspace.project.subfolder
            for file in (file for file, text in changes.items() if text is not None):
                os.utime(folder / file, (date, date))
            if checker.name not in self._caches:
                self._caches[checker.name] = Path(tempfile.mkdtemp(dir=self._workspace.scratch))
            mount = Mount(self._caches[checker.name], Path("/run/fixhunt-types"), writable=True)
            env = {checker.cache_variable: str(self._workspace.placement.seen_at(mount))}
            return self._toolbox.run(copy, command, checker.package, env, [mount])


def _output(run: Observation) -> str:
    return f"{run.stdout}\n{run.stderr}"


def _errors(checker: Checker, run: Observation) -> list[Remark]:
    return [
        Remark(
            os.path.normpath(found["file"]),
            range(int(found["line"]) - 1, int(found["line"])),
            found["code"] or "",
            _LINE_NUMBER.sub("another line", found["message"]),
        )
        for found in checker.error.finditer(_output(run))
    ]


def _suspects(error: Remark, fixes: Collection[Fix], line_map: Callable[[str], LineMap]) -> list[Fix]:
    """The nearest fix, and a few with as much against them."""
    distances = {fix: _distance(error, line_map, fix) for fix in fixes}
    nearest = sorted(fixes, key=distances.__getitem__)[:_MAX_SUSPECTS]
    return [fix for fix in nearest if distances[fix][:2] == distances[nearest[0]][:2]]


def _distance(error: Remark, line_map: Callable[[str], LineMap], fix: Fix) -> tuple[int, ...]:
    """A fix on the error's line comes first, then one on a line with names that the message quotes."""
    lines = line_map(fix.file).of_fix(fix)
    words = set(re.findall(r"\w+", line_map(fix.file).text(lines)))
    named = sum(name.rpartition(".")[2] in words for name in _QUOTED_NAME.findall(error.message))
    if fix.file != error.file:
        return 1, -named, 1, 0
    return lines.isdisjoint(error.lines), -named, 0, min(abs(line - error.lines.start) for line in lines)


def _place(error: Remark) -> str:
    """Nothing for a program that is given on the command line."""
    return "" if error.file.startswith("<") else f" in {error.file}"


def _showing(
    checker: Checker, error: Remark, old: Sequence[Remark], *, is_alone: bool
) -> Callable[[Observation], bool]:
    """Whether a run has the error. Other fixes may reword it, so its code is enough if no other has that."""

    def counts(errors: Sequence[Remark]) -> tuple[int, int]:
        alike = [each for each in errors if (each.file, each.code) == (error.file, error.code)]
        return sum(each.message == error.message for each in alike), len(alike)

    same_before, alike_before = counts(old)

    def shows(run: Observation) -> bool:
        same, alike = counts(_errors(checker, run))
        return same > same_before or (is_alone and alike > alike_before)

    return shows
