"""A linter's automatic fixes, as a source of sites."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Self

from fixhunt.changes.other_release import copies_for, note_what_is_new
from fixhunt.changes.source import MAX_FIXES, FixSet, too_many_fixes
from fixhunt.domain.finding import OffSwitch
from fixhunt.domain.fix import Apply, Fix
from fixhunt.domain.result import LeftOut, Omission, ScanResult
from fixhunt.domain.text import some_of
from fixhunt.errors import FixhuntError
from fixhunt.git import run_git
from fixhunt.languages.registry import language_named
from fixhunt.linters.fixer import Fixer
from fixhunt.linters.launcher import has_launcher
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import choose_rules, in_preview_if_needed
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.tally import Tally
from fixhunt.planning.config import RepositoryConfig
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import CheckoutPlan, choose, choose_spec, for_chosen_linter, trusted_config
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.opening import open_linter, open_linter_after_setup
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Workspace

_OMISSIONS = {
    Omission.SEVERAL_FILES: "since each edits several files: {rules}",
    Omission.OTHER_FILE_TYPE: "since the tool spec does not cover the type of file: {files}",
    Omission.NO_RULE: "for lack of a rule that runs alone, as with unused directives: {files}",
    Omission.OVERLAPPING_EDITS: "since the linter reports edits that overlap: {rules}",
    Omission.GENERATED: "since .gitattributes marks the files as generated or vendored: {files}",
    Omission.STORED_ELSEWHERE: "since a patch cannot change a submodule or an LFS file: {files}",
    Omission.LIMIT: "since --limit leaves out {rules}",
}


_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


@dataclass(frozen=True, slots=True, kw_only=True)
class LinterSource:
    spec: ToolSpec
    rules: tuple[str, ...] | None  # None stands for those that the project enables
    exclude: tuple[str, ...]
    unsafe: bool
    isolated: bool  # ignore the project's configuration of the linter
    limit: int  # of rules, those with the most fixes first
    in_scope: Callable[[str], bool]  # by file
    faulty_rules: Callable[[str], Collection[str]]  # by linter

    @classmethod
    def of(cls, options: ScanOptions, config: RepositoryConfig, plan: CheckoutPlan) -> Self:
        config = for_chosen_linter(options, config)
        # A rule that is asked for by name is tried, whatever the file excludes.
        excluded = tuple(rule for rule in config.exclude or () if rule not in (options.rules or ()))
        return cls(
            spec=choose_spec(plan),
            rules=options.rules or config.rules,
            exclude=options.exclude or excluded,
            unsafe=choose(options.unsafe, config.unsafe, False).value,
            isolated=options.isolated,
            limit=options.limit or sys.maxsize,
            in_scope=options.in_scope,
            faulty_rules=options.faulty_rules or (lambda tool: ()),
        )

    @classmethod
    def for_adoption(cls, options: ScanOptions, plan: CheckoutPlan) -> Self:
        """The `rules` of fixhunt.yml are a scan's, and a rule is turned on for every file."""
        given = {"--base": options.base, "--fixer": options.fixer, "--isolated": options.isolated}
        if flags := [flag for flag, value in given.items() if value]:
            cause = (
                f"adopt adds rules to the project's own configuration of its linter: leave out {flags[0]}."
            )
            raise FixhuntError(cause)
        config = trusted_config(options, plan.project).model_copy(update={"rules": None})
        return cls.of(replace(options, only_files=None), config, plan)

    def collect(self, plan: CheckoutPlan, workspace: Workspace, record: ResultBuilder[ScanResult]) -> FixSet:
        environment = Environment(plan, language_named(self.spec.language), workspace, record)
        linter = self.open_linter(environment)
        fixer = self._lint(linter, environment)
        tried = self._sites_to_try(fixer, environment)
        files, rules = {file for file, _ in tried}, {rule for _, rule in tried}
        if self.limit < sys.maxsize:
            fixer = fixer.keeping(rules)
        fixes = [fix for fix in fixer.fixes if fix.file in files]
        return self.fix_set(linter, environment, fixer, fixes, fixer.apply)

    def fix_set(
        self, linter: Linter, environment: Environment, fixer: Fixer, fixes: list[Fix], apply: Apply
    ) -> FixSet:
        workspace = environment.workspace

        def off_switch(rule: str) -> OffSwitch | None:
            found = self.spec.off_switch(rule, workspace.project, linter.release.version)
            return found and OffSwitch(*found)

        def docs(rules: list[str]) -> dict[str, str]:
            with workspace.copy({}) as copy:
                return {rule: found.text for rule, found in linter.docs(copy, rules).items()}

        return FixSet(
            environment=environment,
            fixes=fixes,
            apply=apply,
            is_code=self.spec.is_code,
            faulty_rules=cache(lambda: self.faulty_rules(self.spec.id)),
            only_for_newer=fixer.only_for_newer,
            off_switch=off_switch,
            docs=docs,
        )

    def open_linter(self, environment: Environment) -> Linter:
        spec, plan, record = self.spec, environment.plan, environment.record
        if has_launcher(spec, plan.project) or (spec.loads_packages and not self.isolated):
            linter = open_linter_after_setup(spec, environment)
        else:
            linter = open_linter(spec, plan, record.progress)
        record.note(linter.release.note)
        record.update(tool=linter.tool, tracker=spec.repository)
        record.progress.chose("linter", str(linter), linter.release.origin)
        return linter

    def _lint(self, linter: Linter, environment: Environment) -> Fixer:
        copies, record = copies_for(linter, environment), environment.record
        record.progress.stage(f"Linting with {linter}")
        names_rules = self.rules or self.exclude
        with copies({}) as copy:
            catalog = linter.catalog(copy, isolated=self.isolated, quick=True) if names_rules else []
        selection = choose_rules(
            catalog, self.rules, self.exclude, release=str(linter), isolated=self.isolated, unsafe=self.unsafe
        )
        fixer = in_preview_if_needed(
            self.spec,
            selection,
            lambda chosen: Fixer(linter, chosen, copies, partial(self.check_size, environment)),
            lacks_fix=lambda tried: tried.reports_anything and not tried.fixes,
        )
        self.note_what_was_skipped(fixer, record)
        note_what_is_new(linter, selection, fixer.diagnostics, environment)
        return fixer

    def note_what_was_skipped(self, fixer: Fixer, record: ResultBuilder[ScanResult]) -> None:
        for note in fixer.notes:
            record.note(note)
        unreadable = [file for file in fixer.unreadable if self.in_scope(file) and self.spec.is_code(file)]
        if unreadable:
            reasons = [f"{file} ({fixer.unreadable[file]})" for file in unreadable]
            record.note(f"{self.spec.id} could not read or parse {some_of(sorted(reasons))}.")

    def check_size(self, environment: Environment, tally: Tally) -> None:
        """Refuse too many fixes while they are only counted, before they fill the memory."""
        tally = Counter({(file, rule): count for (file, rule), count in tally.items() if self.in_scope(file)})
        if tally.total() > MAX_FIXES:
            count = tally.total() - sum(tally[key] for key in self._omissions(tally, environment))
            if count > MAX_FIXES:
                raise too_many_fixes(f"at least {count:,}")

    def _sites_to_try(self, fixer: Fixer, environment: Environment) -> set[tuple[str, str]]:
        """Each as its file and rule. The result is told of the rest."""
        sites = [
            (site.file, site.rule) for fix in fixer.fixes for site in fix.sites if self.in_scope(site.file)
        ]
        omitted = self._omissions(Counter(sites), environment)
        left_out = [(reason, file, rule) for reason, file, rule in fixer.left_out if self.in_scope(file)]
        left_out += [(omitted[site], *site) for site in sites if site in omitted]
        _report_left_out(left_out, environment.record)
        return {site for site in sites if site not in omitted}

    def barred_files(self, files: Collection[str], environment: Environment) -> dict[str, Omission]:
        """Those of these files in which no fix is made."""
        barred = dict.fromkeys(_generated_or_vendored(files, environment.workspace), Omission.GENERATED)
        return barred | {f: Omission.STORED_ELSEWHERE for f in files if not environment.plan.can_patch(f)}

    def _omissions(self, tally: Tally, environment: Environment) -> dict[tuple[str, str], Omission]:
        """The files and rules of the tally whose fixes this scan leaves out."""
        barred = self.barred_files({file for file, _ in tally}, environment)
        by_rule: Counter[str] = Counter()
        for (file, rule), count in tally.items():
            by_rule[rule] += 0 if file in barred else count
        kept = set(sorted(by_rule, key=lambda rule: (-by_rule[rule], rule))[: self.limit])
        return {
            (file, rule): barred.get(file, Omission.LIMIT)
            for file, rule in tally
            if file in barred or rule not in kept
        }


