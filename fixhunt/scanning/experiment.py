"""The runs of a scan, in order: two baselines, all fixes beside a probe, the search, then the ladder."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial

from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import Changes, Fix, Fixed, FollowUps
from fixhunt.domain.result import Coverage, Problem, ScanResult, UndecidedSite
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.languages.examiner import Examiner
from fixhunt.languages.language import OUTSIDE_RUNNER, Probe, Reach
from fixhunt.planning.plan import Origin
from fixhunt.proof.ladder import Ladder
from fixhunt.proof.merging import Merging
from fixhunt.proof.pinning import Doubt, Pinner
from fixhunt.proof.runner import ProgramRunner
from fixhunt.sandbox.command import SandboxClosedError
from fixhunt.scanning.blame import Blame
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.culprit import findings_of
from fixhunt.scanning.edited_tests import REMOVES_TESTS, EditedTests
from fixhunt.scanning.outcome import (
    NOT_REACHED,
    is_accepted,
    rule_results,
    set_aside,
    undecided_sites,
)
from fixhunt.scanning.plan import ScanPlan
from fixhunt.scanning.publishing import Publisher
from fixhunt.scanning.reach import LoadCheck, label, runs_other_steps, same_syntax_tree
from fixhunt.scanning.search import Search
from fixhunt.scanning.timing import Deadline, quick_thread_switches
from fixhunt.scanning.too_new import RuntimeCheck
from fixhunt.trial.baseline import (
    open_trials,
    remarks_on,
    start_baselines,
    timeout_after,
    working_baselines,
)
from fixhunt.trial.patch import Patcher
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.reference import HANG, OUTPUT, Reference
from fixhunt.trial.trials import OutOfBudgetError, Trials

_NAMED_REASONS = 5


class Experiment:
    """Tries a set of fixes, and writes what it learns into the record."""

    def __init__(
        self, plan: ScanPlan, fix_set: FixSet, record: ResultBuilder[ScanResult], deadline: Deadline
    ) -> None:
        self._plan = plan
        self._fix_set = fix_set
        self._record = record
        self._deadline = deadline
        self._environment = fix_set.environment
        self._language = fix_set.environment.language
        self._workspace = workspace = fix_set.environment.workspace
        self._patcher = Patcher(workspace.read, workspace.project.subfolder, workspace.modes)
        self._code_fixes = [fix for fix in fix_set.fixes if fix_set.is_code(fix.file)]
        self._edited_tests = EditedTests([] if fix_set.independent else fix_set.fixes, workspace.read)
        oldest = self._language.oldest_runtime(workspace.project)
        self._runtime_check = RuntimeCheck(oldest, workspace.read) if oldest else None
        self._layout_only: Collection[Fix] = ()
        self._reach = Reach()
        self._examiner: Examiner | None = None
        self._probed: Mapping[str, bytes] = {}  # what the instrumented run reported

    def run(self, last_step: Callable[[Comparer], None] | None = None) -> None:
        """Make all the runs, then those of `last_step`. The sandbox is closed afterwards."""
        # Dated to now in every copy, or a build would have nothing to do in the baselines,
        # and be slower and louder with any fix.
        self._workspace.just_edited = frozenset(fix.file for fix in self._fix_set.fixes)
        with (
            quick_thread_switches(),
            open_trials(
                self._environment,
                network=self._plan.checkout.network.value,
                jobs=self._plan.jobs,
                budget=self._plan.budget,
                seconds_left=self._deadline.seconds_left,
            ) as trials,
        ):
            try:
                comparer, too_new = self._first_four_runs(trials)
                self._search(comparer, too_new)
                if last_step:
                    last_step(comparer)
            except OutOfBudgetError:
                self._note_limit(trials)
            self._look_up_evidence()

    def _first_four_runs(self, trials: Trials) -> tuple[Comparer, dict[Fix, str]]:
        """Two baselines, then the probe beside all fixes. Also gives the fixes that are too new to try.

        Work that needs no run is done while one is under way.
        """
        fix_set, progress, read = self._fix_set, self._record.progress, self._workspace.read
        measures_timeout = self._plan.checkout.timeout.origin is Origin.DETECTED
        progress.stage("Running the tests twice on the unmodified project")
        start_baselines(trials)
        # Hunks are all tried first, since some make no sense without others.
        too_new = self._too_new_to_try() if fix_set.independent else {}
        to_try = [fix for fix in fix_set.fixes if fix not in too_new]
        everything = self._apply(to_try, too_new)
        probe = self._make_probe()
        baselines = working_baselines(trials, self._environment)
        comparer = Comparer(trials, Reference(*baselines))
        comparer.reference.is_edited = self._edited_tests.__contains__
        if measures_timeout:
            trials.timeout = timeout_after(baselines)
        comparer.complete_the_reference()

        progress.stage("Running the tests with every fix applied")
        progress.expects(trials.seconds_for(2))
        # Tests need not load a style sheet or a manifest that a linter also fixes.
        # Hunks in other files are unproven anyway, unless the user takes the tests' word for them.
        must_load = bool(self._code_fixes) or (self._plan.include_unproven and not fix_set.independent)
        load_check = LoadCheck(probe, self._code_fixes or fix_set.fixes, comparer, required=must_load)
        load_check.start()
        if to_try and not (everything.faults or self._plan.each):
            trials.start(everything.changes)
        self._layout_only = same_syntax_tree(self._code_fixes, self._language, read)
        self._reach = load_check.finish()
        self._probed = load_check.reports
        for remark in remarks_on(comparer.reference, trials):
            self._record.note(remark)

        # Any edit may set off a build, which takes time and prints lines of its own. That is no difference:
        # files with fixes count as just edited in every run, baselines included. If a run with fixes still
        # hangs or prints more, one run with only a blank line added shows how much of that is the rebuild.
        from_a_build = {HANG} if measures_timeout else set()
        if load_check.may_have_echoed:
            from_a_build.add(OUTPUT)
        comparer.expect_rebuilds(self._harmless_edit, frozenset(from_a_build))
        return comparer, too_new

    def _make_probe(self) -> Probe | None:
        """With an examiner, the one instrumented run also records what the changed functions do."""
        files, read = self._workspace.files, self._workspace.read
        if not self._plan.tests_only:
            self._examiner = self._language.examiner(self._workspace.project, files, read, self._code_fixes)
        return self._examiner.probe if self._examiner else self._language.probe(files, read, self._code_fixes)

    def _harmless_edit(self) -> Changes:
        sources = {file: self._workspace.read(file) for file in {fix.file for fix in self._code_fixes}}
        return {file: source + b"\n" for file, source in sources.items() if source is not None}

    def _apply(self, fixes: Sequence[Fix], left_out: Collection[Fix]) -> Fixed:
        return self._fix_set.apply(fixes, FollowUps.barring(left_out))

    def _too_new_to_try(self) -> dict[Fix, str]:
        fixes, check = self._fix_set.fixes, self._runtime_check
        return check.once_applied(fixes, self._apply, check.at_first_sight(self._fix_set)) if check else {}

    def _search(self, comparer: Comparer, too_new: Mapping[Fix, str]) -> None:
        fix_set, reference = self._fix_set, comparer.reference
        blame = Blame(
            apply=fix_set.apply,
            comparer=comparer,
            patcher=self._patcher,
            reach=self._reach,
            by_rule=not self._plan.minimize,
            independent=fix_set.independent,
            faulty_rules=fix_set.faulty_rules,
        )
        search = Search(blame, self._language, self._record.progress, partial(is_accepted, self._plan.accept))
        search.left_out |= too_new
        decided: Collection[Fix] = ()
        try:
            # The safe patch may be less than what the search clears, and then needs a run of its own.
            is_all_published = self._plan.tests_only and self._plan.include_unproven
            with nullcontext() if is_all_published else comparer.trials.holding_back_one_run():
                if self._plan.each:
                    search.try_each_rule(fix_set.fixes)
                publisher = self._gather_evidence(search, comparer, self._clear(search, fix_set.fixes))
            publisher.publish()
            decided = publisher.decided
        finally:
            self._record_what_is_known(search, reference, decided)
        self._record.result = publisher.with_patches(self._record.result, fix_set.fixes, self._patcher)
        self._note_what_was_not_heard(reference)
        if search.out_of_budget or not all(finding.confirmed for finding in self._record.result.findings):
            self._note_limit(comparer.trials)

    def _gather_evidence(self, search: Search, comparer: Comparer, cleared: Sequence[Fix]) -> Publisher:
        """Take the fixes that the tests cleared up the ladder, unless only the tests are to decide."""
        fix_set, plan = self._fix_set, self._plan
        publisher = Publisher(
            plan=plan,
            search=search,
            progress=self._record.progress,
            coverage=self._labels(cleared, comparer.reference),
            test=partial(self._clear, search),
            objections=lambda fixes: fix_set.objections(fixes, search.apply),
        )
        if plan.tests_only or not cleared:
            return self._with_old_tests_kept(publisher, comparer.reference)
        runner = ProgramRunner(
            self._environment, plan.jobs, self._examiner.programs if self._examiner else None
        )
        whole = None if fix_set.independent else fix_set.apply(fix_set.fixes).changes
        pinner = Pinner(runner=runner, apply=search.apply, patcher=self._patcher, whole=whole)
        publisher.ladder = Ladder(fix_set, self._examiner, comparer.trials, pinner)
        publisher.merging = None if fix_set.is_applied else Merging(runner, fix_set)
        loaded = {fix.file for fix, tests in self._reach.tests.items() if tests}
        publisher.hear(publisher.ladder.climb(cleared, self._probed, loaded))
        return self._with_old_tests_kept(publisher, comparer.reference)

    def _with_old_tests_kept(self, publisher: Publisher, reference: Reference) -> Publisher:
        """A removed test might have objected. Its hunk is unproven, so the rest must pass with it."""
        hunks = tuple(
            hunk for hunk in self._edited_tests.removing(reference.gone) if hunk in publisher.coverage
        )
        publisher.hear([Doubt(hunks, REMOVES_TESTS)])
        return publisher

    def _clear(self, search: Search, fixes: Sequence[Fix]) -> list[Fix]:
        """The fixes that make no difference together, and that the oldest declared runtime can run.

        Taking a fix out can make another one too new, as with `from __future__ import annotations`.
        """
        while True:
            cleared = search.try_together(fixes)
            check = self._runtime_check
            too_new = check.once_applied(cleared, search.apply, {}) if check else {}
            if not too_new:
                return cleared
            search.left_out |= too_new

    def _labels(self, fixes: Sequence[Fix], reference: Reference) -> dict[Fix, Coverage]:
        silent = reference.silent_tests(set().union(*self._reach.tests.values())) | self._reach.unrepeated
        if not reference.compares_output:
            silent.add(OUTSIDE_RUNNER)
        return {fix: label(fix, self._layout_only, self._reach, silent) for fix in fixes}

    def _record_what_is_known(self, search: Search, reference: Reference, cleared: Collection[Fix]) -> None:
        fix_set = self._fix_set
        found = (finding for culprit in search.culprits for finding in findings_of(culprit, self._language))
        findings = [fix_set.with_off_switches(finding) for finding in found]
        findings.sort(key=lambda finding: (finding.rule, finding.sites))
        decided = {*cleared, *(fix for culprit in search.culprits for fix in culprit.fixes)}
        undecided = undecided_sites([fix for fix in fix_set.fixes if fix not in decided], search.left_out)
        self._record.update(
            findings=tuple(findings),
            rules=rule_results(fix_set.fixes, findings),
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
        if result.unproven_sites and not self._language.name:
            self._record.note(
                "fixhunt does not know the language of these files, so only your tests could speak,"
                " and it cannot tell what they ran. To take the hunks that pass, add --include-unproven."
            )
        labels = {each.coverage for each in result.safe_sites} | {
            each.coverage for each in result.unproven_sites
        }
        may_have_run = labels & {Coverage.EXERCISED, Coverage.UNKNOWN} or result.findings
        if Coverage.NOT_EXERCISED in labels and not may_have_run:
            self._record.note(
                "The command ran none of the changed code, so it says nothing about these fixes."
            )

    def _look_up_evidence(self) -> None:
        """Ask the sandbox for what a report of the findings wants. They stand without it."""
        findings = self._record.result.findings
        if not findings:
            return
        with suppress(FixhuntError, OSError, SandboxClosedError):
            self._record.update(runtime=self._environment.runtime)
            if self._plan.judge:
                self._record.update(docs=self._fix_set.docs(sorted({finding.rule for finding in findings})))

    def _note_limit(self, trials: Trials) -> None:
        """Record that the runs or the time ran out. A finding still decides the conclusion."""
        cause = f"The budget of {self._plan.budget} runs ran out before the search was done."
        out_of_runs = Problem(cause, "Raise --budget. Undecided fixes are not in the safe patch.")
        self._record.update(problem=self._deadline.problem if trials.ran_out_of_time else out_of_runs)


def _left_out_notes(sites: Sequence[UndecidedSite]) -> Iterator[str]:
    counts = Counter(each.reason for each in sites)
    for reason, _ in counts.most_common(_NAMED_REASONS):
        places = [f"{each.site.file}:{each.site.line}" for each in sites if each.reason == reason]
        yield f"Left out of the safe patch, since {reason}: {some_of(places, 1)}."
    if rest := sum(count for _, count in counts.most_common()[_NAMED_REASONS:]):
        yield f"Left out for other reasons, which --json gives: {rest:,} more."
