"""What goes into the patch: only whole rules, which are clean afterwards. It is tested as it is."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from fixhunt.adopting.survey import Survey
from fixhunt.domain.adoption import RuleState
from fixhunt.domain.fix import Changes, Fix, Fixed
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import own_tools_of
from fixhunt.linters.rules import Selection
from fixhunt.proof.merging import Merging
from fixhunt.proof.runner import ProgramRunner
from fixhunt.proof.type_checks import TypeChecks
from fixhunt.scanning.comparing import Comparer
from fixhunt.scanning.outcome import with_safe_patch
from fixhunt.scanning.plan import ScanPlan
from fixhunt.trial.patch import Patcher

STAYS_WITH_ITS_RULE = "its rule is not adopted"
_FEWER = "Leave the rule that causes it out with --exclude."

Remarks = Counter[tuple[str, str]]  # by file and rule


class Gate:
    def __init__(self, survey: Survey, plan: ScanPlan) -> None:
        self.refused: dict[str, tuple[RuleState, str]] = {}  # by rule, with the reason
        self.adopted: list[str] = []  # these three are set once the patch has passed
        self.relaxed: list[str] = []
        self.configuration_files: list[str] | None = None
        self.fix_set = replace(survey.fix_set(), objections=self._objections)
        self._survey, self._plan = survey, plan
        self._workspace = survey.environment.workspace
        self._record = survey.environment.record
        self._runner = ProgramRunner(survey.environment, plan.jobs)
        self._merging = Merging(self._runner, self.fix_set)
        self._linted: dict[object, Remarks] = {}

    def publish(self, comparer: Comparer | None) -> None:
        """Add the configuration to the safe patch, and test the whole. Without tests there is no comparer."""
        self._record.progress.stage("Checking the patch with the new configuration")
        result, workspace = self._record.result, self._workspace
        patcher = Patcher(workspace.read, workspace.project.subfolder)
        fixed = patcher.applied(result.safe_patch, result.scanned_digests)
        rules = self._still_clean(fixed)
        configuration = self._presentable(fixed, rules)
        changes = {**fixed, **configuration}
        if new := self._new_remarks(self._lint(changes, rules), rules):
            places = some_of([f"{rule} in {file}" for file, rule in new])
            raise FixhuntError(f"After the patch, the project's own lint would report {places}.", _FEWER)
        if configuration:
            self._require_no_difference(changes, configuration, comparer)
        self._record.result = with_safe_patch(self._record.result, Fixed(changes), patcher)
        self.adopted, self.configuration_files = rules, list(configuration)
        self.relaxed = self._relaxed(rules) if configuration else []

    def _objections(self, fixes: Sequence[Fix], apply: Callable[[Sequence[Fix]], Fixed]) -> dict[Fix, str]:
        """The fixes that are of no use, since their rule can't be turned on."""
        while fixes:
            whole = self._whole_rules(fixes)
            if strays := [fix for fix in fixes if whole.isdisjoint(fix.rules)]:
                return dict.fromkeys(strays, STAYS_WITH_ITS_RULE)
            refused = self._unclean(fixes, apply(fixes).changes, whole)
            if not refused:
                break
            self.refused |= refused
        return {}

    def _whole_rules(self, fixes: Collection[Fix]) -> set[str]:
        present = set(fixes)
        whole = {rule for rule, own in self._survey.fixes.items() if present.issuperset(own)}
        return whole - self.refused.keys()

    def _unclean(
        self, fixes: Sequence[Fix], changes: Changes, whole: set[str]
    ) -> dict[str, tuple[RuleState, str]]:
        """Those of the whole rules that still have sites, or whose fixes upset a rule that is on."""
        rules = [*self._clean_rules, *whole]
        remarks = self._lint({**changes, **self._configuration(rules)}, rules)
        if left := _by_rule(remarks, whole):
            unformatted = self.fix_set.apply(fixes).changes
            own = _by_rule(self._lint({**unformatted, **self._configuration(rules)}, rules), whole)
            return {
                rule: (RuleState.NEEDS_WORK, f"its fixes leave {_places(count)} to report")
                if own[rule]
                else (RuleState.LEFT_OUT, "the project's formatter undoes its fixes")
                for rule, count in left.items()
            }
        upset = dict(self._new_remarks(remarks, rules))
        return {
            rule: (RuleState.NEEDS_WORK, f"the project's own lint would then report {upset[fix.file]}")
            for fix in fixes
            if fix.file in upset
            for rule in whole.intersection(fix.rules)
        }

    @property
    def _clean_rules(self) -> list[str]:
        return [rule for rule in self._survey.rules if not self._survey.sites[rule]]

    def _still_clean(self, fixed: Changes) -> list[str]:
        """The rules to turn on. Another rule's fixes may have given a clean one something to say."""
        published = {safe.site for safe in self._record.result.safe_sites}
        fixes = [fix for fix in self.fix_set.fixes if published.issuperset(fix.sites)]
        rules = [*self._clean_rules, *sorted(self._whole_rules(fixes))]
        while left := _by_rule(self._lint({**fixed, **self._configuration(rules)}, rules), rules):
            for rule, count in left.items():
                self.refused[rule] = RuleState.NEEDS_WORK, f"it reports {_places(count)} after the patch"
            rules = [rule for rule in rules if rule not in left]
        return rules

    def _relaxed(self, rules: Collection[str]) -> list[str]:
        can_relax = rules and self._survey.configuration.spec.relaxed
        return [rule for rule in self._survey.on_by_default if rule not in rules] if can_relax else []

    def _configuration(self, rules: Sequence[str]) -> dict[str, bytes]:
        survey = self._survey
        return survey.configuration.turning_on(
            survey.to_turn_on(rules), survey.to_turn_on(self._relaxed(rules))
        )

    def _presentable(self, fixed: Changes, rules: Sequence[str]) -> Changes:
        """The new configuration in the project's own style, since its formatter and lint may read it too."""
        survey, plain = self._survey, self._configuration(rules)
        configuration = plain if self._plan.tests_only else self._merging.tidy(plain)
        if not self._has_new_remarks_on_itself(fixed, configuration, rules):
            return configuration
        with suppress(FixhuntError), self._workspace.copy({**fixed, **configuration}) as copy:
            rewritten = survey.linter.fix(copy, Selection(), list(configuration))
            configuration = {**configuration, **{file: each.text for file, each in rewritten.items()}}
        if not self._has_new_remarks_on_itself(fixed, configuration, rules):
            return configuration
        survey.configuration = survey.configuration.by_hand("the project's own lint objects to the new lines")
        return {}

    def _has_new_remarks_on_itself(
        self, fixed: Changes, configuration: Changes, rules: Sequence[str]
    ) -> bool:
        remarks = self._lint({**fixed, **configuration}, rules)
        own = Counter({(file, rule): n for (file, rule), n in remarks.items() if file in configuration})
        return bool(own and own - self._lint({}, ()))

    def _new_remarks(self, remarks: Remarks, rules: Collection[str]) -> list[tuple[str, str]]:
        """Where a rule that was on before has more to say than it had."""
        survey, relaxed = self._survey, self._relaxed(rules)
        more = remarks - survey.remarks
        others = [(file, rule) for file, rule in more if rule not in rules and rule not in relaxed]
        return [(file, rule) for file, rule in others if file not in survey.configuration.paths]

    def _lint(self, changes: Changes, rules: Sequence[str]) -> Remarks:
        selection = self._survey.selection(sorted(rules))
        key = selection.rules, frozenset(changes.items())
        if key not in self._linted:
            with self._workspace.copy(changes) as copy:
                report = self._survey.linter.remarks(copy, selection, ())
            self._linted[key] = Counter(
                (file, each.rule) for file, found in report.diagnostics.items() for each in found
            )
        return self._linted[key]

    def _require_no_difference(
        self, changes: Changes, configuration: Changes, comparer: Comparer | None
    ) -> None:
        """The fixes have passed all this already, but tests and builds may read the configuration too."""
        named = some_of(list(configuration))
        if comparer and comparer.differences(changes):
            raise FixhuntError(f"The tests end differently once {named} is changed.", _FEWER)
        tools, workspace = own_tools_of(self._survey.environment.language.name), self._workspace
        if not self._plan.tests_only and tools.checkers(workspace.project, configuration, workspace.read):
            for lead in TypeChecks(self._runner, self.fix_set).leads(self.fix_set.fixes, changes):
                raise FixhuntError(f"`{lead.command}` fails once {named} is changed.", _FEWER, lead.effect)


def _by_rule(remarks: Remarks, rules: Collection[str]) -> Counter[str]:
    return Counter(rule for _, rule in remarks.elements() if rule in rules)


def _places(count: int) -> str:
    return "1 place" if count == 1 else f"{count:,} places"
