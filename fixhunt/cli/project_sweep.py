"""`fixhunt sweep --projects`."""

import time
from dataclasses import replace
from pathlib import Path

from fixhunt.assistance.projects import ProjectScanner, open_scanner, projects_in
from fixhunt.cli.hunting import stamps
from fixhunt.cli.interrupts import interruptible
from fixhunt.cli.keeping import bank, record, write_sheets
from fixhunt.cli.output import print_json, stderr, stdout
from fixhunt.cli.progress import show_progress
from fixhunt.cli.status import ExitStatus
from fixhunt.domain.project_sweep import ProjectSweep, SweptProject
from fixhunt.domain.result import OWN_BUILD, Conclusion, Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.hunting.options import HuntOptions
from fixhunt.planning.options import ScanOptions
from fixhunt.report.phrases import counted
from fixhunt.report.project_sweep import print_project_sweep, project_sweep_document
from fixhunt.report.text import plain
from fixhunt.settings import Settings
from fixhunt.store.sweep_checkpoint import Checkpoint


def sweep_projects(hunt: HuntOptions, scan: ScanOptions, settings: Settings) -> ProjectSweep:
    """Scan each project in `scan.directory` that an interrupted run has not scanned yet."""
    started, folders = time.monotonic(), projects_in(scan.directory)
    with interruptible(), open_scanner(hunt, settings, scan) as scanner:
        tool, other = scanner.workbench.linter.tool, scanner.other
        same_sweep = tool, stamps(hunt), replace(hunt, jobs=None), scan.directory
        checkpoint = Checkpoint(settings.home, same_sweep, SweptProject)
        done = {project.name: project for project in checkpoint.read()}
        if done:
            _say(f"Resuming an interrupted sweep, with {counted(len(done), 'project')} done")
        for number, folder in enumerate(folders, start=1):
            if folder.name not in done:
                _say(f"Project {number} of {len(folders)}: {folder.name}", "bold")
                done[folder.name] = _swept(scanner, folder)
                checkpoint.add(done[folder.name])
        checkpoint.discard()
    projects = tuple(done[folder.name] for folder in folders)
    return ProjectSweep(tool, other.linter.tool if other else None, projects, time.monotonic() - started)


def _swept(scanner: ProjectScanner, folder: Path) -> SweptProject:
    try:
        with show_progress(stderr()) as progress:
            project, result = scanner.sweep(folder, progress)
    except FixhuntError as error:
        return SweptProject(folder.name, Conclusion.UNDECIDED, problem=Problem.of(error))
    record(result, folder, scanner.settings)
    return project


def _say(text: str, style: str = "") -> None:
    stderr().print(plain(text, style), soft_wrap=True)


def keep_and_show(
    sweep: ProjectSweep, settings: Settings, evidence: Path | None, *, publish: bool, as_json: bool
) -> None:
    reproducers = [each.small for each in sweep.findings if each.small]
    if reproducers and sweep.tool.origin != OWN_BUILD:
        bank(sweep.tool, reproducers, settings, private=not publish)
    for project in sweep.projects if evidence else ():
        found = [each for each in sweep.findings if each.project == project.name]
        findings = [*(each.finding for each in found), *(each.small for each in found if each.small)]
        scan = ScanResult(command=project.command, setup=project.setup)
        write_sheets(evidence and evidence / project.name, sweep.tool, findings, scan)
    if as_json:
        print_json(project_sweep_document(sweep))
    else:
        print_project_sweep(stdout(), sweep)


def status(sweep: ProjectSweep, *, exit_zero: bool) -> ExitStatus:
    if sweep.findings and not exit_zero:
        return ExitStatus.FINDING
    failed = [project for project in sweep.projects if project.problem]
    return ExitStatus.UNDECIDED if failed and not sweep.findings else ExitStatus.NOTHING_FOUND
