"""Takes the fixes that the tests cleared through the further steps, until the rest makes no difference."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TypeVar

from fixhunt.changes.source import FixSet
from fixhunt.domain.evidence import Evidence
from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.examiner import Alters, Case, Examiner
from fixhunt.languages.language import UNPARSABLE
from fixhunt.proof.cases import CaseReports, CaseStep, Reports
from fixhunt.proof.lead import LadderStep, Lead
from fixhunt.proof.other_files import proofs_of
from fixhunt.proof.pinning import Doubt, Harm, Pinner, UnsteadyError
from fixhunt.proof.type_checks import TypeChecks
from fixhunt.proof.verdicts import Grounds, Proof
from fixhunt.trial.trials import OutOfBudgetError, Trials

T = TypeVar("T")

# A batch is one process. Small ones show progress, and lose little if the sandbox stops one.
_SUBJECTS_OF_A_BATCH = 100
# Only a guard: a program limits each of its cases itself.
_SECONDS_OF_A_BATCH, _SECONDS_OF_A_SUBJECT = 60, 10
_STAGES = {
    Evidence.INTERFACE: "Importing the changed modules",
    Evidence.VALUES: "Comparing what the changed functions do under the tests",
    Evidence.CALLS: "Calling the changed functions",
}


class Ladder:
    """The steps beyond the tests' outcomes, for one scan."""

    def __init__(
        self,
        fix_set: FixSet,
        examiner: Examiner | None,
        trials: Trials,
        pinner: Pinner,
        is_meant_to_change: Callable[[Case], bool] = lambda case: False,
    ) -> None:
        self._is_meant_to_change = is_meant_to_change
        self._examiner = examiner
        self._trials = trials
        self._pinner = pinner
        self._runner = pinner.runner
        self._progress = fix_set.environment.record.progress
        self._is_confined = fix_set.environment.workspace.sandbox.confined
        self._type_checks = TypeChecks(self._runner, fix_set)
        self._steps: dict[Evidence, CaseStep] = {}
        self._other_files: dict[str, Proof] = {}

    def climb(self, fixes: Sequence[Fix], probed: Reports, loaded: Collection[str]) -> Iterator[Harm | Doubt]:
        """Make the cases, then rule out fixes until the rest makes no difference in any step.

        `probed` is what the instrumented run reported, and `loaded` are files that the tests run.
        """
        background = ThreadPoolExecutor(1)
        # The type checker's first runs go beside the making of cases, and it remembers them.
        checked = background.submit(self._type_checks.leads, fixes, self._pinner.apply(fixes).changes)
        background.shutdown(wait=False)
        if self._examiner:
            self._make_cases(self._examiner, fixes, CaseReports.of([probed]), loaded)
        checked.result()
        remaining = dict.fromkeys(fixes)
        for ruling in self._sift(fixes, list(self._steps)):
            remaining = {fix: None for fix in remaining if fix not in ruling.fixes}
            yield ruling
        if self._pinner.whole is not None:
            changes = self._pinner.apply(list(remaining)).changes
            examined = {fix.file for fix in self._examiner.targets} if self._examiner else set()
            loads = partial(self._step_that_loads, changes)
            self._other_files = proofs_of(changes, self._runner.environment, examined, loads)

    def _step_that_loads(self, changes: Changes, file: str) -> Evidence | None:
        """A step whose cases agree with these changes, but not once the file is broken."""
        broken = {**changes, file: UNPARSABLE}
        names = (name for name in self._steps if name is not Evidence.VALUES)
        return next((name for name in names if self._steps[name].notices(broken)), None)

    def check_again(self, fixes: Sequence[Fix]) -> Iterator[Harm | Doubt]:
        """Rule out fixes until exactly the rest makes no difference. This takes no run of the tests."""
        return self._sift(fixes, [step for step in self._steps if step is not Evidence.VALUES])

    def grounds(self, guilty_rules: Collection[str]) -> Grounds:
        steps = self._steps
        return Grounds(
            targets=self._examiner.targets if self._examiner else None,
            ran={
                name: {m for case in step.agreed if case.is_typed or not case.doubt for m in case.marks}
                for name, step in steps.items()
            },
            obstacles={key: why for step in reversed(steps.values()) for key, why in step.obstacles.items()},
            guilty_rules=guilty_rules,
            can_call=self._is_confined,
            other_files=self._other_files,
        )

    def files_with_stray_changes(self, fixes: Sequence[Fix], changes: Changes) -> set[str]:
        """The files in which a follow-up changes a function that none of these fixes has had tried."""
        examiner = self._examiner
        if not examiner:
            return set()
        targets = [(fix, examiner.targets[fix]) for fix in fixes if fix in examiner.targets]
        tried = {target.subject for _, target in targets if target.alters is not Alters.NOTHING}
        tried |= {case.subject for step in self._steps.values() for case in step.agreed}
        files = {fix.file for fix, _ in targets}
        return {
            file
            for file, text in changes.items()
            if file in files and text and not tried.issuperset(examiner.changed_subjects(file, text))
        }

    def _make_cases(
        self, examiner: Examiner, fixes: Sequence[Fix], recorded: CaseReports, loaded: Collection[str]
    ) -> None:
        modules = examiner.subjects(Evidence.INTERFACE, fixes)
        if self._is_confined:
            subjects = {Evidence.INTERFACE: modules, Evidence.CALLS: examiner.subjects(Evidence.CALLS, fixes)}
        else:
            # Importing a script runs it, so only what the tests run anyway is imported.
            subjects = {Evidence.INTERFACE: [module for module in modules if module in loaded]}
        for step, own in subjects.items():
            explored = self._explore(examiner, step, own, list(recorded.cases.values()))
            replay = partial(self._replay, examiner, step)
            self._steps[step] = CaseStep(
                step, self._to_keep(explored), examiner, replay, self._trials.command
            )
        record = partial(self._record_again, examiner)
        self._steps[Evidence.VALUES] = CaseStep(
            Evidence.VALUES, self._to_keep(recorded), examiner, record, self._trials.command
        )

    def _to_keep(self, reported: CaseReports) -> CaseReports:
        """The cases whose outcome no fix should change."""
        cases = {key: case for key, case in reported.cases.items() if not self._is_meant_to_change(case)}
        return replace(reported, cases=cases)

    def _explore(
        self, examiner: Examiner, step: Evidence, subjects: Sequence[str], recorded: Sequence[Case]
    ) -> CaseReports:
        batches = self._batches(subjects)
        done: list[str] = []

        def explore(batch: Sequence[str]) -> Reports:
            ran = self._runner.run(programs[batch[0]], timeout=_time_for(batch))
            done.extend(batch)
            if len(done) < len(subjects):
                self._progress.stage(f"{_STAGES[step]}: {len(done):,} of {len(subjects):,}")
            return ran.reports

        if subjects:
            self._progress.stage(_STAGES[step])
        programs = {batch[0]: examiner.explore(step, batch, recorded) for batch in batches}
        return CaseReports.of(self._runner.side_by_side(explore, batches))

    def _replay(
        self, examiner: Examiner, step: Evidence, cases: Sequence[Case], changes: Changes
    ) -> CaseReports:
        by_subject: dict[str, list[Case]] = {}
        for case in cases:
            by_subject.setdefault(case.subject, []).append(case)
        work = [
            (
                examiner.replay(step, [case for subject in batch for case in by_subject[subject]], changes),
                batch,
            )
            for batch in self._batches(list(by_subject))
        ]
        runs = self._runner.side_by_side(
            lambda each: self._runner.run(each[0], timeout=_time_for(each[1])), work
        )
        return CaseReports.of(ran.reports for ran in runs)

    def _record_again(self, examiner: Examiner, cases: Sequence[Case], changes: Changes) -> CaseReports:
        """Run the tests with these changes, instrumented. With no run to spare, no case agrees."""
        program = examiner.replay(Evidence.VALUES, cases, changes)
        try:
            return CaseReports.of(
                [self._trials.probe(program.changes, program.env, program.request).result().reports]
            )
        except OutOfBudgetError:
            return CaseReports()

    def _batches(self, items: Sequence[T]) -> list[Sequence[T]]:
        size = max(min(math.ceil(len(items) / self._runner.jobs), _SUBJECTS_OF_A_BATCH), 1)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def _sift(self, fixes: Sequence[Fix], names: Sequence[Evidence]) -> Iterator[Harm | Doubt]:
        stages: list[tuple[str, LadderStep]] = [
            ("Comparing with the project's own checks", self._type_checks)
        ]
        stages += [(f"{_STAGES[name]}, with the fixes", self._steps[name]) for name in names]
        remaining = dict.fromkeys(fixes)
        for stage, step in stages:
            if isinstance(step, CaseStep):
                self._progress.stage(stage)
            given_up: set[str] = set()
            while remaining:
                leads = step.leads(remaining, self._pinner.apply(list(remaining)).changes)
                leads = [lead for lead in leads if lead.subject not in given_up]
                if not leads:
                    break
                self._progress.stage("Finding a witness for each difference")
                yield from self._follow(leads, remaining, partial(_give_up, step, given_up))
        yield from self._type_checks.doubts(remaining)

    def _follow(
        self, leads: Sequence[Lead], remaining: dict[Fix, None], give_up: Callable[[str], None]
    ) -> Iterator[Harm | Doubt]:
        """Rules out at least one fix or one subject. The fixes are taken out of `remaining`."""
        at_start = len(remaining)
        unshown: list[Lead] = []

        def is_stale(lead: Lead) -> bool:
            return any(fix not in remaining for fix in lead.suspects)

        def taken_out(ruling: Harm | Doubt) -> Harm | Doubt:
            for fix in ruling.fixes:
                del remaining[fix]
            return ruling

        for subject, group in groupby(leads, key=lambda lead: lead.subject):
            own = list(group)
            if any(map(is_stale, own)):
                continue
            try:
                ruling = next(
                    filter(None, (self._pinner.by_witness(lead, list(remaining)) for lead in own)), None
                )
            except UnsteadyError:
                give_up(subject)
                continue
            if ruling:
                yield taken_out(ruling)
            else:
                unshown.append(own[0])
        # A fix that has just gone may have caused those. If not, they come again.
        if len(remaining) < at_start:
            return
        for lead in (lead for lead in unshown if not is_stale(lead)):
            doubt = self._pinner.without_witness(lead, list(remaining))
            if doubt:
                yield taken_out(doubt)
            elif len(remaining) == at_start:
                give_up(lead.subject)


def _give_up(step: LadderStep, given_up: set[str], subject: str) -> None:
    given_up.add(subject)
    if isinstance(step, CaseStep):
        step.give_up_on(subject)


def _time_for(subjects: Sequence[str]) -> float:
    return _SECONDS_OF_A_BATCH + _SECONDS_OF_A_SUBJECT * len(subjects)
