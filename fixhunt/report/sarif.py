"""A scan's result as a SARIF 2.1.0 log, within what GitHub's code scanning takes."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from urllib.parse import quote

from fixhunt.domain.finding import Finding, Site
from fixhunt.domain.result import ScanResult
from fixhunt.report import phrases
from fixhunt.report.document import Document, tool_document
from fixhunt.report.markdown.rendering import printable, render
from fixhunt.report.remedies import joined_off_switches
from fixhunt.report.text import DETAIL_LINES, bounded, clipped, output_lines

SCHEMA_URI = "https://json.schemastore.org/sarif-2.1.0.json"
# Not primaryLocationLineHash: GitHub's upload action computes that one, and warns of any other value.
FINGERPRINT = "fixhunt/v1"
MAX_LOCATIONS = 1000  # GitHub refuses a whole file for one result with more
NAMED_TESTS = 5

# Turns a site into its place in the checkout, with a path from the repository's root.
Locate = Callable[[Site], Site]


def sarif_log(result: ScanResult, locate: Locate) -> Document:
    findings = [*result.findings, *result.accepted]
    rules = sorted({finding.rule for finding in findings})
    driver = {
        "name": "fixhunt",
        "version": version("fixhunt"),
        "rules": [_rule(rule, findings, result) for rule in rules],
    }
    run: Document = {
        "tool": {"driver": driver},
        "invocations": [_invocation(result)],
        "results": list(_results(result, rules, locate)),
        "properties": {
            "conclusion": result.conclusion,
            "linter": tool_document(result.tool) if result.tool else None,
            "base": result.base,
            "runs": result.runs,
            "coverage": result.coverage,
            "unproven": len(result.unproven_sites),
            "setAside": [asdict(each) for each in result.set_aside],
        },
    }
    return {"$schema": SCHEMA_URI, "version": "2.1.0", "runs": [run]}


def _rule(rule: str, findings: list[Finding], result: ScanResult) -> Document:
    if result.has_rules:
        subject, advice = (
            f"The automatic fix of {printable(rule)}",
            "Fix these sites by hand, not with --fix.",
        )
    else:
        subject, advice = "A hunk", "Revert the hunk, or mend it."
    switches = [switch for _, switch in joined_off_switches(f for f in findings if f.rule == rule)]
    pastes = [f"To turn the fix off, add to {switch.file}:\n\n{switch.text}" for switch in switches]
    return {
        "id": rule,
        "shortDescription": {"text": f"{subject} does harm"},
        "fullDescription": {"text": f"{subject} was tried on a copy of the project, and did harm there."},
        "help": {
            "text": printable("\n\n".join([advice, *pastes])),
            "markdown": render("sarif_help", advice=advice, switches=switches),
        },
        "defaultConfiguration": {"level": "error"},
        "properties": {"tags": ["correctness"]},
    }


def _results(result: ScanResult, rules: list[str], locate: Locate) -> Iterator[Document]:
    seen: Counter[str] = Counter()
    marked = [(found, False) for found in result.findings] + [(found, True) for found in result.accepted]
    # In the order of the files, so that equal findings keep their numbers whichever was found first.
    for finding, accepted in sorted(marked, key=lambda pair: (pair[0].sites, pair[0].rule)):
        places = [locate(site) for site in finding.sites[:MAX_LOCATIONS]]
        digest = _digest(finding, places)
        seen[digest] += 1
        suppression = {"kind": "external", "status": "accepted", "justification": phrases.ACCEPTED}
        yield {
            "ruleId": finding.rule,
            "ruleIndex": rules.index(finding.rule),
            "level": "note" if accepted else "error",
            "message": _message(_explanation(finding, result)),
            "locations": [_location(place) for place in places],
            # GitHub shows only the first of the locations.
            "relatedLocations": [{"id": n, **_location(place)} for n, place in enumerate(places[1:], 1)],
            "partialFingerprints": {FINGERPRINT: f"{digest}:{seen[digest]}"},
            "suppressions": [suppression] if accepted else [],
            "properties": {
                "kind": finding.kind,
                "seenBy": finding.seen_by,
                "minimal": finding.minimal,
                "confirmed": finding.confirmed,
            },
        }


def _explanation(finding: Finding, result: ScanResult) -> str:
    subject = f"The {finding.rule} fix here" if result.has_rules else "This hunk"
    lines = [f"{subject} {phrases.KINDS[finding.kind]}. {clipped(finding.effect)}"]
    lines += phrases.evidence(finding, NAMED_TESTS)
    if len(finding.sites) > MAX_LOCATIONS:
        lines.append(f"Only the first {MAX_LOCATIONS:,} sites are listed.")
    return "\n".join(lines)


def _digest(finding: Finding, places: list[Site]) -> str:
    """Of the lines that the patch takes out and puts in, so that it outlasts edits around them."""
    lines = finding.patch.split("\n")
    changed = [line.rstrip() for line in lines if re.match(r"(?!--- |\+\+\+ )[-+]", line)]
    identity = (finding.rule, sorted({place.file for place in places}), changed)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]


def _location(place: Site) -> Document:
    start = max(place.line, 1)
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(os.fsencode(place.file)), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": start, "endLine": max(place.end_line, start)},
        },
        "message": _message(clipped(place.message) or place.rule),
    }


def _invocation(result: ScanResult) -> Document:
    """A scan that stopped early is unsuccessful even with findings: the ones it lacks are not gone."""
    notices = []
    if problem := result.problem:
        detail = bounded(output_lines(problem.detail), DETAIL_LINES)
        notices.append(("error", "\n".join(filter(None, [problem.cause, problem.remedy, *detail]))))
    notices += [("note", sentence) for sentence in phrases.safe_patch_account(result)]
    notices += [("warning", f"Set aside: {aside.test} ({aside.reason})") for aside in result.set_aside]
    notices += [("note", note) for note in result.notes]
    return {
        "executionSuccessful": result.problem is None,
        "toolExecutionNotifications": [{"level": level, "message": _message(s)} for level, s in notices],
    }


def _message(text: str) -> Document:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    unlinked = re.sub(r"\[([^\[\]]*)\](?=\()|\](?=\()", _escaped_brackets, printable(text))
    return {"text": unlinked.replace("{", "{{").replace("}", "}}")}


def _escaped_brackets(found: re.Match[str]) -> str:
    return found[0].replace("[", "\\[").replace("]", "\\]")
