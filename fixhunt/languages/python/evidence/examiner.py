"""Python's examiner: it joins what the fixes alter with the programs that try them."""

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from fixhunt.domain.evidence import Evidence, ProposedTest
from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Changes, Edit, Fix, fixes_by_file
from fixhunt.languages.examiner import COMPUTES_OTHERWISE, Alters, Case, EvidenceProgram, Target
from fixhunt.languages.language import Reach, Read
from fixhunt.languages.python.evidence import calls, witnesses
from fixhunt.languages.python.evidence.clues import Seed
from fixhunt.languages.python.evidence.instrument import Marks, watched
from fixhunt.languages.python.evidence.interface import Interface, importers
from fixhunt.languages.python.evidence.modules import Modules, is_private
from fixhunt.languages.python.evidence.removals import Removals
from fixhunt.languages.python.evidence.targets import Altered, FileTargets
from fixhunt.languages.python.probe import HEADER, RECORDER, PythonProbe, marked
from fixhunt.languages.python.runtime import oldest_runtime
from fixhunt.languages.python.syntax import Spans, parse
from fixhunt.languages.test_files import is_test_file
from fixhunt.project import Project

_START = "import sys; sys.path[0] = sys.argv[1]; from fixhunt_evidence.main import main; main()"
_MOST_SEEDED_FILES = 300


class _RecordingProbe:
    """The language's probe, which also records values, and keeps what the later steps start from."""

    def __init__(self, probe: PythonProbe, changes: Changes) -> None:
        self._probe = probe
        self.changes = changes
        self.env = {**probe.env, "FIXHUNT_RECORD": "1"}
        self.seeds: list[Seed] = []
        self.python = ""  # the tests' interpreter; relative if it is in the project

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        lines = {line for name in reports if name.startswith("seeds-") for line in reports[name].splitlines()}
        self.seeds = []
        for line in sorted(lines, key=lambda line: (len(line), line)):
            with suppress(ValueError):  # a killed process leaves half a line
                match json.loads(line):
                    case {"python": str(path), "root": str(root)} if (
                        not path.startswith("/tmp/") or root in path
                    ):
                        self.python = self.python or path.removeprefix(root + "/")
                    case {"subject": str(), "arguments": dict()} as seed:
                        self.seeds.append(seed)
        return self._probe.read(reports)


