"""Proving a fix: the frozen test passes, nothing else is worse, and the linter has nothing new to say."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from fixhunt.changes.hunks import Hunks
from fixhunt.domain.error import ErrorEvent
from fixhunt.domain.fix import Changes, Fix
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.languages.registry import all_guards
from fixhunt.languages.test_files import is_test_file
from fixhunt.repair.edits import AnswerRejectedError
from fixhunt.repair.guards import objection_to_fix
from fixhunt.repair.lint import ProjectLint
from fixhunt.repair.related_hunks import related_hunks
from fixhunt.repair.reproduce import Reproduction
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import Suite, rejection, require_an_end
from fixhunt.trial.patch import apply_patch, make_patch
from fixhunt.trial.reduce import minimize_groups

MAX_REDUCTION_TRIES = 30
FLAKY_CHANCES = 5


@dataclass(frozen=True, slots=True)
class Verified:
    patch: str
    run: Observation


def require_clean(lint: ProjectLint | None, changes: Changes) -> None:
    remarks = lint.new_remarks(changes) if lint else None
    if lint and remarks:
        raise AnswerRejectedError(
            f"The repository's linter, {lint.tool.id}, has new remarks.", "\n".join(remarks)
        )


@dataclass(frozen=True, slots=True)
class Verifier:
    event: ErrorEvent
    sources: Sources  # without the test
    suite: Suite
    lint: ProjectLint | None
    test: Reproduction

    def check(self, fix: Changes, repeat: int = 0) -> Observation:
        """Raises AnswerRejectedError unless this run bears the fix out."""
        test, read = self.test, self.sources.with_changes(self.test.changes).read
        if objection := objection_to_fix(fix, read, self.event, test.path, self.sources.read(test.path)):
            raise AnswerRejectedError(objection)
        if frozen := fix.keys() & test.changes.keys():
            raise AnswerRejectedError("The fix changes the regression test.", "\n".join(sorted(frozen)))
        whole = {**test.changes, **fix}
        require_clean(self.lint, whole)
        run = self.suite.trials.start(whole, repeat=repeat).result()
        self._require_a_pass(run)
        self.suite.require_no_worse(run, test.tests)
        if not test.tests:
            require_completion(whole, test.path, run, self.suite, self.sources)
        return run

    def reduce(self, fix: Changes) -> Changes:
        """The hunks without which `check` fails, and those that belong with them. It has passed with all."""
        hunks = Hunks(fix, self.sources.read)
        smallest, size, tries = fix, len(hunks.fixes), 0

        def suffices(chosen: Sequence[Fix]) -> bool:
            nonlocal smallest, size, tries
            tries += 1
            changes = hunks.apply(chosen).changes if tries <= MAX_REDUCTION_TRIES else None
            if not changes:
                return False
            with suppress(AnswerRejectedError):
                self.check(changes)
                smallest, size = (changes, len(chosen)) if len(chosen) <= size else (smallest, size)
                return True
            return False

        groups = related_hunks(hunks.fixes, fix, self.sources.read)
        minimize_groups(hunks.fixes, groups.get, suffices)
        return smallest

    def publish(self, fix: Changes) -> Verified:
        """Checks afresh what `git apply` makes of the patch's text."""
        whole = {**self.test.changes, **fix}
        patch = make_patch(whole, self.sources.read)
        if apply_patch(patch, whole, self.sources.read) != whole:
            raise AnswerRejectedError("The edits can't be written as a patch, as with an empty new file.")
        again = self.suite.trials.start(whole, self.test.tests or None, repeat=2)
        run = self.check(fix, repeat=1)
        self._require_a_pass(again.result())
        self._require_flaky_tests_can_pass(whole)
        return Verified(patch, run)

    def _require_a_pass(self, run: Observation) -> None:
        require_an_end(run)
        outcomes = {test: run.outcomes.get(test) for test in self.test.tests}
        unproved = [test for test in outcomes if outcomes[test] is not Outcome.PASSED]
        if Outcome.FAILED in outcomes.values():
            raise rejection("The regression test still fails.", run, unproved)
        if unproved:
            raise rejection("The regression test is skipped, or no longer runs.", run, unproved)
        if not outcomes and run.exit:
            raise rejection("The tests still fail.", run)

    def _require_flaky_tests_can_pass(self, whole: Changes) -> None:
        """Or a patch could break for good a test that fails only at times."""
        unproved = self.suite.flaky
        for repeat in range(FLAKY_CHANCES):
            run = self.suite.trials.start(whole, repeat=repeat).result()
            self._require_a_pass(run)
            unproved = {test for test in unproved if run.outcomes.get(test) is not Outcome.PASSED}
            if not unproved:
                return
        raise rejection("Tests that used to pass at times never do now.", run, unproved)


_PRINTS = {suffix: statement for each in all_guards() for suffix, statement in each.prints.items()}
_MARK = "fixhunt-reached-the-end-of-"


def require_completion(patch: Changes, test: str, run: Observation, suite: Suite, sources: Sources) -> None:
    """The command must still say what it used to, and reach the end of the same files and of the new one."""
    said = set.intersection(*map(_wording, suite.baselines)) if not suite.tests else set()
    if missing := said - _wording(run):
        raise AnswerRejectedError(
            "The command no longer prints all that it did, so it may have ended early.",
            "\n".join(sorted(missing)[:20]),
        )
    files = sorted(
        f for f in {*sources.files, test} if is_test_file(f) and PurePosixPath(f).suffix in _PRINTS
    )
    runs = [suite.trials.start(_marked(files, sources.with_changes(each))) for each in ({}, patch)]
    before, after = (_reached(files, each.result()) for each in runs)
    # A script that always exits by itself never gets to its end. Its output is then the only evidence.
    exits_by_itself = test in sources.files and test not in before and (said or suite.tests)
    if unfinished := (before if exits_by_itself else before | {test}) - after:
        raise rejection("The command ends before the tests have run to their end.", run, unfinished)


def _marked(files: list[str], sources: Sources) -> Changes:
    changes = dict(sources.changes)
    for number, file in enumerate(files):
        if (content := sources.read(file)) is not None:
            changes[file] = (
                content + f"\n{_PRINTS[PurePosixPath(file).suffix] % f'{_MARK}{number};'}\n".encode()
            )
    return changes


def _reached(files: list[str], run: Observation) -> set[str]:
    numbers = set(re.findall(rf"{_MARK}(\d+);", run.stdout + run.stderr))
    return {file for number, file in enumerate(files) if str(number) in numbers}


def _wording(run: Observation) -> set[str]:
    """Each line's words, less the counts and plurals that one more test changes."""
    lines = (re.findall(r"[^\W\d]+", line) for line in run.stdout.splitlines())
    return {" ".join(word.removesuffix("s") for word in words) for words in lines if words}
