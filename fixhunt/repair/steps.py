"""The two steps of a repair: a test that reproduces the error, then a fix that the model has seen at work."""

import re
from dataclasses import dataclass, replace

from fixhunt.domain.fix import Changes
from fixhunt.domain.observation import Observation
from fixhunt.domain.repair import Behavior, CallResult, RepairOutcome, RepairProof, RepairResult
from fixhunt.repair import side_effects
from fixhunt.repair.dialogue import Conversation, Dialogue, ModelIsOffError
from fixhunt.repair.edits import AnswerRejectedError, ModelAnswer, apply_edits
from fixhunt.repair.events.scrub import scrub
from fixhunt.repair.examples import find_examples
from fixhunt.repair.guards import objection_to_test
from fixhunt.repair.lint import ProjectLint
from fixhunt.repair.reproduce import Reproduction, reproduce
from fixhunt.repair.results import Results
from fixhunt.repair.same_error import short_class
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import RunRejectedError, Suite, shown_output
from fixhunt.repair.verify import Verified, Verifier, require_clean
from fixhunt.trial.patch import make_patch
from fixhunt.trial.progress import ResultBuilder

REVISIONS = 2  # tries that the model has at least, once it has seen what its first passing fix does
_KEPT_OUTPUT = 8000
_MAX_TITLE = 100
_MAX_EXPLANATION = 2000
_ASSERTION = re.compile(rb"\b(?:assert|refute|expect|should|must_|wont_)\w*|\bt\.\w+\(")


@dataclass(frozen=True, slots=True)
class Judge:
    """Decides on a model's edits, in the real project. The model reaches it through nothing else."""

    sources: Sources
    suite: Suite
    lint: ProjectLint | None
    dialogue: Dialogue

    def test(self, changes: Changes) -> Reproduction:
        reported = self.dialogue.reported
        objection = objection_to_test(changes, self.sources.read, reported.event)
        if objection:
            raise AnswerRejectedError(objection)
        require_clean(self.lint, changes)
        return reproduce(changes, self.suite, reported)

    def corrected_test(self, test: Reproduction, edited: Changes) -> Reproduction:
        """It must reproduce the error as the first one did, and may not assert less."""
        changes = {**test.changes, **edited}
        try:
            if _assertions(changes) < _assertions(test.changes):
                raise AnswerRejectedError("It has fewer assertions than before.")
            return self.test(changes)
        except AnswerRejectedError as fault:
            fault.reason = f"The corrected test is refused. {fault.reason}"
            if isinstance(fault, RunRejectedError):
                fault.changes = changes
            raise

    def fix(self, fix: Changes, test: Reproduction) -> tuple[Changes, Verified]:
        """Gives the part of the fix that is needed, and the patch of that."""
        verifier = Verifier(self.dialogue.reported.event, self.sources, self.suite, self.lint, test)
        verifier.check(fix)
        self.dialogue.progress.stage("Reducing the fix, and verifying the patch")
        needed = verifier.reduce(fix)
        return needed, verifier.publish(needed)


def _assertions(changes: Changes) -> int:
    return sum(len(_ASSERTION.findall(content or b"")) for content in changes.values())


def find_test(judge: Judge, tries: int) -> Reproduction | None:
    dialogue, sources = judge.dialogue, judge.sources
    dialogue.progress.stage("Finding the tests that run the failing code")
    language = dialogue.workbench.environment.language
    examples = find_examples(dialogue.reported.frames, sources, judge.suite, language)
    conversation = Conversation(dialogue, "reproduce", sources, examples)
    for attempt in range(1, tries + 1):
        dialogue.progress.stage(f"Writing a test that reproduces the error (try {attempt} of {tries})")
        changes: Changes = {}
        try:
            changes = apply_edits(conversation.next_proposal().edits, sources)
            return judge.test(changes)
        except AnswerRejectedError as fault:
            conversation.turn_down(
                fault, changes, tries=tries - attempt, results=(), can_accept=False, can_correct=False
            )
    return None


@dataclass(frozen=True, slots=True)
class _Offer:
    """A fix that has passed the judge, and waits for the model to stand by it."""

    answer: ModelAnswer
    test: Reproduction
    verified: Verified
    behavior: Behavior