class PythonExaminer:
    def __init__(self, project: Project, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self._files, self._read, self._fixes = files, read, fixes
        self._by_file = fixes_by_file(fixes)
        self._modules = Modules(files, read, self._by_file)
        self._removals = Removals(self._modules, files, read, fixes)
        self._oldest = oldest_runtime(project)
        self._altered: dict[Fix, Altered] = {}
        self._marks: dict[str, Marks] = {}
        self._resolves_hints: set[str] = set()
        self._explored: dict[str, dict[Fix, Altered]] = {}  # by subject of `calls`, the fixes that it is for
        first_mark = 0
        for file, own in self._by_file.items():
            source = read(file) or b""
            tree = parse(source) if file in self._modules.by_file else None
            if file.endswith(".pyi"):  # only type checkers read a stub
                self._altered |= {fix: Altered() for fix in own}
            elif tree:
                marks = self._marks[file] = Marks(Spans(source), first_mark)
                targets = FileTargets(self._modules, self._modules.by_file[file], tree, marks, self._oldest)
                self._altered |= targets.altered(own)
                self._resolves_hints |= {file} if targets.readers.resolves_hints else set()
                first_mark = marks.next_number
        for fix, each in self._altered.items():
            each.obstacle = each.obstacle or self._loss(fix.file, each)
        self.targets: Mapping[Fix, Target] = {
            fix: each.target(fix.file) for fix, each in self._altered.items()
        }

    def _loss(self, file: str, altered: Altered) -> str:
        """A clause on something public that the fix takes away. Empty if there is none."""
        module = self._modules.by_file.get(file)
        if not module or is_test_file(file) or is_private(module.name):
            return ""
        lost = [
            name for name in sorted(altered.names) if self._removals.has(file, name) and not is_private(name)
        ]
        return f"`{module.name}.{lost[0]}` is gone, and outside code may use it" if lost else ""

    @cached_property
    def probe(self) -> _RecordingProbe:
        marks = {file: own.placed for file, own in self._marks.items()}
        probe = PythonProbe(self._files, self._read, self._fixes, marks)
        subjects = {subject for each in self._altered.values() if each.is_code for subject in each.marks}
        changed = {file for file, own in marks.items() if own}
        product = {module.file for module in self._modules.product}
        if len(product) > _MOST_SEEDED_FILES:
            product &= changed | importers(self._modules, changed)
        seeded = product if changed & product else set()
        changes = dict(probe.changes)
        for file, source in probe.changes.items():
            if source and (file in changed or file in seeded or is_test_file(file)):
                changes[file] = watched(file, source, subjects, seeds=file in seeded)
        return _RecordingProbe(probe, changes)

    @property
    def programs(self) -> str | None:
        return os.path.dirname(self.probe.python) or None

    @property
    def _python(self) -> str:
        """A folder such as /usr/bin holds several releases."""
        name = os.path.basename(self.probe.python)
        return name if name.startswith(("python3.", "pypy")) else "python3"

    def subjects(self, step: Evidence, fixes: Collection[Fix]) -> Sequence[str]:
        modules = self._modules
        altered = {
            fix: self._altered[fix] for fix in fixes if fix in self._altered and not is_test_file(fix.file)
        }
        if step is Evidence.INTERFACE:
            # A fix in a function can bring an import with it, and a follow-up can take one away.
            changed = {fix.file for fix in altered if fix.file in modules.by_file}
            declaring = {fix.file for fix, each in altered.items() if fix.file in each.marks}
            files = (changed | importers(modules, declaring)) - self._removals.files
            return sorted(file for file in files if modules.by_file[file].is_importable)
        self._explored = {}
        for fix, each in altered.items():
            own = [subject for subject in each.marks if subject != fix.file]
            if fix.file in each.marks:
                own += calls.readers(modules, fix.file, each)
                own += [fix.file] if each.is_script else []
            for subject in own:
                self._explored.setdefault(subject, {})[fix] = each
        return sorted(self._explored)

    def explore(self, step: Evidence, subjects: Sequence[str], recorded: Sequence[Case]) -> EvidenceProgram:
        request = self._request(step, subjects)
        if step is Evidence.INTERFACE:
            request["plans"] = {file: self._interface(file) for file in subjects}
            request["reads_subclasses"] = "__subclasses__" in self._modules.mentioning
        else:
            plans = self._call_plans
            request["plans"] = {subject: plans.plan(subject, self._explored[subject]) for subject in subjects}
            request["trials"] = calls.trials_for_each(len(self._explored))
            request |= {"seeds": plans.seeds, "guesses": plans.clues.guesses}
            request["typing_imports"] = plans.clues.typing_imports
        return self._program(self._marked_files, request)

    def replay(self, step: Evidence, cases: Sequence[Case], changes: Changes) -> EvidenceProgram:
        if step is Evidence.VALUES:
            return self._recording(cases, changes)
        by_subject: dict[str, list[dict[str, str]]] = {}
        for case in cases:
            entry = {"key": case.key, "code": case.code, "outcome": case.outcome}
            by_subject.setdefault(case.subject, []).append(entry)
        return self._program(changes, self._request(step, sorted(by_subject)) | {"cases": by_subject})

    def changed_subjects(self, file: str, text: bytes) -> Collection[str]:
        source = self._read(file) or b""
        tree = parse(source) if file in self._modules.by_file else None
        if tree is None:
            return ()
        whole = Fix((), (Edit(0, len(source), text),), 0, 0)
        marks = Marks(Spans(source), 0)
        targets = FileTargets(self._modules, self._modules.by_file[file], tree, marks, self._oldest)
        return targets.of(whole).marks.keys() - {file}

    def witness(self, step: Evidence, case: Case) -> str:
        return witnesses.command(self._python, self._source(step, case))

    def brief_witness(self, step: Evidence, case: Case) -> str:
        brief = witnesses.briefer(self._source(step, case))
        return brief and witnesses.command(self._python, brief)

    def as_test(self, step: Evidence, case: Case, printed: str, command: str) -> ProposedTest | None:
        tests = [PurePosixPath(file) for file in self._modules.by_file if is_test_file(file)]
        folders = Counter(str(path.parent) for path in tests if path.name.startswith("test"))
        folder = folders.most_common(1)[0][0] if folders else "."
        runner = "pytest" if any("pytest" in each.mentions for each in self._modules.by_file.values()) else ""
        runner = command if "unittest" in command else command + runner
        return witnesses.as_test(case, self._source(step, case), printed, runner, folder)

    @cached_property
    def _call_plans(self) -> calls.CallPlans:
        return calls.CallPlans(self._modules, self.probe.seeds, self._removals)

    @cached_property
    def _marked_files(self) -> Changes:
        placed = {
            file: marks for file, marks in self._marks.items() if marks.placed and not is_test_file(file)
        }
        return {file: marked(marks.spans.source, b"", marks.placed) for file, marks in placed.items()}

    def _interface(self, file: str) -> dict[str, Any]:
        module = self._modules.by_file[file]
        altered = [self._altered[fix] for fix in self._by_file.get(file, ()) if fix in self._altered]
        interface = Interface(self._modules, module, altered, self._removals, file in self._resolves_hints)
        return {"module": module.name, "cases": interface.cases() if altered else []}

    def _request(self, step: Evidence, subjects: Sequence[str]) -> dict[str, Any]:
        names = {module.file: module.name for module in self._modules.product if module.is_importable}
        # By subject, the module whose import it may share with others.
        first = {subject: names.get(subject.partition("::")[0], "") for subject in subjects}
        if step is Evidence.INTERFACE:
            first = {file: name.partition(".")[0] for file, name in first.items()}
        else:
            first |= {subject: "" for subject in subjects if "::" not in subject}
        return {
            "step": step.value,
            "subjects": list(subjects),
            "first": first,
            "modules": names,
            "roots": {subject: [*self._roots(subject), "."] for subject in subjects},
            "packages": self._packages,
        }

    def _program(self, changes: Changes, request: object) -> EvidenceProgram:
        return EvidenceProgram(changes, f'{self._python} -B -c "{_START}" "$FIXHUNT_HOOKS"', request=request)

    def _recording(self, cases: Sequence[Case], changes: Changes) -> EvidenceProgram:
        subjects = {case.subject for case in cases}
        files = {subject.partition("::")[0] for subject in subjects}
        files |= {file for file in self._modules.by_file if is_test_file(file)}
        instrumented = dict(changes)
        for file in files:
            if source := changes.get(file, self._read(file)):
                instrumented[file] = watched(file, marked(source, HEADER, ()), subjects, seeds=False)
        env = {"FIXHUNT_PROBE": RECORDER, "FIXHUNT_RECORD": "1", "FIXHUNT_REPLAY": "1"}
        # A key is the subject, digests and a count. All but the arguments' digest is known as a call starts.
        return EvidenceProgram(
            instrumented, env=env, request=sorted({case.key.rpartition(" ")[0] for case in cases})
        )

    @cached_property
    def _packages(self) -> list[str]:
        return sorted({module.name.partition(".")[0] for module in self._modules.product})

    @cached_property
    def _shared_roots(self) -> list[str]:
        imported = (self._modules.by_file[file] for file in self._modules.importers)
        return sorted(
            {module.root for module in imported if "." in module.name or module.root == "src"}
            | {
                module.root
                for module in self._modules.product
                if module.file.endswith("__init__.py") and module.file in self._modules.importers
            }
        )

    def _roots(self, subject: str) -> list[str]:
        own = self._modules.by_file[subject.partition("::")[0]]
        roots = [*([] if is_test_file(own.file) else [own.root]), *self._shared_roots]
        return [root for root in dict.fromkeys(roots) if root != "."]

    def _source(self, step: Evidence, case: Case) -> str:
        file = case.subject.partition("::")[0]
        module = self._modules.by_file[file]
        imported = (
            each for each in self._packages if each in case.code or each == module.name.partition(".")[0]
        )
        setting = witnesses.Surroundings(
            roots=self._roots(file),
            packages=self._packages if len(self._packages) < 6 else list(imported),
            module=module.name,
            fix_text=" ".join(self._written(file)),
            freezes_clock=step is Evidence.VALUES and "time" in self._modules.mentioning,
            shows_private_state=not self._is_refactoring,
        )
        return witnesses.program(case, setting)

    @cached_property
    def _is_refactoring(self) -> bool:
        """Whether hunks rework the code. That private state then differs is no finding."""
        hunks = (
            each
            for fix, each in self._altered.items()
            if HUNK_RULE in fix.rules and not is_test_file(fix.file)
        )
        return any(each.is_code and each.obstacle != COMPUTES_OTHERWISE for each in hunks)

    def _written(self, file: str) -> Iterator[str]:
        for fix in self._by_file.get(file, ()):
            if fix in self.targets and self.targets[fix].alters is Alters.CODE:
                yield from (edit.text.decode("utf-8", "replace") for edit in fix.edits)
