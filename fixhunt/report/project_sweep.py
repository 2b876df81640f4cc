"""The result of a sweep of real projects, for a terminal and as JSON."""

from dataclasses import asdict

from rich.console import Console

from fixhunt.domain.project_sweep import ProjectFinding, ProjectSweep, SweptProject
from fixhunt.report.document import Document, finding_document, tool_document
from fixhunt.report.hunt import STANDINGS, print_program, reproducer_document, safety_label
from fixhunt.report.page import Page, listing
from fixhunt.report.phrases import KINDS, counted
from fixhunt.report.terminal_finding import print_diff, print_evidence, print_runs
from fixhunt.report.text import clipped, plain

_RULES = 30


def project_sweep_document(sweep: ProjectSweep) -> Document:
    return {
        "tool": tool_document(sweep.tool),
        "against": tool_document(sweep.against) if sweep.against else None,
        "seconds": round(sweep.seconds, 3),
        "projects": [_project(each) for each in sweep.projects],
        "rules": [asdict(each) for each in sweep.rules],
        "findings": [_finding(each) for each in sweep.findings],
        "still_there": sweep.still_there,
    }


def _project(project: SweptProject) -> Document:
    problem = asdict(project.problem) if project.problem else None
    return {
        "name": project.name,
        "conclusion": project.conclusion,
        "notes": project.notes,
        "problem": problem,
    }


def _finding(found: ProjectFinding) -> Document:
    small = found.small
    reproducer = reproducer_document(small, small.reproducer) if small and small.reproducer else None
    own = {"project": found.project, "standing": found.standing, "reproducer": reproducer}
    return finding_document(found.finding) | own


def print_project_sweep(console: Console, sweep: ProjectSweep) -> None:
    page = Page(console)
    for found in sweep.findings:
        _print_finding(page, found, sweep)
    _print_rules(page, sweep)
    failed = [project for project in sweep.projects if project.problem]
    if failed:
        page.heading("Not scanned to the end")
    for project in failed:
        page.line(plain(f"{project.name}: {project.problem and project.problem.cause}", "yellow"))
    page.heading(_headline(sweep))
    if sweep.against and sweep.still_there:
        page.line(plain(f"Left out: {counted(sweep.still_there, 'finding')} of {sweep.against.version} too."))


def _print_finding(page: Page, found: ProjectFinding, sweep: ProjectSweep) -> None:
    finding, site = found.finding, found.finding.sites[0]
    facts = [safety_label(finding)]
    if sweep.against:
        standing = STANDINGS[found.standing] if found.standing else "undecided in"
        facts.append(f"{standing} {sweep.against.version}")
    page.gap()
    place = f"{found.project}/{site.file}:{site.line}"
    page.line(plain(f"{finding.rule} {KINDS[finding.kind]}: {place}", "bold red"), margin="")
    page.line(plain(clipped(finding.effect.partition("\n")[0])) + plain(f"  ({', '.join(facts)})", "dim"))
    if found.small and found.small.reproducer:
        page.gap()
        print_program(page, found.small.reproducer.program)
        print_diff(page, found.small.patch)
        print_runs(page, found.small.before, found.small.after)
    else:
        print_diff(page, finding.patch)
    print_evidence(page, finding)


def _print_rules(page: Page, sweep: ProjectSweep) -> None:
    """Every rule with a finding, and then those with the most sites."""
    rules = sorted(sweep.rules, key=lambda each: (-each.findings, -each.sites))
    shown = rules[: max(_RULES, sum(bool(each.findings) for each in rules))]
    if not shown:
        return
    page.gap()
    rows = [[each.rule, *(f"{n:,}" for n in list(asdict(each).values())[1:])] for each in shown]
    page.console.print(listing(["rule", "projects", "sites", "safe", "unproven", "findings"], rows))
    if len(shown) < len(rules):
        page.more(len(rules) - len(shown), margin="")


def _headline(sweep: ProjectSweep) -> str:
    decided = sum(not project.problem for project in sweep.projects)
    scanned = f"{decided} of {counted(len(sweep.projects), 'project')} scanned"
    rules = len({each.finding.rule for each in sweep.findings})
    if rules:
        found = f"{counted(len(sweep.findings), 'finding')} in {counted(rules, 'rule')}"
    else:
        found = "Nothing is known" if not decided else "Nothing new" if sweep.against else "No finding"
    return f"{found}  ({scanned}, {sweep.tool.id} {sweep.tool.version}, {sweep.seconds:.0f} s)"
