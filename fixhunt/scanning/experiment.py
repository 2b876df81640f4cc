"""The runs of a scan, in order: two baselines, all fixes beside a probe, then the search."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from fixhunt.checkout.baseline import (
    BASELINE_TIMEOUT_SECONDS,
    remarks_on,
    start_baselines,
    timeout_after,
    working_baselines,
)
from fixhunt.checkout.environment import Environment
from fixhunt.checkout.record import Record
from fixhunt.domain.fix import Fix
from fixhunt.domain.result import Coverage, Problem, ScanResult
from fixhunt.languages.language import OUTSIDE_RUNNER, Language
from fixhunt.sandbox.command import Network
from fixhunt.scanning.blame import Blame
from fixhunt.scanning.culprit import findings_of
from fixhunt.scanning.labels import label, same_syntax_tree
from fixhunt.scanning.options import ScanOptions
from fixhunt.scanning.outcome import rule_results, set_aside, with_safe_patch
from fixhunt.scanning.reach import Proof, runs_other_steps
from fixhunt.scanning.search import Search
from fixhunt.scanning.sources import Source
from fixhunt.trial.reference import Reference
from fixhunt.trial.trials import OutOfBudgetError, Trials
from fixhunt.trial.workspace import Workspace

MAX_DEFAULT_JOBS = 4
_PROVEN = {Coverage.EXERCISED, Coverage.SAME_SYNTAX_TREE}

_Labels = Callable[[Sequence[Fix]], dict[Fix, Coverage]]


@dataclass(frozen=True, slots=True)
class Experiment:
    options: ScanOptions
    language: Language
    workspace: Workspace
    source: Source
    record: Record[ScanResult]

    def run(self, environment: Environment[ScanOptions], afterwards: Callable[[], None]) -> None:
        """`afterwards` is the last to have the sandbox, which this closes."""
        options, shell, command = self.options, environment.shell, environment.command
        # Runs on the host's network would fight over its ports and databases.
        side_by_side = 1 if shell.network is Network.HOST else min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)
        # A run starts with hundreds of system calls, after each of which a busy thread would hold it up.
        sys.setswitchinterval(min(sys.getswitchinterval(), 0.0002))
        pool = ThreadPoolExecutor(options.jobs or side_by_side)
        trials = Trials(
            self.workspace,
            shell,
            command,
            timeout=options.timeout or BASELINE_TIMEOUT_SECONDS,
            budget=options.budget,
            pool=pool,
            on_run=lambda runs: self.record.progress.ran(runs, options.budget),
        )
        try:
            try:
                self._search(*self._first_four_runs(trials, environment))
            except OutOfBudgetError:
                self._note_budget()
            afterwards()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self.workspace.sandbox.close()
            pool.shutdown()
            self.record.update(runs=trials.runs)

    def _first_four_runs(
        self, trials: Trials, environment: Environment[ScanOptions]
    ) -> tuple[Search, Blame, _Labels]:
        """Work that needs no run is done while one is under way."""
        source, progress, read = self.source, self.record.progress, self.workspace.read
        progress.stage("Running the tests twice on the unmodified project")
        start_baselines(trials)
        everything = source.apply(source.fixes)
        in_code = [fix for fix in source.fixes if source.is_code(fix.file)]
        proof = Proof(
            self.language.probe(self.workspace.files, read, in_code),
            in_code or source.fixes,
            trials,
            # Tests need not load a style sheet or a manifest that a linter also fixes.
            required=bool(in_code) or not source.independent,
        )
        reference = Reference(*working_baselines(trials, environment))
        if not self.options.timeout:
            trials.timeout = timeout_after(run.result() for run in start_baselines(trials))
        for remark in remarks_on(reference, trials):
            self.record.note(remark)

        progress.stage("Running the tests with every fix applied")
        proof.start()
        if not (everything.faults or self.options.each):
            trials.start(everything.changes)
        layout_only = same_syntax_tree(in_code, self.language, read)
        reach = proof.finish(reference)
        if runs_other_steps(reach):
            reference.compare_output_too()

        def labels(fixes: Sequence[Fix]) -> dict[Fix, Coverage]:
            silent = {aside.test for aside in set_aside(reference)}
            silent |= set() if reference.compares_output else {OUTSIDE_RUNNER}
            return {fix: label(fix, layout_only, reach, silent) for fix in fixes}

        blame = Blame(
            source.apply,
            trials,
            reference,
            reach,
            not self.options.minimize,
            source.independent,
            source.faulty_rules,
        )
        return Search(blame, self.language, progress), blame, labels

    def _search(self, search: Search, blame: Blame, labels: _Labels) -> None:
        fixes, reference = self.source.fixes, blame.reference
        try:
            if self.options.each:
                search.try_each_rule(fixes)
            cleared = published = search.try_together(fixes)
            if self.options.exercised_only:
                self.record.progress.stage("Running the tests with only the fixes that they can vouch for")
                published = search.try_together(
                    [fix for fix, how in labels(cleared).items() if how in _PROVEN]
                )
        finally:
            found = (
                finding for culprit in search.culprits for finding in findings_of(culprit, self.language)
            )
            findings = [self.source.with_off_switches(finding) for finding in found]
            findings.sort(key=lambda finding: (finding.rule, finding.sites))
            self.record.update(
                findings=tuple(findings), rules=rule_results(fixes, findings), set_aside=set_aside(reference)
            )
        fixed, read = search.apply(published), self.workspace.read
        published = [fix for fix in published if fix not in fixed.unapplied]
        self.record.result = with_safe_patch(self.record.result, fixed, labels(published), read)
        self.record.update(rules=rule_results(fixes, findings, cleared, published, fixed.left_behind))
        if runs_other_steps(blame.reach) and not reference.compares_output:
            self.record.note(
                "The command runs project code besides its tests. What that prints was not compared."
            )
        counts = self.record.result.coverage
        if counts[Coverage.NOT_EXERCISED] and not (
            counts[Coverage.EXERCISED] or counts[Coverage.UNKNOWN] or findings
        ):
            self.record.note(
                "The command ran none of the changed code, so it says nothing about these fixes."
            )
        for warning in self.language.too_new(self.workspace.project, fixed.changes, read):
            self.record.note(warning)
        if search.out_of_budget or not all(finding.confirmed for finding in findings):
            self._note_budget()

    def _note_budget(self) -> None:
        cause = f"The budget of {self.options.budget} runs ran out before the search was done."
        # A problem only decides the conclusion when there is no finding, or none that isn't accepted.
        self.record.update(
            problem=Problem(cause, "Raise --budget. Undecided fixes are not in the safe patch.")
        )