def _report_left_out(fixes: Iterable[tuple[Omission, str, str]], record: ResultBuilder[ScanResult]) -> None:
    """Count the fixes that are not tried, each given as its reason, file and rule."""
    by_reason: dict[Omission, list[tuple[str, str]]] = {}
    for reason, file, rule in fixes:
        by_reason.setdefault(reason, []).append((file, rule))
    for reason, own in by_reason.items():
        files, rules = sorted({file for file, _ in own}), sorted({rule for _, rule in own if rule})
        record.update(
            left_out=(*record.result.left_out, LeftOut(reason, len(own), tuple(rules), tuple(files)))
        )
        subject = "1 fix was" if len(own) == 1 else f"{len(own):,} fixes were"
        record.note(
            f"{subject} not tried, {_OMISSIONS[reason].format(rules=some_of(rules), files=some_of(files))}."
        )


def _generated_or_vendored(files: Collection[str], workspace: Workspace) -> set[str]:
    """The files that .gitattributes marks so, where a fix would not last."""
    if not files or not any(path.endswith("/.gitattributes") for path in workspace.snapshot.files):
        return set()
    # The snapshot is the host's own copy, and an empty repository of ours gives git no configuration.
    top, repository = workspace.frozen / PROJECT, workspace.scratch / "attributes.git"
    run_git(workspace.scratch, "init", "--quiet", "--bare", str(repository), repository=repository)
    listed = run_git(
        top / workspace.project.subfolder,
        *(f"--work-tree={top}", "check-attr", "-z", "--stdin", *_ATTRIBUTES),
        stdin="\0".join(files).encode(errors="surrogateescape"),
        repository=repository,
    )
    fields = listed.decode(errors="surrogateescape").split("\0")
    return {
        file
        for file, value in zip(fields[::3], fields[2::3], strict=False)
        if value.lower() in ("set", "true")
    }
