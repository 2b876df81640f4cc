"""The runs of a scan, in order: two baselines, all fixes beside a probe, then the search."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from fixhunt.domain.fix import Fix
from fixhunt.domain.result import Coverage, Problem
from fixhunt.languages.language import Language
from fixhunt.linters.fixer import Fixer
from fixhunt.sandbox.command import Network
from fixhunt.scan.baseline import start_baselines, take_reference
from fixhunt.scan.blame import Blame
from fixhunt.scan.culprit import findings_of
from fixhunt.scan.labels import label, same_syntax_tree
from fixhunt.scan.options import ScanOptions
from fixhunt.scan.outcome import rule_results, set_aside, with_safe_patch
from fixhunt.scan.reach import prove_loaded
from fixhunt.scan.record import Record
from fixhunt.scan.search import Search
from fixhunt.trial.shell import Shell
from fixhunt.trial.trials import OutOfBudgetError, Trials
from fixhunt.trial.workspace import Workspace

BASELINE_TIMEOUT_SECONDS = 1800
MAX_DEFAULT_JOBS = 4
_PROVEN = (Coverage.EXERCISED, Coverage.SAME_SYNTAX_TREE)


@dataclass(frozen=True, slots=True)
class Experiment:
    options: ScanOptions
    language: Language
    workspace: Workspace
    fixer: Fixer
    fixes: Sequence[Fix]
    record: Record

    def run(self, shell: Shell, command: str) -> None:
        options = self.options
        # Runs on the host's network would fight over its ports and databases.
        side_by_side = 1 if shell.network is Network.HOST else min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)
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
            self._run(trials)
        except OutOfBudgetError:
            self._note_budget()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self.workspace.sandbox.close()
            pool.shutdown()
            self.record.update(runs=trials.runs)

    def _run(self, trials: Trials) -> None:
        progress, read = self.record.progress, self.workspace.read
        progress.stage("Running the tests twice on the unmodified project")
        baselines = start_baselines(trials)
        everything = self.fixer.apply(self.fixes)
        probe = self.language.probe(self.workspace.files, read, self.fixes)
        reference = take_reference(trials, self.language)
        if not self.options.timeout:
            trials.timeout = 10 + 8 * max(run.result().seconds for run in baselines)
        if not reference.per_test and reference.observation.exit:
            self.record.note(
                f"The command already fails without any fix (exit status {reference.observation.exit})."
            )

        progress.stage(f"Running the tests with all {len(self.fixes):,} fixes")
        probing = trials.probe(probe.changes, probe.env)
        if not (everything.faults or self.options.each):
            trials.start(everything.changes)
        layout_only = same_syntax_tree(self.fixes, self.language, read)
        reach = prove_loaded(probe, probing.result(), self.fixes, trials, reference)

        blame = Blame(self.fixer.apply, trials, reference, reach, by_rule=not self.options.minimize)
        search = Search(blame, self.language, progress)

        def labels(fixes: Sequence[Fix]) -> dict[Fix, Coverage]:
            silent = {aside.test for aside in set_aside(reference)}
            return {fix: label(fix, layout_only, reach, silent) for fix in fixes}

        try:
            if self.options.each:
                search.try_each_rule(self.fixer, self.fixes)
            search.try_together(self.fixes)
            cleared = search.safe
            if self.options.exercised_only and not search.out_of_budget:
                progress.stage("Running the tests with only the fixes that they can vouch for")
                search.try_together([fix for fix, coverage in labels(cleared).items() if coverage in _PROVEN])
        finally:
            findings = [f for culprit in search.culprits for f in findings_of(culprit, self.language)]
            findings.sort(key=lambda finding: (finding.rule, finding.sites))
            self.record.update(
                findings=tuple(findings),
                rules=rule_results(self.fixes, findings),
                set_aside=set_aside(reference),
            )
        safe = labels(search.safe)
        if self.options.exercised_only and not set(safe.values()) <= set(_PROVEN):
            safe = {}
        fixed = self.fixer.apply(safe)
        self.record.result = with_safe_patch(self.record.result, fixed, safe, read)
        self.record.update(rules=rule_results(self.fixes, findings, cleared, safe, fixed.left_behind))
        if search.out_of_budget or not all(finding.confirmed for finding in findings):
            self._note_budget()

    def _note_budget(self) -> None:
        cause = f"The budget of {self.options.budget} runs ran out before the search was done."
        if self.record.result.findings:
            self.record.note(
                f"{cause} Undecided fixes are not in the safe patch; raise --budget to settle them."
            )
        else:
            self.record.update(problem=Problem(cause, "Raise --budget."))
