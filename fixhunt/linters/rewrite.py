"""The linter's own --fix, with each trouble pinned on the file that caused it."""

from collections.abc import Sequence
from dataclasses import replace

from fixhunt.domain.finding import Kind
from fixhunt.domain.fix import Edit
from fixhunt.errors import FixhuntError
from fixhunt.linters.caller import TIMEOUT_SECONDS, Caller, LinterCrashError, LinterTimeoutError
from fixhunt.linters.diagnostics import Diagnostic, Report, Rewritten
from fixhunt.linters.hunks import edits_between, share
from fixhunt.linters.notebooks import edits_of_code, is_notebook
from fixhunt.linters.place import Place, as_arguments, batches, keep_unfixed, relative, restore_unfixed
from fixhunt.linters.rules import Rule, Selection

_SECONDS, _SECONDS_PER_FILE = 60, 5


def rewrite(
    caller: Caller, place: Place, selection: Selection, files: Sequence[str], *, restore: bool = False
) -> dict[str, Rewritten]:
    """Run the linter's own --fix on the files. With `restore`, they are unfixed again afterwards."""
    results: dict[str, Rewritten] = {}
    for batch in batches(files):
        keep_unfixed(place, batch)
        results |= _rewrite(caller, place, selection, batch)
        if restore:
            restore_unfixed(place, [file for file in batch if place.read_back(file) != place.read(file)])
    return results


def _rewrite(
    caller: Caller, place: Place, selection: Selection, files: Sequence[str]
) -> dict[str, Rewritten]:
    fix = caller.spec.fix
    if not fix:
        raise FixhuntError(f"The spec of {caller.spec.id} does not say how it fixes files.", "Add `fix`.")
    variables = {**caller.variables(selection), "files": as_arguments(files)}
    try:
        done = caller.call(
            place, fix, variables, min(_SECONDS + _SECONDS_PER_FILE * len(files), TIMEOUT_SECONDS)
        )
    except (LinterCrashError, LinterTimeoutError) as error:
        if len(files) == 1:
            kind = Kind.TOOL_CRASH if isinstance(error, LinterCrashError) else Kind.NOT_FIXPOINT
            message = f"{error.cause}\n{error.detail}".strip()
            return {files[0]: Rewritten(place.read(files[0]) or b"", kind, message)}
        restore_unfixed(place, files)
        half = len(files) // 2
        first = _rewrite(caller, place, selection, files[:half])
        return first | _rewrite(caller, place, selection, files[half:])
    stderr = done.stderr.decode(errors="replace")
    patterns = {Kind.NOT_FIXPOINT: fix.endless, Kind.BREAKS_SYNTAX: fix.undone, Kind.TOOL_CRASH: fix.failed}
    troubles = {
        relative(match["file"], place): (kind, match.groupdict().get("reason") or match[0])
        for kind, pattern in patterns.items()
        if pattern
        for match in pattern.finditer(stderr)
    }
    return {file: Rewritten(place.read_back(file) or b"", *troubles.get(file, (None, ""))) for file in files}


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
                if any(d.rule == rule and _awaits_edits(d, unsafe=unsafe) for d in report.diagnostics[file])
            ]
            tried = replace(alone, unsafe=unsafe)
            fixed = rewrite(caller, place, tried, waiting, restore=True)
            if tried == selection:
                report.rewritten |= fixed
            for file, rewritten in fixed.items():
                source = place.read(file) or b""
                if rewritten.text != source:
                    edits = (edits_of_code if is_notebook(file) else edits_between)(source, rewritten.text)
                    report.diagnostics[file] = _with_edits(
                        report.diagnostics[file], rule, source, edits, safe=not unsafe
                    )


def _awaits_edits(diagnostic: Diagnostic, *, unsafe: bool) -> bool:
    """Whether a --fix, with or without unsafe fixes, may yet show this remark's edits."""
    return bool(diagnostic.diff) and not diagnostic.edits and (unsafe or diagnostic.safe)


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
