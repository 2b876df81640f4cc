"""The runs of a scan, in order: two baselines, all fixes beside a probe, then the search."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from fixhunt.changes.linter import Source
from fixhunt.domain.fix import Changes, Fix, Fixed
from fixhunt.domain.result import Coverage, Problem, ScanResult, UndecidedSite
from fixhunt.languages.language import OUTSIDE_RUNNER, Reach
from fixhunt.planning.options import ScanOptions
from fixhunt.sandbox.command import Network
from fixhunt.scanning.blame import Blame
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.culprit import findings_of
from fixhunt.scanning.deadline import Deadline
from fixhunt.scanning.outcome import NOT_REACHED, rule_results, set_aside, undecided_sites, with_safe_patch
from fixhunt.scanning.reach import LoadCheck, label, runs_other_steps, same_syntax_tree
from fixhunt.scanning.search import Search
from fixhunt.scanning.too_new import too_new_fixes
from fixhunt.trial.baseline import (
    BASELINE_TIMEOUT_SECONDS,
    remarks_on,
    start_baselines,
    timeout_after,
    working_baselines,
)
from fixhunt.trial.environment import Environment
from fixhunt.trial.patch import Patcher
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.reference import HANG, OUTPUT, Reference
from fixhunt.trial.trials import OutOfBudgetError, Trials

MAX_DEFAULT_JOBS = 4
_PROVEN = {Coverage.EXERCISED, Coverage.SAME_SYNTAX_TREE}
_NAMED_REASONS = 5


class Experiment:
    def __init__(
        self,
        environment: Environment[ScanOptions],
        source: Source,
        record: ResultBuilder[ScanResult],
        deadline: Deadline,
        is_accepted: Callable[[Fix], bool],
    ) -> None:
        self._environment = environment
        self._options = environment.options
        self._language = environment.language
        self._workspace = workspace = environment.workspace
        self._source = source
        self._record = record
        self._deadline = deadline
        self._is_accepted = is_accepted
        self._patcher = Patcher(workspace.read, workspace.project.subfolder, workspace.modes)
        self._code_fixes = [fix for fix in source.fixes if source.is_code(fix.file)]
        self._layout_only: Collection[Fix] = ()
        self._reach = Reach()

    def run(self, afterwards: Callable[[], None]) -> None:
        """`afterwards` is the last to have the sandbox, which this closes."""
        # Or a build would have nothing to do in the baselines, and be slower and louder with any fix.
        self._workspace.just_edited = frozenset(fix.file for fix in self._source.fixes)
        with self._open_trials() as trials:
            try:
                self._search(*self._first_four_runs(trials))
            except OutOfBudgetError:
                self._note_limit(trials)
            afterwards()

    @contextmanager
    def _open_trials(self) -> Iterator[Trials]:
        options, shell = self._options, self._environment.shell
        # Runs on the host's network would fight over its ports and databases.
        side_by_side = 1 if shell.network is Network.HOST else min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)
        # A run starts with hundreds of system calls, after each of which a busy thread would hold it up.
        switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(min(switch_interval, 0.0002))
        pool = ThreadPoolExecutor(options.jobs or side_by_side)
        trials = Trials(
            self._workspace,
            shell,
            self._environment.command,
            timeout=options.timeout or BASELINE_TIMEOUT_SECONDS,
            budget=options.budget,
            pool=pool,
            on_run=lambda runs: self._record.progress.ran(runs, options.budget),
            seconds_left=self._deadline.seconds_left,
        )
        try:
            yield trials
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            self._workspace.sandbox.close()
            pool.shutdown()
            # Of scans side by side, only the first saw the program's own interval.
            sys.setswitchinterval(max(switch_interval, sys.getswitchinterval()))
            self._record.update(runs=trials.runs)

    def _first_four_runs(self, trials: Trials) -> tuple[Comparer, dict[Fix, str]]:
        """Also gives the fixes that are too new to try. Work that needs no run is done during one."""
        source, progress, read = self._source, self._record.progress, self._workspace.read
        progress.stage("Running the tests twice on the unmodified project")
        start_baselines(trials)
        # Hunks are all tried first, since some make no sense without others.
        too_new = self._too_new(source.fixes, source.apply) if source.independent else {}
        probe = self._language.probe(self._workspace.files, read, self._code_fixes)
        baselines = working_baselines(trials, self._environment)
        comparer = Comparer(trials, Reference(*baselines))
        if not self._options.timeout:
            trials.timeout = timeout_after(baselines)
        comparer.complete_the_reference()

        progress.stage("Running the tests with every fix applied")
        progress.expects(trials.seconds_for(2))
        # Tests need not load a style sheet or a manifest that a linter also fixes.
        must_load = bool(self._code_fixes) or not source.independent
        proof = LoadCheck(probe, self._code_fixes or source.fixes, comparer, required=must_load)
        proof.start()
        if not (too_new or self._options.each):
            everything = source.apply(source.fixes)
            if not everything.faults:
                trials.start(everything.changes)
        self._layout_only = same_syntax_tree(self._code_fixes, self._language, read)
        self._reach = proof.finish()
        for remark in remarks_on(comparer.reference, trials):
            self._record.note(remark)
        rebuild_differences = {HANG: not self._options.timeout, OUTPUT: proof.may_have_echoed}
        comparer.expect_rebuilds(
            self._harmless_edit, frozenset(filter(rebuild_differences.get, rebuild_differences))
        )
        return comparer, too_new

    def _harmless_edit(self) -> Changes:
        sources = {file: self._workspace.read(file) for file in {fix.file for fix in self._code_fixes}}
        return {file: source + b"\n" for file, source in sources.items() if source is not None}

    def _too_new(self, fixes: Sequence[Fix], apply: Callable[[Sequence[Fix]], Fixed]) -> dict[Fix, str]:
        check = partial(self._language.too_new, self._workspace.project, read=self._workspace.read)
        return too_new_fixes(fixes, apply, check, self._workspace.read)

    def _search(self, comparer: Comparer, too_new: Mapping[Fix, str]) -> None:
        source, reference = self._source, comparer.reference
        blame = Blame(
            apply=source.apply,
            comparer=comparer,
            patcher=self._patcher,
            reach=self._reach,
            by_rule=not self._options.minimize,
            independent=source.independent,
            faulty_rules=source.faulty_rules,
        )
        search = Search(blame, self._language, self._record.progress, self._is_accepted)
        search.left_out |= too_new
        cleared: list[Fix] = []
        try:
            if self._options.each:
                search.try_each_rule(source.fixes)
            cleared = published = self._clear(search, source.fixes)
            if self._options.exercised_only:
                self._record.progress.stage("Running the tests with only the fixes that they can vouch for")
                labels = self._labels(cleared, reference)
                published = self._clear(search, [fix for fix in cleared if labels[fix] in _PROVEN])
        finally:
            self._record_what_is_known(search, reference, cleared)
        fixed = search.apply(published)
        published = [fix for fix in published if fix not in fixed.unapplied]
        result = with_safe_patch(
            self._record.result, fixed, self._labels(published, reference), self._patcher
        )
        rules = rule_results(source.fixes, result.findings, cleared, published, fixed.left_behind)
        self._record.result = replace(result, rules=rules)
        self._note_what_was_not_heard(reference)
        if search.out_of_budget or not all(finding.confirmed for finding in result.findings):
            self._note_limit(comparer.trials)

    def _clear(self, search: Search, fixes: Sequence[Fix]) -> list[Fix]:
        """Taking a fix out can make another one too new, as with `from __future__ import annotations`."""
        while True:
            cleared = search.try_together(fixes)
            too_new = self._too_new(cleared, search.apply)
            if not too_new:
                return cleared
            search.left_out |= too_new

    def _labels(self, fixes: Sequence[Fix], reference: Reference) -> dict[Fix, Coverage]:
        silent = reference.silent_tests(set().union(*self._reach.tests.values())) | self._reach.unrepeated
        if not reference.compares_output:
            silent.add(OUTSIDE_RUNNER)
        return {fix: label(fix, self._layout_only, self._reach, silent) for fix in fixes}

    def _record_what_is_known(self, search: Search, reference: Reference, cleared: Sequence[Fix]) -> None:
        source = self._source
        found = (finding for culprit in search.culprits for finding in findings_of(culprit, self._language))
        findings = [source.with_off_switches(finding) for finding in found]
        findings.sort(key=lambda finding: (finding.rule, finding.sites))
        decided = {*cleared, *(fix for culprit in search.culprits for fix in culprit.fixes)}
        undecided = undecided_sites([fix for fix in source.fixes if fix not in decided], search.left_out)
        self._record.update(
            findings=tuple(findings),
            rules=rule_results(source.fixes, findings),
            set_aside=set_aside(reference),
            undecided_sites=undecided,
        )
        for note in _left_out_notes([each for each in undecided if each.reason != NOT_REACHED]):
            self._record.note(note)

    def _note_what_was_not_heard(self, reference: Reference) -> None:
        result = self._record.result
        if runs_other_steps(self._reach) and not reference.compares_output:
            self._record.note(
                "The command runs project code besides its tests. What that prints was not compared."
            )
        counts = result.coverage
        may_have_run = counts[Coverage.EXERCISED] or counts[Coverage.UNKNOWN] or result.findings
        if counts[Coverage.NOT_EXERCISED] and not may_have_run:
            self._record.note(
                "The command ran none of the changed code, so it says nothing about these fixes."
            )

    def _note_limit(self, trials: Trials) -> None:
        """A problem only decides the conclusion when there is no finding, or none that isn't accepted."""
        cause = f"The budget of {self._options.budget} runs ran out before the search was done."
        out_of_runs = Problem(cause, "Raise --budget. Undecided fixes are not in the safe patch.")
        self._record.update(problem=self._deadline.problem if trials.ran_out_of_time else out_of_runs)


def _left_out_notes(sites: Sequence[UndecidedSite]) -> Iterator[str]:
    first = {each.reason: each.site for each in reversed(sites)}
    counts = Counter(each.reason for each in sites)
    for reason, count in counts.most_common(_NAMED_REASONS):
        more = f" and {count - 1:,} more" if count > 1 else ""
        yield f"Left out of the safe patch, since {reason}: {first[reason].file}:{first[reason].line}{more}."
    if rest := sum(count for _, count in counts.most_common()[_NAMED_REASONS:]):
        yield f"Left out for other reasons, which --json gives: {rest:,} more."
