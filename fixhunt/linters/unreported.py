"""Filling in the fixes whose edits a linter does not report, by running its own --fix rule by rule."""

from collections.abc import Sequence
from dataclasses import replace

from fixhunt.domain.fix import Edit
from fixhunt.linters.caller import Caller
from fixhunt.linters.diagnostics import Diagnostic, Report
from fixhunt.linters.hunks import edits_between, share
from fixhunt.linters.notebooks import edits_of_code, is_notebook
from fixhunt.linters.place import Place
from fixhunt.linters.rewrite import rewrite
from fixhunt.linters.rules import Rule, Selection


def add_unreported_fixes(caller: Caller, place: Place, selection: Selection, report: Report) -> None:
    files_by_rule: dict[str, list[str]] = {}
    for file, diagnostics in report.diagnostics.items():
        for rule in {diagnostic.rule for diagnostic in diagnostics if diagnostic.diff}:
            files_by_rule.setdefault(rule, []).append(file)
    named = {rule.id: rule for rule in selection.rules or ()}
    for rule, files in sorted(files_by_rule.items()):
        alone = replace(selection, rules=(named.get(rule, Rule(rule, "sometimes")),), everything=False)
        for unsafe in [False, True] if selection.unsafe else [False]:
            waiting = [
                file
                for file in files
                if any(d.rule == rule and d.diff and not d.edits for d in report.diagnostics[file])
            ]
            fixed = rewrite(caller, place, replace(alone, unsafe=unsafe), waiting, restore=True)
            for file, rewritten in fixed.items():
                source = place.read(file) or b""
                if rewritten.text != source:
                    edits = (edits_of_code if is_notebook(file) else edits_between)(source, rewritten.text)
                    report.diagnostics[file] = _with_edits(
                        report.diagnostics[file], rule, source, edits, safe=not unsafe
                    )


def _with_edits(
    diagnostics: Sequence[Diagnostic], rule: str, source: bytes, edits: Sequence[Edit], *, safe: bool
) -> list[Diagnostic]:
    sites = [d for d in diagnostics if d.rule == rule and d.diff]
    if any(site.diff == "whole" for site in sites):
        shares = [tuple(edits)] * len(sites)
    else:
        shares = share(source, edits, [(site.start, site.end) for site in sites])
    found = {site: edits for site, edits in zip(sites, shares, strict=True) if not site.edits}
    return [replace(d, edits=found[d], safe=safe) if found.get(d) else d for d in diagnostics]
