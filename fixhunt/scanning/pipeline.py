"""A scan from its options to its result."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

from fixhunt.changes.diff import rewind_to
from fixhunt.changes.linter import Source, applied_fixes, linters_fixes
from fixhunt.domain.result import INTERRUPTION, Problem, ScanResult
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.languages.registry import language_named
from fixhunt.linters.launcher import has_launcher, launched_release
from fixhunt.linters.linter import Linter
from fixhunt.linters.release import installed_release, supported
from fixhunt.linters.spec import ToolSpec
from fixhunt.planning.config import parse_config, project_config
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import choose_spec, language_of, with_scan_config
from fixhunt.project import Project
from fixhunt.sandbox.command import SandboxClosedError
from fixhunt.scanning.deadline import Deadline
from fixhunt.scanning.experiment import Experiment
from fixhunt.scanning.outcome import is_accepted, rule_results, undecided_sites, with_accepted
from fixhunt.settings import Settings
from fixhunt.trial.environment import Environment
from fixhunt.trial.layer import PROJECT
from fixhunt.trial.opening import confinement_note, open_linter, open_workspace
from fixhunt.trial.progress import Progress, ResultBuilder


class ScanInterrupted(KeyboardInterrupt):
    """Ctrl-C, with what the scan had learned by then."""

    def __init__(self, result: ScanResult) -> None:
        super().__init__()
        self.result = result


def scan(options: ScanOptions, settings: Settings, progress: Progress | None = None) -> ScanResult:
    """Never raises FixhuntError: it becomes the result's `problem`, beside whatever was learned."""
    started, record = time.monotonic(), ResultBuilder(progress or Progress(), ScanResult())
    deadline = Deadline(options.max_time)
    try:
        _scan(options, settings, record, deadline)
    except KeyboardInterrupt:
        record.update(problem=INTERRUPTION, seconds=time.monotonic() - started)
        raise ScanInterrupted(record.result) from None
    except SandboxClosedError:
        record.update(problem=deadline.problem)
    except FixhuntError as error:
        record.update(problem=Problem.of(error))
    except OSError as error:
        remedy = "Check free disk space and permissions."
        record.update(problem=Problem(f"The scan could not go on: {error}", remedy))
    return replace(record.result, seconds=time.monotonic() - started)


def _scan(
    asked: ScanOptions, settings: Settings, record: ResultBuilder[ScanResult], deadline: Deadline
) -> None:
    project = Project.at(asked.directory)
    config = parse_config(asked.service.config or "") if asked.service else project_config(project)
    options = with_scan_config(asked, config)
    spec = None if options.base else choose_spec(options, project, settings)
    record.progress.stage("Copying the project")
    with open_workspace(options, project, settings) as workspace, deadline.enforced_on(workspace.sandbox):
        record.note(confinement_note(options, workspace))

        def environment_for(language: Language) -> Environment[ScanOptions]:
            return Environment(
                asked, options, settings, language, workspace, record.progress, record.commands
            )

        if spec:
            environment = environment_for(language_named(spec.language))
            linter = _open_linter(spec, environment, record)
            source = linters_fixes(linter, options, workspace, record)
        else:
            linter = None
            base = rewind_to(options.base or "", workspace)
            record.update(base=base.commit)
            record.progress.chose("base", base.commit[:12], f"where the checkout parted from {options.base}")
            language, extensions = language_of(base.checkout, settings)
            environment = environment_for(language)
            source = applied_fixes(base, extensions, workspace, record)
        if not source.fixes:
            return
        record.update(undecided_sites=undecided_sites(source.fixes, {}))  # should it stop before the search
        _prepare(source, environment, record)
        experiment = Experiment(environment, source, record, deadline, partial(is_accepted, config.accept))
        try:
            experiment.run(afterwards=lambda: _look_up_evidence(linter, environment, record))
        finally:
            record.result = with_accepted(record.result, config.accept)


def _look_up_evidence(
    linter: Linter | None, environment: Environment[ScanOptions], record: ResultBuilder[ScanResult]
) -> None:
    """What can only be asked in the sandbox. A finding stands without it."""
    if not record.result.findings:
        return
    with suppress(FixhuntError, OSError, SandboxClosedError):
        record.update(runtime=environment.runtime)
        if linter and environment.options.judge and environment.settings.llm.name(Role.JUDGE):
            with environment.workspace.copy({}) as copy:
                docs = linter.docs(copy, sorted({finding.rule for finding in record.result.findings}))
            record.update(docs={rule: found.text for rule, found in docs.items()})


def _open_linter(
    spec: ToolSpec, environment: Environment[ScanOptions], record: ResultBuilder[ScanResult]
) -> Linter:
    options, settings, workspace = environment.options, environment.settings, environment.workspace
    project, release = workspace.project, None
    is_launched = has_launcher(spec, project)
    # Its configuration may import the project's packages, among which is then its own release.
    prepared = environment.prepared if is_launched or (spec.loads_packages and not options.isolated) else None
    if prepared:
        workspace.programs = environment.recipe.programs  # such as the Node.js that it needs
    if is_launched:
        with workspace.copy({}) as copy:
            release = launched_release(spec, project, copy, settings, options.tool_version)
    elif prepared and not options.tool_version:
        root = prepared / PROJECT
        installed = installed_release(spec, Project(root, root / project.subfolder))
        release = installed and supported(spec, installed, settings)
    linter = open_linter(spec, options, project, settings, record.progress, release)
    record.note(linter.release.note)
    record.update(tool=linter.tool, tracker=spec.repository)
    record.progress.chose("linter", str(linter), linter.release.origin)
    return linter


def _prepare(
    source: Source, environment: Environment[ScanOptions], record: ResultBuilder[ScanResult]
) -> None:
    by_file = Counter(site.file for fix in source.fixes for site in fix.sites)
    record.update(rules=rule_results(source.fixes), sites_by_file=dict(by_file))
    environment.command  # noqa: B018  (refuses before a set-up that would be for nothing)
    environment.prepare_sparing({fix.file for fix in source.fixes})
