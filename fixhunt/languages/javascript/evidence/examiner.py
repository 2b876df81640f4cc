"""JavaScript's examiner: it joins what the fixes alter with the programs that try them."""

import json
from collections.abc import Collection, Sequence
from functools import cached_property

from fixhunt.domain.evidence import Evidence, ProposedTest
from fixhunt.domain.finding import HUNK_RULE
from fixhunt.domain.fix import Changes, Fix, fixes_by_file, splice
from fixhunt.languages.examiner import Case, EvidenceProgram, Target
from fixhunt.languages.javascript.evidence import plans, removals, witnesses
from fixhunt.languages.javascript.evidence.instrument import Marks
from fixhunt.languages.javascript.evidence.modules import Module, Modules
from fixhunt.languages.javascript.evidence.targets import Altered, FileTargets
from fixhunt.languages.javascript.evidence.watching import watched
from fixhunt.languages.javascript.marks import can_be_marked, marked
from fixhunt.languages.javascript.probe import DECLARATIONS, JavaScriptProbe
from fixhunt.languages.language import Mark, Read
from fixhunt.languages.test_files import is_test_file
from fixhunt.project import Project

_START = 'node "$FIXHUNT_HOOKS/evidence/supervisor.cjs"'


class JavaScriptExaminer:
    programs = None  # the tests find Node on the same PATH

    def __init__(self, project: Project, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self._files, self._read, self._fixes = files, read, fixes
        self._by_file = fixes_by_file(fixes)
        self._modules = Modules(files, read)
        self._altered: dict[Fix, Altered] = {}
        self._marks: dict[str, list[Mark]] = {}
        self._next_mark = 0
        self._indirect: set[str] = set()  # modules that are tried only through their importers
        self._call_plans = plans.CallPlans(self._modules, {}, {}, 0)
        for file, own in self._by_file.items():
            module = self._modules.get(file)
            if DECLARATIONS.search(file):  # only type checkers read it
                self._altered |= {fix: Altered() for fix in own}
            elif module and can_be_marked(module.source):
                marks = Marks(module, self._next_mark)
                targets = FileTargets(module, marks)
                for fix in own:
                    changed = splice(module.source, fix.edits)
                    self._altered[fix] = targets.of(changed, is_hunk=HUNK_RULE in fix.rules)
                self._marks[file], self._next_mark = marks.placed, marks.next_number
                if not is_test_file(file) and removals.loses_something(self._modules, module, own):
                    self._try_indirectly(file)
        self.targets: dict[Fix, Target] = {fix: each.target(fix.file) for fix, each in self._altered.items()}

    def _try_indirectly(self, file: str) -> None:
        self._indirect.add(file)
        if not removals.hides_inner_modules(self._modules):
            for altered in (each for each in self._altered_in(file) if file in each.marks):
                altered.obstacle = altered.obstacle or removals.GONE

    @cached_property
    def probe(self) -> JavaScriptProbe:
        probe = JavaScriptProbe(self._files, self._read, self._fixes, self._marks, self._next_mark)
        probe.env["FIXHUNT_VALUES"] = "record"
        for file, subjects in self._watched.items():
            probe.changes[file] = watched(file, probe.changes[file], subjects)
        return probe

    def subjects(self, step: Evidence, fixes: Collection[Fix]) -> Sequence[str]:
        """Both steps go by modules, since a function is called through what its module exports."""
        altered = {
            file: [self._altered[fix] for fix in own]
            for file, own in fixes_by_file(fixes).items()
            if file in self._marks and not is_test_file(file)
        }
        if step is Evidence.INTERFACE:
            changed = [file for file, own in altered.items() if any(each.marks for each in own)]
            declaring = [file for file in changed if any(file in each.marks for each in altered[file])]
            importers = {each for file in declaring for each in self._modules.product_importers(file)}
            return [module.file for module in self._modules.parsed({*changed, *importers} - self._indirect)]
        called = {
            file: own for file, own in altered.items() if any(each.is_code or each.readers for each in own)
        }
        self._call_plans = plans.CallPlans(self._modules, called, self._marks, self._next_mark)
        return [file for file in self._call_plans.files if file not in self._indirect]

    def explore(self, step: Evidence, subjects: Sequence[str], recorded: Sequence[Case]) -> EvidenceProgram:
        modules = self._modules.parsed(subjects)
        if step is Evidence.CALLS:
            jobs = [self._call_plans.job(module, recorded) for module in modules]
            return EvidenceProgram(self._call_plans.changes, _START, request={"explore": jobs})
        loaded = self._modules.parsed({*subjects, *self._indirect})
        changes = {each.file: marked(each.source, self._marks.get(each.file, ())) for each in loaded}
        return EvidenceProgram(
            changes, _START, request={"explore": [self._import_job(each) for each in modules]}
        )

    def replay(self, step: Evidence, cases: Sequence[Case], changes: Changes) -> EvidenceProgram:
        if step is Evidence.VALUES:
            return self._recording(cases, changes)
        jobs: dict[str, plans.Job] = {}
        for case in cases:
            about = json.loads(case.code)
            job = jobs.setdefault(about["module"], {**about, "cases": []})
            job["cases"].append({"key": case.key, "subject": case.subject, **about})
        return EvidenceProgram(changes, _START, request={"replay": list(jobs.values())})

    def changed_subjects(self, file: str, text: bytes) -> Collection[str]:
        module = self._modules.get(file) if file in self._marks else None
        return FileTargets(module, Marks(module, 0)).of(text).marks.keys() - {file} if module else ()

    def witness(self, step: Evidence, case: Case) -> str:
        """A recorded call has none. Its arguments are tried again by `calls`, whose cases do."""
        return "" if step is Evidence.VALUES else witnesses.command(case)

    def brief_witness(self, step: Evidence, case: Case) -> str:
        """Node.js shows any value well by itself, so the witness is brief already."""
        return ""

    def as_test(self, step: Evidence, case: Case, printed: str, command: str) -> ProposedTest | None:
        scripts = self._modules.manifest.scripts
        tests = sorted(file for file in self._modules.files if is_test_file(file))
        uses_import = any(module.is_es_module for module in self._modules.parsed(tests[:5]))
        named = " ".join([command, *(script for name, script in scripts.items() if "test" in name)])
        return witnesses.as_test(case, printed, named, tests, uses_import)

    def _altered_in(self, file: str) -> list[Altered]:
        return [self._altered[fix] for fix in self._by_file.get(file, ()) if fix in self._altered]

    def _import_job(self, module: Module) -> plans.Job:
        altered = self._altered_in(module.file)
        job = plans.import_job(module, [each for own in altered for each in own.marks], self._next_mark)
        declares = any(module.file in each.marks for each in altered)
        return job | plans.registrations(self._modules, module) if declares else job

    @cached_property
    def _watched(self) -> dict[str, dict[str, dict[str, list[int]]]]:
        """By file, what `watched` takes: the changed functions and their callers, and a changed top level."""
        found: dict[str, dict[str, dict[str, list[int]]]] = {}
        for module in self._modules.parsed(self._marks):
            file = module.file
            altered = [each for each in self._altered_in(file) if each.is_code]
            subjects = {subject for each in altered for subject in (*each.marks, *each.readers)}
            functions = plans.leading_to(module, subjects)
            own = found[file] = {
                each.subject: {name: [] for name in each.written - {"this"} if not is_test_file(file)}
                for each in functions
                if each.subject in subjects or not is_test_file(file)
            }
            if file in subjects:
                own[file] = {}
                for name, mark in (pair for each in altered for pair in each.variables.items()):
                    own[file].setdefault(name, []).append(mark)
        return found

    def _recording(self, cases: Sequence[Case], changes: Changes) -> EvidenceProgram:
        instrumented = dict(changes)
        for file, subjects in self._watched.items():
            source = changes.get(file, self._read(file))
            if source:
                instrumented[file] = watched(file, source, subjects)
        env = self.probe.env | {"FIXHUNT_VALUES": "replay"}
        return EvidenceProgram(instrumented, env=env, request=sorted(case.key for case in cases))