class Fixing:
    """The second step. It writes what it learns into the record."""

    def __init__(
        self, judge: Judge, test: Reproduction, tries: int, record: ResultBuilder[RepairResult]
    ) -> None:
        self._judge = judge
        self._record = record
        self._workbench = workbench = judge.dialogue.workbench
        self._error_class = short_class(judge.dialogue.reported.event)
        self._first_test = self._test = test
        self._results: dict[int, tuple[Reproduction, Results]] = {}  # by the test's id, which it keeps alive
        self._tries = tries  # that are left
        self._offer: _Offer | None = None
        self._is_withdrawn = False  # the model has proposed something else since the offer
        self._record_the_test()
        self._conversation = Conversation(
            judge.dialogue,
            "fix",
            judge.sources.with_changes(test.changes),
            test=make_patch(workbench.masked(test.changes), judge.sources.read_masked),
            failure=workbench.output_of(shown_output(test.run), test.changes, test.tests),
        )

    def take(self) -> RepairOutcome:
        while self._tries or self._offer:
            offer = self._offer
            self._record.progress.stage(
                "Showing the model what its fix does"
                if offer
                else f"Writing a fix (try {self._record.result.attempts + 1})"
            )
            try:
                answer = self._conversation.next_proposal()
            except (AnswerRejectedError, ModelIsOffError) as fault:
                if offer and not self._is_withdrawn:
                    self._record.note("The model did not say whether these results are what it meant.")
                    return self._ship(offer, offer.answer)
                if isinstance(fault, ModelIsOffError):
                    raise
                if not self._tries:
                    break
                self._tries -= 1
                self._turn_down(fault, {})
                continue
            # To give the same edits again is to stand by them.
            if offer and answer.edits in ([], offer.answer.edits):
                return self._ship(offer, answer)
            if not self._tries:
                self._turn_down(AnswerRejectedError("The model withdrew its fix, and had no try left."), {})
                break
            self._try(answer)
        return RepairOutcome.GAVE_UP

    def _try(self, answer: ModelAnswer) -> None:
        """Judge an answer, and tell the model what came of it."""
        self._tries -= 1
        self._is_withdrawn = True
        self._record.update(attempts=self._record.result.attempts + 1)
        changes: Changes = {}
        try:
            changes = apply_edits(answer.edits, self._conversation.sources)
            test, fix = self._test_and_fix(changes)
        except AnswerRejectedError as fault:
            self._turn_down(fault, changes)
            return
        try:
            fix, verified = self._judge.fix(fix, test)
        except RunRejectedError as fault:
            fault.changes = {**test.changes, **fix}
            results = self._results_of(fix, test)
            if self._is_crash_gone(results, fault):
                self._conversation.applied = fix
            self._turn_down(fault, changes, results)
        except AnswerRejectedError as fault:
            self._turn_down(fault, changes)
        else:
            self._make_offer(answer, test, fix, verified)

    def _test_and_fix(self, changes: Changes) -> tuple[Reproduction, Changes]:
        """Once a fix has removed the crash, an answer may correct the test, with that fix or a new one."""
        earlier_fix = self._conversation.applied
        in_test = {path: content for path, content in changes.items() if path in self._test.changes}
        if not (in_test and earlier_fix):
            return self._test, changes
        fix = {path: content for path, content in changes.items() if path not in in_test}
        return self._judge.corrected_test(self._test, in_test), fix or earlier_fix

    def _results_of(self, fix: Changes, test: Reproduction) -> tuple[CallResult, ...]:
        if id(test) not in self._results:
            language = self._workbench.environment.language
            self._results[id(test)] = test, Results(test, self._error_class, language, self._workbench)
        return self._results[id(test)][1].with_fix(fix)

    def _is_crash_gone(self, results: tuple[CallResult, ...], fault: RunRejectedError) -> bool:
        told = [each.result.partition(": ")[0] for each in results if not each.is_variation] or [fault.detail]
        return not any(self._error_class and self._error_class in text for text in told)

    def _turn_down(
        self, fault: AnswerRejectedError, changes: Changes, results: tuple[CallResult, ...] = ()
    ) -> None:
        self._conversation.turn_down(
            fault,
            changes,
            tries=self._tries,
            results=results,
            can_accept=bool(self._offer),
            can_correct=bool(self._conversation.applied),
        )

    def _make_offer(self, answer: ModelAnswer, test: Reproduction, fix: Changes, verified: Verified) -> None:
        self._record.progress.stage("Looking at what the fix does")
        compared = side_effects.compare(fix, test.changes, self._error_class, self._workbench)
        behavior = replace(compared, results=self._results_of(fix, test))
        if not self._offer:
            self._tries = max(self._tries, REVISIONS)
        self._offer, self._is_withdrawn = _Offer(answer, test, verified, behavior), False
        sources = self._judge.sources
        if test is not self._test:
            self._test = test
            self._record_the_test()
            self._conversation.start_from(sources.with_changes(test.changes))
        self._conversation.applied = fix
        self._conversation.reply(
            "passed",
            patch=make_patch(self._workbench.masked(fix), sources.read_masked),
            results=behavior.results,
            behavior=behavior,
            tries=self._tries,
        )

    def _record_the_test(self) -> None:
        patch = make_patch(self._test.changes, self._judge.sources.read)
        self._record.update(test=self._test.path, test_patch=patch)

    def _ship(self, offer: _Offer, last_word: ModelAnswer) -> RepairOutcome:
        suite, lint, test = self._judge.suite, self._judge.lint, offer.test
        self._record.update(
            patch=offer.verified.patch,
            title=" ".join(scrub(last_word.title or offer.answer.title).split())[:_MAX_TITLE],
            explanation=scrub(last_word.explanation or offer.answer.explanation).strip()[:_MAX_EXPLANATION],
            proof=RepairProof(
                before=self._evidence(test.run, test),
                after=self._evidence(offer.verified.run, test),
                other_tests=len(suite.passing - test.tests) if suite.tests or test.tests else None,
                linter=lint.tool if lint else None,
                behavior=offer.behavior,
                test_was_corrected=test is not self._first_test,
            ),
        )
        return RepairOutcome.FIXED

    def _evidence(self, run: Observation, test: Reproduction) -> Observation:
        """Fit to be published: scrubbed, short, and with the new tests' outcomes alone."""
        hide = self._judge.sources.veil.hide
        ends = (text[-2 * _KEPT_OUTPUT :] for text in (run.stdout, run.stderr))
        stdout, stderr = (scrub(hide(text))[-_KEPT_OUTPUT:] for text in ends)
        outcomes = {scrub(name): run.outcomes[name] for name in sorted(test.tests)}
        return replace(run, stdout=stdout, stderr=stderr, outcomes=outcomes)
