"""Linting a project with the rules that it might adopt, to learn what each of them would take.

The lint runs under the project's own configuration with those rules added. So its per-file exceptions and its
nested configurations count just as they will once the patch is merged.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from fixhunt.adopting.candidates import is_named, reasons_to_leave_out, wanted_rules
from fixhunt.adopting.configuration import Configuration
from fixhunt.adopting.editing.additions import UneditableError
from fixhunt.changes.linter import LinterSource
from fixhunt.changes.source import FixSet
from fixhunt.domain.fix import ALL_FOLLOW_UPS, Fix, Fixed, FollowUps
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import own_tools_of
from fixhunt.linters.fixer import Fixer
from fixhunt.linters.place import Place
from fixhunt.linters.rules import Rule, Selection, choose_rules
from fixhunt.proof.formatting import Formatting
from fixhunt.proof.runner import ProgramRunner
from fixhunt.proof.toolbox import Toolbox
from fixhunt.trial.environment import Environment


class Survey:
    """Making one runs the linter, and no tests."""

    def __init__(self, source: LinterSource, environment: Environment) -> None:
        if not source.spec.adopt:
            raise FixhuntError(
                f"fixhunt cannot turn on rules of {source.spec.name}.",
                "Its tool spec has no `adopt`. To try a rule's fixes, use `fixhunt scan --rules`.",
            )
        self._spec, self._source, self.environment = source.spec.adopt, source, environment
        self.linter = linter = source.open_linter(environment)
        environment.record.progress.stage("Reading the linter's configuration")
        with environment.workspace.copy({}) as copy:
            catalog = linter.catalog(copy, quick=True)
            self.configuration = Configuration.find(self._spec, environment, catalog, linter.release.version)
            # Without a configuration, the project has not yet chosen the linter's default rules either.
            files = environment.workspace.files
            self.enabled = set() if self.configuration.is_new else set(linter.enabled(copy, files, catalog))
            turned_off = {*self.configuration.ignored, *linter.disabled(copy, files)}
        self.catalog = {rule.id: rule for rule in catalog}
        self._excluded = choose_rules(catalog, None, source.exclude, release=str(linter)).excluded
        wanted = wanted_rules(self._spec, catalog, source.rules, str(linter))
        wanted = [rule for rule in wanted if rule.id not in self._excluded]
        self.left_out = reasons_to_leave_out(
            self._spec,
            [rule for rule in wanted if rule.id not in self.enabled],
            enabled=self.enabled,
            turned_off=turned_off,
            uses_formatter=self._uses_formatter,
        )
        self.rules = [rule.id for rule in wanted if rule.id not in self.left_out]
        self._fixer = self._lint()
        self.remarks = Counter(
            (file, each.rule) for file, found in self._fixer.diagnostics.items() for each in found
        )
        self.sites = Counter(rule for _, rule in self.remarks.elements())
        self.on_by_default = self._defaults_with_sites()
        self._settle_rules()

    def to_turn_on(self, rules: Sequence[str]) -> list[Rule]:
        """Those of these rules that a configuration has to name, in the linter's order."""
        wanted = set(rules) - self.enabled
        return [rule for rule in self.catalog.values() if rule.id in wanted]

    def leave_out_what_stays_off(self) -> None:
        """A linter may pass over a rule in silence, which would then seem clean."""
        added = self.to_turn_on(self.rules)
        if self.configuration.obstacle or not added:
            return
        workspace = self.environment.workspace
        with workspace.copy(self.configuration.turning_on(added)) as copy:
            on = set(self._enabled_in(copy))
        reason = "naming it does not turn it on, as when it needs a plug-in or a preview mode"
        self.left_out |= {rule.id: reason for rule in added if rule.id not in on and not self.sites[rule.id]}
        self.rules = [rule for rule in self.rules if rule not in self.left_out]

    @cached_property
    def unfixable(self) -> Counter[str]:
        """By rule, the sites that have no fix to try."""
        return self.sites - Counter(site.rule for fix in self._usable_fixes for site in fix.sites)

    @cached_property
    def fixes(self) -> dict[str, list[Fix]]:
        """By rule, for the rules that have a fix at every site. Only those are worth a run of the tests."""
        tried = {rule for rule in self.rules if self.sites[rule] and not self.unfixable[rule]}
        kept = sorted(tried, key=lambda rule: (-self.sites[rule], rule))[: self._source.limit]
        return {rule: [fix for fix in self._usable_fixes if rule in fix.rules] for rule in kept}

    def fix_set(self) -> FixSet:
        # A fix may leave an import unused, say. The rules that will be on tidy that up, and no others.
        staying_off = {rule for rule in self.rules if self.sites[rule] and rule not in self.fixes}
        following = frozenset(self.catalog.keys() - staying_off - self._excluded)

        def apply(fixes: Iterable[Fix], follow_ups: FollowUps = ALL_FOLLOW_UPS) -> Fixed:
            rules = following if follow_ups.rules is None else follow_ups.rules & following
            return self._fixer.apply(fixes, replace(follow_ups, rules=rules))

        fixes = [fix for fix in self._usable_fixes if not self.fixes.keys().isdisjoint(fix.rules)]
        return self._source.fix_set(self.linter, self.environment, self._fixer, fixes, apply)

    @cached_property
    def _usable_fixes(self) -> list[Fix]:
        # The linter saw the configuration with the rules added, so its edits there don't fit the real one.
        fixes = [fix for fix in self._fixer.fixes if fix.file not in self.configuration.paths]
        barred = self._source.barred_files({fix.file for fix in fixes}, self.environment)
        return [fix for fix in fixes if fix.file not in barred]

    def _enabled_in(self, copy: Place) -> list[str]:
        return self.linter.enabled(copy, self.environment.workspace.files, list(self.catalog.values()))

    def _lint(self) -> Fixer:
        self.environment.record.progress.stage(f"Linting with {self.linter} and the new rules")
        try:
            return self._fixer_with(self.configuration.turning_on(self.to_turn_on(self.rules)))
        except UneditableError as obstacle:
            self.configuration = self.configuration.by_hand(str(obstacle))
        except FixhuntError:
            if self.configuration.obstacle:
                raise
            # Such as a plug-in's rule, where the plug-in is set up for some files only.
            self.configuration = self.configuration.by_hand(
                f"{self.linter} fails if they hold for every file"
            )
        return self._fixer_with({})

    def _fixer_with(self, configuration: dict[str, bytes]) -> Fixer:
        workspace = self.environment.workspace
        return Fixer(
            self.linter,
            self.selection(self.rules),
            lambda changes: workspace.copy({**configuration, **changes}),
            partial(self._source.check_size, self.environment),
        )

    def selection(self, rules: Sequence[str]) -> Selection:
        """How the linter is asked for these rules: by its configuration, or else on its command line."""
        named = tuple(self.catalog[rule] for rule in rules) if self.configuration.obstacle else ()
        return Selection(named or None, unsafe=self._source.unsafe)

    def _defaults_with_sites(self) -> list[str]:
        """The rules that would fail the lint under a first configuration, even if it does not name them."""
        if not self.configuration.is_new or self.configuration.obstacle:
            return []
        with self.environment.workspace.copy({}) as copy:
            on = self._enabled_in(copy)
        never = [entry.rules for entry in self._spec.left_out if not entry.formatter]
        return [rule for rule in on if self.sites[rule] and not any(each.search(rule) for each in never)]

    def _settle_rules(self) -> None:
        """Of the rules that are on already, keep only those that the reader wants to hear about."""
        names = self._source.rules
        self.rules = [
            rule
            for rule in self.rules
            if rule not in self.enabled or is_named(self.catalog[rule], names) or (names and self.sites[rule])
        ]
        if not names:
            known = {*self.rules, *self.left_out, *self._excluded}
            self.rules += [rule for rule in self.on_by_default if rule not in known]
        self._source.note_what_was_skipped(self._fixer, self.environment.record)

    def _uses_formatter(self, pattern: str) -> bool:
        workspace = self.environment.workspace
        formatters = own_tools_of(self.environment.language.name).formatters(workspace.project)
        toolbox = Toolbox(ProgramRunner(self.environment, jobs=1))
        try:
            matching = (each for each in formatters if re.search(pattern, each.command))
            return any(Formatting(each, toolbox, workspace).is_used for each in matching)
        except FixhuntError:  # the project has it, and it can't be asked whether the code is laid out its way
            return True
