"""A repair's two steps: a test that reproduces the error, then a fix that it proves."""

from dataclasses import dataclass, replace

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation
from fixhunt.domain.repair import Proof, RepairOutcome, RepairResult
from fixhunt.repair.dialogue import Dialogue
from fixhunt.repair.edits import AnswerRejectedError
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.guards import objection_to_test
from fixhunt.repair.lint import ProjectLint
from fixhunt.repair.reproduce import Reproduction, reproduce
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import Suite
from fixhunt.repair.verify import Verified, Verifier, require_clean
from fixhunt.trial.baseline import output_tail
from fixhunt.trial.patch import make_patch
from fixhunt.trial.progress import ResultBuilder

_KEPT_OUTPUT = 8000
_MAX_TITLE = 100
_MAX_EXPLANATION = 2000


@dataclass(frozen=True, slots=True)
class Steps:
    sources: Sources
    suite: Suite
    lint: ProjectLint | None
    dialogue: Dialogue
    record: ResultBuilder[RepairResult]

    def take(self) -> None:
        try:
            test = self._reproduce()
            self.record.update(outcome=self._fix(test) if test else RepairOutcome.NOT_REPRODUCED)
        finally:
            self.record.update(attempts=self.dialogue.fixes, rejections=tuple(self.dialogue.rejections))
            if flaky := sorted(self.suite.flaky):
                self.record.note(scrub(f"Flaky without any patch: {', '.join(flaky[:10])}."))

    def _reproduce(self) -> Reproduction | None:
        reported = self.dialogue.reported

        def accept(changes: Changes) -> Reproduction:
            if objection := objection_to_test(changes, self.sources.read, reported.event):
                raise AnswerRejectedError(objection)
            require_clean(self.lint, changes)
            return reproduce(changes, self.suite, reported)

        accepted = self.dialogue.until_accepted("reproduce", self.sources, accept)
        if not accepted:
            return None
        test, _ = accepted
        self.record.update(test=test.path, test_patch=make_patch(test.changes, self.sources.read))
        return test

    def _fix(self, test: Reproduction) -> RepairOutcome:
        verifier = Verifier(self.dialogue.reported.event, self.sources, self.suite, self.lint, test)

        def accept(changes: Changes) -> Verified:
            verifier.check(changes)
            self.record.progress.stage("Reducing the fix, and verifying the patch")
            return verifier.publish(verifier.reduce(changes))

        shown = {"test": self.record.result.test_patch, "failure": scrub(output_tail(test.run))}
        accepted = self.dialogue.until_accepted(
            "fix", self.sources.with_changes(test.changes), accept, **shown
        )
        if not accepted:
            return RepairOutcome.GAVE_UP
        verified, answer = accepted
        others = len(self.suite.passing) if self.suite.tests or test.tests else None
        self.record.update(
            patch=verified.patch,
            title=" ".join(scrub(answer.title).split())[:_MAX_TITLE],
            explanation=scrub(answer.explanation).strip()[:_MAX_EXPLANATION],
            proof=Proof(
                _evidence(test.run, test),
                _evidence(verified.run, test),
                others,
                self.lint.tool if self.lint else None,
            ),
        )
        return RepairOutcome.FIXED


def _evidence(run: Observation, test: Reproduction) -> Observation:
    """Fit to be published: scrubbed, short, and with the new tests' outcomes alone."""
    stdout, stderr = (scrub(text[-2 * _KEPT_OUTPUT :])[-_KEPT_OUTPUT:] for text in (run.stdout, run.stderr))
    outcomes = {scrub(name): run.outcomes[name] for name in sorted(test.tests)}
    return replace(run, stdout=stdout, stderr=stderr, outcomes=outcomes)
