"""The steps that compare cases: `interface`, `values` and `calls`."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from pydantic import TypeAdapter, ValidationError

from fixhunt.domain.evidence import Evidence, SeenBy
from fixhunt.domain.fix import Changes, Fix
from fixhunt.languages.examiner import Case, Examiner
from fixhunt.proof.lead import Lead

Reports = Mapping[str, bytes]

LEADS_OF_A_SUBJECT = 3
# Runs of a witness on each side. A result that flips like a coin gets past each with even odds.
_REPEATS, _UNCHECKED_REPEATS, _UNSTEADY_REPEATS = 2, 4, 8
_CASE = TypeAdapter(Case)
_EFFECTS = {
    Evidence.INTERFACE: "Importing `{}` gives something else.",
    Evidence.VALUES: "`{}` does something else while the tests run, though no test fails.",
    Evidence.CALLS: "`{}` does something else on an input that the tests don't check.",
}


@dataclass(slots=True)
class CaseReports:
    """What programs reported, as `fixhunt.languages.examiner` describes it."""

    cases: dict[str, Case] = field(default_factory=dict)  # by key
    outcomes: dict[str, str] = field(default_factory=dict)  # by key
    obstacles: dict[str, str] = field(default_factory=dict)  # by subject

    @classmethod
    def of(cls, runs: Iterable[Reports]) -> "CaseReports":
        reported = cls()
        for entry in (entry for reports in runs for entry in _entries(reports)):
            match entry:
                case {"subject": str(subject), "obstacle": str(obstacle)}:
                    reported.obstacles.setdefault(subject, obstacle)
                case {"key": str(key), "outcome": str(outcome)}:
                    reported._add(key, outcome, entry)
        return reported

    def _add(self, key: str, outcome: str, entry: object) -> None:
        # Several processes may report one case. The least outcome stands, in whatever order they ran.
        if key in self.outcomes and self.outcomes[key] <= outcome:
            return
        self.outcomes[key] = outcome
        try:
            self.cases[key] = _CASE.validate_python(entry)
        except ValidationError:
            self.cases.pop(key, None)


def _entries(reports: Reports) -> Iterator[object]:
    for line in (
        line for name in reports if name.startswith("cases-") for line in reports[name].splitlines()
    ):
        try:
            yield json.loads(line)
        except (ValueError, RecursionError):  # a killed process leaves half a line
            continue


class CaseStep:
    """The cases of one step on the unmodified project, and which of them the fixes leave as they are."""

    def __init__(
        self,
        step: Evidence,
        original: CaseReports,
        examiner: Examiner,
        replay: Callable[[Sequence[Case], Changes], CaseReports],
        test_command: str,
    ) -> None:
        self.obstacles = original.obstacles
        self.agreed: list[Case] = []  # in the last comparison
        self._step = step
        self._cases = dict(original.cases)
        self._examiner = examiner
        self._replay = replay
        self._test_command = test_command
        self._unsteady: set[str] = set()  # subjects with a case that differs by itself
        self._compared: tuple[Changes, Mapping[str, str]] | None = None

    def leads(self, fixes: Collection[Fix], changes: Changes) -> list[Lead]:
        outcomes = self._outcomes(changes)
        cases = self._cases.values()
        self.agreed = [case for case in cases if outcomes.get(case.key) == case.outcome]
        differing = [case for case in cases if outcomes.get(case.key) != case.outcome]
        if self._step is Evidence.VALUES:
            # A call that is missing got other arguments. That is its caller's difference, or chance.
            differing = [case for case in differing if case.key in outcomes]
        else:
            differing = self._steady(differing)
        by_subject: dict[str, list[Case]] = {}
        for case in sorted(differing, key=lambda case: bool(case.doubt)):
            by_subject.setdefault(case.subject, []).append(case)
        suspects = _Suspects(self._examiner, fixes if differing else ())
        # A difference travels up to the callers, so the subjects that run the least changed code come first.
        groups = sorted(by_subject.values(), key=lambda own: (len(own[0].marks), own[0].subject))
        return [self._lead(case, suspects.of(case)) for own in groups for case in own[:LEADS_OF_A_SUBJECT]]

    def notices(self, changes: Changes) -> bool:
        """Whether a case that agreed comes out otherwise with these changes. One of each subject is tried."""
        sample = list({case.subject: case for case in reversed(self.agreed)}.values())
        outcomes = self._replay(sample, changes).outcomes if sample else {}
        return any(outcomes.get(case.key) != case.outcome for case in sample)

    def give_up_on(self, subject: str) -> None:
        """The subject differs by itself, so it speaks neither for nor against any fix."""
        self._cases = {key: case for key, case in self._cases.items() if case.subject != subject}
        self.obstacles[subject] = "its results differ from run to run"

    def _outcomes(self, changes: Changes) -> Mapping[str, str]:
        if self._compared is None or self._compared[0] != changes:
            cases = list(self._cases.values())
            self._compared = changes, self._replay(cases, changes).outcomes if cases else {}
        return self._compared[1]

    def _steady(self, cases: list[Case]) -> list[Case]:
        """The cases that come out the same again on the unmodified project. The others are dropped."""
        again = self._replay(cases, {}).outcomes if cases else {}
        for case in cases:
            if again.get(case.key) != case.outcome:
                del self._cases[case.key]
                self._unsteady.add(case.subject)
                self.obstacles.setdefault(case.subject, "its results differ from run to run")
        return [case for case in cases if case.key in self._cases]

    def _lead(self, case: Case, suspects: Sequence[Sequence[Fix]]) -> Lead:
        is_recorded = self._step is Evidence.VALUES
        repeats = _UNSTEADY_REPEATS if case.subject in self._unsteady else _REPEATS
        return Lead(
            seen_by=SeenBy(self._step),
            subject=case.subject,
            command=self._examiner.witness(self._step, case),
            brief_command=self._examiner.brief_witness(self._step, case),
            suspects=[fix for group in suspects for fix in group],
            closest=next(filter(None, suspects), ()),
            effect=_EFFECTS[self._step].format(case.subject.rpartition("::")[2]),
            doubt=case.doubt,
            repeats=_UNCHECKED_REPEATS if is_recorded else repeats,
            as_test=lambda printed: self._examiner.as_test(self._step, case, printed, self._test_command),
            replay=None if is_recorded else partial(self._differs, case),
        )

    def _differs(self, case: Case, changes: Changes) -> bool:
        return self._replay([case], changes).outcomes.get(case.key) != case.outcome


class _Suspects:
    """Finds the fixes that a case ran."""

    def __init__(self, examiner: Examiner, fixes: Iterable[Fix]) -> None:
        self._targets = examiner.targets
        self._by_mark: dict[int, list[Fix]] = {}
        self._by_subject: dict[str, list[Fix]] = {}
        for fix in (fix for fix in fixes if fix in self._targets):
            self._by_subject.setdefault(self._targets[fix].subject, []).append(fix)
            for mark in self._targets[fix].marks:
                self._by_mark.setdefault(mark, []).append(fix)

    def of(self, case: Case) -> list[list[Fix]]:
        """Those that it ran in its subject, the subject's other fixes, and those that it ran elsewhere."""
        ran = dict.fromkeys(fix for mark in sorted(case.marks) for fix in self._by_mark.get(mark, ()))
        own = self._by_subject.get(case.subject, [])
        return [
            [fix for fix in own if fix in ran],
            [fix for fix in own if fix not in ran],
            [fix for fix in ran if self._targets[fix].subject != case.subject],
        ]
