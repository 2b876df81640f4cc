"""Scans real projects with one release of a linter, and makes reproducers of what a scan's witnesses show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fixhunt.assistance.scans import review_scan
from fixhunt.domain.finding import Finding, Site, Standing
from fixhunt.domain.project_sweep import ProjectFinding, SweptProject
from fixhunt.domain.result import ScanResult, Verdict
from fixhunt.errors import FixhuntError
from fixhunt.hunting.options import HuntOptions
from fixhunt.hunting.pipeline import open_other, standing_if_absent
from fixhunt.hunting.witnesses import reproduced
from fixhunt.hunting.workbench import ToolChoice, Workbench, chosen_spec, open_workbench
from fixhunt.linters.rules import rules_named
from fixhunt.planning.options import ScanOptions
from fixhunt.planning.plan import plan_checkout
from fixhunt.scanning.pipeline import scan
from fixhunt.settings import Settings
from fixhunt.store.bank import faulty_rules
from fixhunt.store.ledger import command_ledger
from fixhunt.trial.opening import open_workspace
from fixhunt.trial.progress import Progress


def projects_in(folder: Path) -> list[Path]:
    if (folder / ".git").exists():
        raise FixhuntError(
            f"{folder} is a checkout itself.", "Name the folder around it, or use `fixhunt scan`."
        )
    found = sorted(each for each in folder.iterdir() if each.is_dir() and not each.name.startswith("."))
    if not found:
        raise FixhuntError(f"{folder} holds no folder.", "Clone the projects into it.")
    return found


@dataclass(frozen=True, slots=True)
class ProjectScanner:
    options: ScanOptions  # for every project
    settings: Settings
    workbench: Workbench
    other: Workbench | None  # the release to compare with

    def sweep(self, directory: Path, progress: Progress) -> tuple[SweptProject, ScanResult]:
        """One project's part of the report, and its whole scan."""
        options = replace(self.options, directory=directory)
        result = scan(options, self.settings, progress)
        with command_ledger(self.settings, f"scan {directory}") as ledger:
            result = review_scan(result, options, self.settings, ledger, progress)
        # What a project has accepted is still the linter's fault.
        findings = [*result.findings, *result.accepted]
        standings = self._standings(findings, options, progress)
        progress.stage("Reducing the witnesses")
        fresh = [each for each in findings if standings[id(each)] is not Standing.STILL_THERE]
        small = dict(
            zip(map(id, fresh), _reproducers(self.workbench, fresh, options, self.settings), strict=True)
        )
        found = [ProjectFinding(directory.name, f, standings[id(f)], small.get(id(f))) for f in findings]
        project = SweptProject(
            directory.name,
            result.conclusion,
            result.rules,
            tuple(found),
            result.command,
            result.setup,
            result.notes,
            result.problem,
        )
        return project, result

    def _standings(
        self, findings: Sequence[Finding], options: ScanOptions, progress: Progress
    ) -> dict[int, Standing | None]:
        """By a finding's `id`. It takes a scan with the other release, of the guilty rules and files."""
        if not (self.other and findings):
            return dict.fromkeys(map(id, findings))
        progress.stage(f"Comparing with {self.other.linter}")
        rules = {rule for each in findings for rule in each.rules} & {rule.id for rule in self.other.catalog}
        options = replace(
            options,
            tool_path=None,
            tool_version=self.other.linter.release.version,
            rules=tuple(sorted(rules)),
            limit=None,
            only_files=frozenset(site.file for each in findings for site in each.sites),
        )
        there = scan(options, self.settings) if rules else ScanResult()
        absent = standing_if_absent(self.workbench, self.other)
        return {id(each): _standing(each, there, absent) for each in findings}


def _standing(finding: Finding, there: ScanResult, absent: Standing) -> Standing | None:
    """None if the other scan could not tell."""
    guilty = [site for each in (*there.findings, *there.accepted) for site in each.sites]
    if any(_overlap(site, other) for site in finding.sites for other in guilty):
        return Standing.STILL_THERE
    undecided = {each.rule for each in there.rules if each.verdict is Verdict.UNDECIDED}
    return None if finding.rule in undecided or (there.problem and not there.rules) else absent


def _overlap(one: Site, other: Site) -> bool:
    is_alike = (one.file, one.rule) == (other.file, other.rule)
    return is_alike and one.line <= other.end_line and other.line <= one.end_line


@contextmanager
def open_scanner(hunt: HuntOptions, settings: Settings, options: ScanOptions) -> Iterator[ProjectScanner]:
    """Open the releases and read the rules first, so that a mistyped one does not fail in every project."""
    choice, spec = hunt.choice, chosen_spec(hunt.choice, settings)
    choice.require_one_release()
    with open_workbench(spec, choice, settings) as workbench, open_other(spec, hunt, settings) as other:
        for name in hunt.rules or ():
            rules_named(workbench.catalog, name, str(workbench.linter))
        options = replace(
            options,
            tool=spec.id,
            tool_file=choice.tool_file,
            tool_path=choice.tool_path,
            tool_version=None if choice.tool_path else workbench.linter.release.version,
            rules=hunt.rules or ("ALL",),
            limit=hunt.limit,
            unsafe=hunt.unsafe,
            jobs=hunt.jobs,
            no_sandbox=choice.no_sandbox,
            faulty_rules=partial(faulty_rules, settings),
        )
        yield ProjectScanner(options, settings, workbench, other)


def reproducers_of(result: ScanResult, options: ScanOptions, settings: Settings) -> list[Finding]:
    """Those of a scan's witnesses that can become a program of one file."""
    if not (result.tool and any(finding.witness for finding in result.findings)):
        return []
    choice = ToolChoice(result.tool.id, options.tool_file, result.tool.version, no_sandbox=options.no_sandbox)
    with suppress(FixhuntError), open_workbench(chosen_spec(choice, settings), choice, settings) as workbench:
        return [*filter(None, _reproducers(workbench, result.findings, options, settings))]
    return []


def _reproducers(
    workbench: Workbench, findings: Sequence[Finding], options: ScanOptions, settings: Settings
) -> list[Finding | None]:
    if not any(finding.witness for finding in findings):
        return [None] * len(findings)
    with open_workspace(plan_checkout(options, settings)) as workspace:
        return [reproduced(workbench, finding, workspace.files, workspace.read) for finding in findings]
