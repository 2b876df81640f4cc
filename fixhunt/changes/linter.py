"""Where a scan's fixes come from: a linter, or the hunks since a commit."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache

from fixhunt.changes.diff import BaseCommit
from fixhunt.changes.hunks import Hunks
from fixhunt.domain.finding import Finding, OffSwitch, Partner
from fixhunt.domain.fix import Apply, Fix
from fixhunt.domain.result import LeftOut, Omission, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.linters.fixer import Fixer
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import choose_rules, in_preview_if_needed
from fixhunt.linters.tally import Tally
from fixhunt.planning.options import ScanOptions
from fixhunt.trial.git import run_git
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.progress import ResultBuilder
from fixhunt.trial.workspace import Workspace

MAX_FIXES = 200_000
_NAMED_IN_A_NOTE = 5
_OMISSIONS = {
    Omission.SEVERAL_FILES: "since each edits several files: {rules}",
    Omission.OTHER_FILE_TYPE: "since the tool spec does not cover the type of file: {files}",
    Omission.NO_RULE: "for lack of a rule that runs alone, as with unused directives: {files}",
    Omission.OVERLAPPING_EDITS: "since the linter reports edits that overlap: {rules}",
    Omission.GENERATED: "since .gitattributes marks the files as generated or vendored: {files}",
    Omission.STORED_ELSEWHERE: "since a patch cannot change a submodule or an LFS file: {files}",
    Omission.LIMIT: "since --limit leaves out {rules}",
}


@dataclass(frozen=True, slots=True)
class Source:
    fixes: list[Fix]
    apply: Apply
    is_code: Callable[[str], bool] = lambda file: True  # existing, and in the scan's language
    independent: bool = True  # any subset of the fixes makes sense by itself
    faulty_rules: Callable[[], Collection[str]] = tuple
    off_switch: Callable[[str], OffSwitch | None] = lambda rule: None

    def __post_init__(self) -> None:
        if len(self.fixes) > MAX_FIXES:
            raise _too_many(f"{len(self.fixes):,}")

    def with_off_switches(self, finding: Finding) -> Finding:
        partners = tuple(Partner(each.rule, self.off_switch(each.rule)) for each in finding.partners)
        return replace(finding, off_switch=self.off_switch(finding.rule), partners=partners)


def linters_fixes(
    linter: Linter, options: ScanOptions, workspace: Workspace, record: ResultBuilder[ScanResult]
) -> Source:
    record.progress.stage(f"Linting with {linter}")
    with workspace.copy({}) as copy:
        catalog = (
            linter.catalog(copy, isolated=options.isolated, quick=True)
            if options.rules or options.exclude
            else []
        )
    selection = choose_rules(
        catalog,
        options.rules,
        options.exclude or (),
        release=str(linter),
        isolated=options.isolated,
        unsafe=bool(options.unsafe),
    )

    def in_scope(file: str) -> bool:
        return options.only_files is None or file in options.only_files

    def omissions(tally: Tally) -> dict[tuple[str, str], Omission]:
        """The files and rules of the tally whose fixes this scan leaves out."""
        files = {file for file, _ in tally}
        barred = dict.fromkeys(generated_or_vendored(files, workspace), Omission.GENERATED)
        barred |= {file: Omission.STORED_ELSEWHERE for file in files if not options.can_patch(file)}
        by_rule: Counter[str] = Counter()
        for (file, rule), count in tally.items():
            by_rule[rule] += 0 if file in barred else count
        kept = set(sorted(by_rule, key=lambda rule: (-by_rule[rule], rule))[: options.limit or None])
        return {
            (file, rule): barred.get(file, Omission.LIMIT)
            for file, rule in tally
            if file in barred or rule not in kept
        }

    def check_size(tally: Tally) -> None:
        tally = Counter({(file, rule): count for (file, rule), count in tally.items() if in_scope(file)})
        if tally.total() > MAX_FIXES:
            count = tally.total() - sum(tally[key] for key in omissions(tally))
            if count > MAX_FIXES:
                raise _too_many(f"at least {count:,}")

    fixer = in_preview_if_needed(
        linter.spec,
        selection,
        lambda chosen: Fixer(linter, chosen, workspace.copy, check_size),
        lacks_fix=lambda tried: tried.reports_anything and not tried.fixes,
    )
    for note in fixer.notes:
        record.note(note)
    unreadable = [file for file in fixer.unreadable if in_scope(file) and linter.spec.is_code(file)]
    if reasons := [f"{file} ({fixer.unreadable[file]})" for file in unreadable]:
        record.note(f"{linter.spec.id} could not read or parse {_some(reasons)}.")
    sites = [(site.file, site.rule) for fix in fixer.fixes for site in fix.sites if in_scope(site.file)]
    omitted = omissions(Counter(sites))
    left_out = [(reason, file, rule) for reason, file, rule in fixer.left_out if in_scope(file)]
    _report_left_out(left_out + [(omitted[site], *site) for site in sites if site in omitted], record)
    tried = {site for site in sites if site not in omitted}
    files = {file for file, _ in tried}
    if options.limit:
        fixer = fixer.keeping({rule for _, rule in tried})

    def off_switch(rule: str) -> OffSwitch | None:
        found = linter.spec.off_switch(rule, workspace.project, linter.release.version)
        return found and OffSwitch(*found)

    return Source(
        [fix for fix in fixer.fixes if fix.file in files],
        fixer.apply,
        linter.spec.is_code,
        off_switch=off_switch,
        faulty_rules=cache(lambda: options.faulty_rules(linter.spec.id) if options.faulty_rules else ()),
    )


def applied_fixes(
    base: BaseCommit, extensions: tuple[str, ...], workspace: Workspace, record: ResultBuilder[ScanResult]
) -> Source:
    if base.passed_over:
        record.note(f"Not text, so their change is untested: {_some(base.passed_over)}.")
    hunks = Hunks(base.checkout, workspace.read)
    code = {file for file in base.checkout if file.endswith(extensions) and workspace.read(file) is not None}
    return Source(hunks.fixes, hunks.apply, code.__contains__, independent=False)


def _too_many(count: str) -> FixhuntError:
    return FixhuntError(f"There are {count} fixes; the limit is {MAX_FIXES:,}.", "Choose fewer with --rules.")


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
            f"{subject} not tried, {_OMISSIONS[reason].format(rules=_some(rules), files=_some(files))}."
        )


def _some(names: Collection[str]) -> str:
    more = len(names) - _NAMED_IN_A_NOTE
    return ", ".join(sorted(names)[:_NAMED_IN_A_NOTE]) + (f" and {more:,} more" if more > 0 else "")


_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


def generated_or_vendored(files: Collection[str], workspace: Workspace) -> set[str]:
    if not files or not any(path.endswith("/.gitattributes") for path in workspace.snapshot.files):
        return set()
    # The snapshot is the host's own copy, and an empty repository of ours lends git no configuration.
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
