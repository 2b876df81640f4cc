"""A scan from its options to its result."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fixhunt.domain.fix import Fix
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.languages.registry import language_named
from fixhunt.linters.fixer import Fixer
from fixhunt.linters.linter import Linter
from fixhunt.linters.rules import choose_rules
from fixhunt.project import Project
from fixhunt.sandbox.command import Network
from fixhunt.scan.choices import choose_recipe, choose_spec, with_config
from fixhunt.scan.config import FILE, config_text, parse_config
from fixhunt.scan.experiment import Experiment
from fixhunt.scan.options import ScanOptions
from fixhunt.scan.outcome import rule_results
from fixhunt.scan.progress import Progress
from fixhunt.scan.record import Record
from fixhunt.scan.session import confinement_note, open_linter, open_workspace
from fixhunt.settings import Settings
from fixhunt.trial.prepare import prepare, use_prepared
from fixhunt.trial.shell import Shell
from fixhunt.trial.workspace import Workspace

MAX_SITES = 200_000


def scan(options: ScanOptions, settings: Settings, progress: Progress | None = None) -> ScanResult:
    """Never raises FixhuntError: it becomes the result's `problem`, beside whatever was learned."""
    started, record = time.monotonic(), Record(progress or Progress())
    try:
        _scan(options, settings, record)
    except FixhuntError as error:
        record.update(problem=Problem(error.cause, error.remedy, error.detail))
    except OSError as error:
        record.update(
            problem=Problem(f"The scan could not go on: {error}", "Check free disk space and permissions.")
        )
    return replace(record.result, seconds=time.monotonic() - started)


def _scan(asked: ScanOptions, settings: Settings, record: Record) -> None:
    project = Project.at(asked.directory)
    config = parse_config((asked.service.config or "") if asked.service else config_text(project))
    options = with_config(asked, config)
    spec = choose_spec(options, project, settings)
    language = language_named(spec.language)
    linter = open_linter(spec, options, project, settings, record.progress)
    record.update(tool=linter.tool)
    record.progress.chose("linter", str(linter), linter.release.origin)

    record.progress.stage("Copying the project")
    with open_workspace(options, project, settings) as workspace:
        record.note(confinement_note(options, workspace))
        record.progress.stage(f"Linting with {linter}")
        fixer, fixes = _find_fixes(linter, options, workspace, record)
        if not fixes:
            return
        record.update(rules=rule_results(fixes))

        recipe = choose_recipe(options, language, workspace)
        record.update(command=recipe.run, setup=recipe.setup)
        for what, value, given, configured in [
            ("set-up", recipe.setup, asked.setup, config.setup),
            ("tests", recipe.run, asked.run, config.run),
        ]:
            if value:
                record.progress.chose(
                    what, value, "as asked" if given else f"from {FILE}" if configured else "detected"
                )
        if not recipe.run:
            raise FixhuntError(
                "Could not tell how to run the tests.",
                f"Name the command with --run, or with `run` in {FILE}.",
            )
        shell = Shell(options.network or Network.OUTBOUND, recipe.programs)
        if recipe.setup:
            record.progress.stage("Setting up")
            prepare(workspace, shell, recipe.setup, workspace.scratch / "prepared")
            use_prepared(workspace, workspace.scratch / "prepared")
            _require_sources_intact(fixes, workspace)
        Experiment(options, language, workspace, fixer, fixes, record).run(shell, recipe.run)


def _find_fixes(
    linter: Linter, options: ScanOptions, workspace: Workspace, record: Record
) -> tuple[Fixer, list[Fix]]:
    with workspace.copy({}) as copy:
        catalog = linter.catalog(copy) if options.rules or options.exclude else []
    selection = choose_rules(
        catalog,
        options.rules,
        options.exclude or (),
        release=str(linter),
        isolated=options.isolated,
        unsafe=bool(options.unsafe),
    )
    fixer = Fixer(linter, selection, workspace.copy)
    if options.limit:
        counts = Counter(site.rule for fix in _in_scope(fixer.fixes, options) for site in fix.sites)
        fixer = fixer.keeping(sorted(counts, key=lambda rule: (-counts[rule], rule))[: options.limit])
    unreadable = {
        f: why for f, why in fixer.unreadable.items() if options.only_files is None or f in options.only_files
    }
    if unreadable:
        listed = "; ".join(f"{file} ({why})" for file, why in sorted(unreadable.items())[:5])
        more = f"; and {len(unreadable) - 5} more" if len(unreadable) > 5 else ""
        record.note(f"{linter.spec.id} could not read or parse {listed}{more}.")
    fixes = _in_scope(fixer.fixes, options)
    if len(fixes) > MAX_SITES:
        raise FixhuntError(
            f"There are {len(fixes):,} fixes; the limit is {MAX_SITES:,}.", "Choose fewer with --rules."
        )
    return fixer, fixes


def _in_scope(fixes: Sequence[Fix], options: ScanOptions) -> list[Fix]:
    return [fix for fix in fixes if options.only_files is None or fix.file in options.only_files]


def _require_sources_intact(fixes: Sequence[Fix], workspace: Workspace) -> None:
    if rewritten := sorted(
        file for file in {fix.file for fix in fixes} if workspace.rewritten_by_setup(file)
    ):
        raise FixhuntError(
            f"The set-up command rewrites {', '.join(rewritten[:5])}, where there are fixes to try.",
            "Let set-up only install dependencies, or have the linter ignore generated files.",
        )
