"""A scan's result as the JSON document that scripts read."""

from dataclasses import asdict

from fixhunt.domain.adoption import Adoption
from fixhunt.domain.evidence import Witness
from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.observation import Observation
from fixhunt.domain.result import Conclusion, Problem, ScanResult, Tool
from fixhunt.domain.spend import Spend
from fixhunt.report.phrases import coverage_line
from fixhunt.report.remedies import accept_lines, joined_off_switches

SCHEMA = 1

Document = dict[str, object]


def scan_document(result: ScanResult) -> Document:
    """A scan as JSON. It has "error" exactly when it could not decide; "problem" may go with a finding."""
    document: Document = {
        "schema": SCHEMA,
        "tool": tool_document(result.tool) if result.tool else None,
        "conclusion": result.conclusion,
        "base": result.base,
        "fixer": result.fixer,
        "command": result.command,
        "setup": result.setup,
        "runs": result.runs,
        "seconds": round(result.seconds, 3),
        "rules": [asdict(rule) for rule in result.rules],
        "findings": [finding_document(finding) for finding in result.findings],
        "accepted": [finding_document(finding) for finding in result.accepted],
        "accept_lines": "".join(f"{line}\n" for line in accept_lines(result)),
        "safe_patch": result.safe_patch,
        "safe_sites": [
            _site(safe.site) | {"coverage": safe.coverage, "in_test": safe.in_test, "evidence": safe.evidence}
            for safe in result.safe_sites
        ],
        "unproven_patch": result.unproven_patch,
        "unproven_sites": [
            _site(each.site)
            | {"coverage": each.coverage, "in_test": each.in_test, "evidence": [], "reason": each.reason}
            for each in result.unproven_sites
        ],
        "undecided_sites": [_site(each.site) | {"reason": each.reason} for each in result.undecided_sites],
        "coverage": result.coverage,
        "coverage_line": coverage_line(result),
        "set_aside": [asdict(each) for each in result.set_aside],
        "left_out": [asdict(each) for each in result.left_out],
        "notes": result.notes,
        "spend": spend_document(result.spend),
        "problem": asdict(result.problem) if result.problem else None,
    }
    if result.adoption:
        document |= _adoption_keys(result.adoption) | {"patch": result.safe_patch}
    if result.problem and result.conclusion is Conclusion.UNDECIDED:
        document |= problem_keys(result.problem)
    return document


def _adoption_keys(adoption: Adoption) -> Document:
    return {
        "rules": [asdict(rule) for rule in adoption.rules],
        "configuration_files": adoption.configuration_files,
        "lines_to_add": asdict(adoption.lines_to_add) if adoption.lines_to_add else None,
    }


def tool_document(tool: Tool) -> Document:
    return {"id": tool.id, "version": tool.version}


def problem_keys(problem: Problem) -> Document:
    summary = " ".join(filter(None, [problem.cause, problem.remedy]))
    return {"error": "\n".join(filter(None, [summary, problem.detail])), "problem": asdict(problem)}


def finding_document(finding: Finding) -> Document:
    joined = [switch for _, switch in joined_off_switches([finding])]
    switch = joined[0] if finding.partners and joined else finding.off_switch
    return {
        "rule": finding.rule,
        "rules": finding.rules,
        "kind": finding.kind,
        "effect": finding.effect,
        "sites": [_site(site) for site in finding.sites],
        "patch": finding.patch,
        "minimal": finding.minimal,
        "confirmed": finding.confirmed,
        "seen_by": finding.seen_by,
        "witness": _witness(finding.witness) if finding.witness else None,
        "tests": finding.tests,
        "before": observation_document(finding.before) if finding.before else None,
        "after": observation_document(finding.after) if finding.after else None,
        "off_switch": asdict(switch) if switch else None,
    } | evidence_keys(finding)


def _witness(witness: Witness) -> Document:
    return {
        "command": witness.command,
        "before": witness.before,
        "after": witness.after,
        "test": asdict(witness.test) if witness.test else None,
    }


def evidence_keys(finding: Finding) -> Document:
    return {
        "grade": asdict(finding.grade) | {"advisory": True} if finding.grade else None,
        "upstream": None if finding.upstream is None else [asdict(match) for match in finding.upstream],
    }


def spend_document(spend: Spend) -> Document:
    roles = {role.value: asdict(usage) for role, usage in spend.by_role.items()}
    return asdict(spend.total) | {"sandbox_runs": spend.sandbox_runs, "roles": roles}


def _site(site: Site) -> Document:
    return {
        "rule": site.rule,
        "file": site.file,
        "line": site.line,
        "end_line": site.end_line,
        "column": site.column,
        "message": site.message,
        "safe": site.safe,
    }


def observation_document(observation: Observation) -> Document:
    return {
        "exit": observation.exit,
        "stdout": observation.stdout,
        "stderr": observation.stderr,
        "timed_out": observation.timed_out,
    }
