"""Every check of one program, with the linter's real --fix and the real runtime."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fixhunt.domain.finding import Companion, Finding, Kind, Reproducer, Site
from fixhunt.domain.fix import splice
from fixhunt.domain.observation import Observation
from fixhunt.errors import FixhuntError
from fixhunt.hunting.workbench import RUN_SECONDS, ProgramRun, RunPhase, Source, Workbench
from fixhunt.languages.tracebacks import error_raised
from fixhunt.linters.caller import LinterCrashError
from fixhunt.linters.diagnostics import Diagnostic, Rewritten, fixes_in
from fixhunt.linters.extras import install_command
from fixhunt.linters.fixer import MIN_PASSES
from fixhunt.linters.rules import Rule, Selection, in_preview_if_needed
from fixhunt.trial.normalize import without_positions
from fixhunt.trial.patch import make_patch
from fixhunt.trial.reference import differing_lines


class UnfitProgramError(FixhuntError):
    """The program can't serve as evidence, whatever the fix does."""


@dataclass(frozen=True, slots=True)
class Examined:
    fixed: bool = False
    patch: str = ""
    before: Observation | None = None
    after: Observation | None = None
    finding: Finding | None = None


class _Fixed(NamedTuple):
    selection: Selection
    rewritten: Rewritten
    diagnostics: list[Diagnostic]


def behavior(run: Observation) -> tuple[int | None, str, str]:
    """What programs are compared by."""
    return (
        (None, "", "")
        if run.exit is None
        else (run.exit, without_positions(run.stdout), error_raised(run.stderr) if run.exit else "")
    )


def examine(
    workbench: Workbench, rule: Rule, program: Source, *, unsafe: bool, timeout: float = RUN_SECONDS
) -> Examined:
    file, source = program.file, program.text
    program, baseline = _baseline(workbench, program, timeout)
    before = baseline.observation
    selection, rewritten, diagnostics = in_preview_if_needed(
        workbench.linter.spec,
        workbench.selection([rule], unsafe=unsafe),
        lambda chosen: _fix(workbench, chosen, program),
        lacks_fix=lambda tried: bool(tried.diagnostics) and tried.rewritten == Rewritten(source),
    )
    if rewritten.text == source and not rewritten.trouble:
        return Examined(before=before)
    fixed, after = rewritten.text, None
    harm = rewritten.trouble and (rewritten.trouble, rewritten.message)
    if rewritten.trouble in (None, Kind.NOT_FIXPOINT):
        (attempt,) = workbench.attempt(program.having(fixed), timeout)
        after = attempt.observation
        if attempt.stage is not RunPhase.RUN:
            kind = Kind.BREAKS_SYNTAX if attempt.stage is RunPhase.SYNTAX else Kind.BREAKS_BUILD
            harm = (
                kind,
                f"The fixed program does not {'parse' if attempt.stage is RunPhase.SYNTAX else 'compile'}.",
            )
        elif behavior(after) != behavior(before):
            harm = Kind.CHANGES_BEHAVIOR, _change(before, after)
        harm = (
            harm
            or _never_settles(workbench, selection, program, fixed)
            or _new_error(workbench, selection, program, fixed)
        )
    patch = make_patch({file: fixed}, lambda _: source)
    if not harm:
        return Examined(True, patch, before, after)
    sites = [site for fix in fixes_in(file, source, diagnostics) for site in fix.sites]
    companions, commands = _instructions(workbench, program, selection, writes=baseline.writes)
    reproducer = Reproducer(
        file,
        source.decode(errors="replace"),
        fixed.decode(errors="replace"),
        workbench.runtime_of(program),
        commands,
        companions=companions,
    )
    finding = Finding(
        rule.id,
        harm[0],
        tuple(sites or [Site(file, 1, 1, 1, rule.id, safe=not unsafe)]),
        patch,
        harm[1],
        minimal=False,
        confirmed=True,
        before=before,
        after=after,
        reproducer=reproducer,
    )
    return Examined(True, patch, before, after, finding)


def _baseline(workbench: Workbench, bare: Source, timeout: float) -> tuple[Source, ProgramRun]:
    """The program with the strictest configuration under which it compiles, and how it runs unfixed."""
    for program in workbench.configured(bare):
        first, *others = workbench.attempt(program, timeout, times=2)
        if first.stage is not RunPhase.BUILD:
            break
    file, run = program.file, first.observation
    if first.stage is not RunPhase.RUN:
        verb = "parse" if first.stage is RunPhase.SYNTAX else "compile"
        raise UnfitProgramError(
            f"{file} does not {verb} with {workbench.runtime_of(program)}, before any fix.",
            detail=run.stderr or run.stdout,
        )
    if run.exit is None:
        how = f"does not end within {timeout:g} s" if run.timed_out else "runs into a limit of the sandbox"
        raise UnfitProgramError(f"{file} {how}, before any fix.", "Shorten it, or raise --timeout.")
    for other in others:
        if behavior(other.observation) != behavior(run):
            detail = differing_lines(run, other.observation)
            raise UnfitProgramError(
                f"{file} is not deterministic: two runs of it differ.", "Fix its seed or order.", detail
            )
    return program, first


def _fix(workbench: Workbench, selection: Selection, program: Source) -> _Fixed:
    file, source = program.file, program.text
    with workbench.workspace.copy(program.files) as copy:
        try:
            report = workbench.linter.lint(copy, selection, [file])
        except LinterCrashError as crash:
            message = f"{crash.cause}\n{crash.detail}".strip()
            return _Fixed(selection, Rewritten(source, Kind.TOOL_CRASH, message), [])
        rewritten = report.rewritten.get(file) or workbench.linter.fix(copy, selection, [file])[file]
    diagnostics = report.diagnostics.get(file, [])
    if rewritten.text == source and not rewritten.trouble and file in report.errors:
        raise UnfitProgramError(f"{workbench.linter} cannot read {file}: {report.errors[file][0]}")
    if rewritten.trouble is Kind.BREAKS_SYNTAX and rewritten.text == source:
        # The linter undid its fix, so its own edits show what it had written.
        candidates = [splice(source, diagnostic.edits) for diagnostic in diagnostics if diagnostic.edits]
        broken = (text for text in candidates[:20] if workbench.attempt(program.having(text), times=0))
        rewritten = Rewritten(next(broken, source), rewritten.trouble, rewritten.message)
    return _Fixed(selection, rewritten, diagnostics)


def _change(before: Observation, after: Observation) -> str:
    if after.exit is None:
        return "The fixed program hangs." if after.timed_out else "The fixed program runs into a limit."
    old, new = behavior(before)[2], behavior(after)[2]
    if new != old:
        return (
            f"It now ends with {new.splitlines()[0]}"
            if new
            else f"It no longer ends with {old.splitlines()[0]}"
        )
    if before.exit != after.exit:
        return f"The exit status changes from {before.exit} to {after.exit}."
    return "The output changes."


def _never_settles(
    workbench: Workbench, selection: Selection, program: Source, fixed: bytes
) -> tuple[Kind, str] | None:
    """Some linters make one pass and stop, which is no fault if running them again comes to an end."""
    file, seen = program.file, {program.text}
    for _ in range(MIN_PASSES):
        seen.add(fixed)
        with workbench.workspace.copy(program.having(fixed).files) as copy:
            again = workbench.linter.fix(copy, selection, [file])[file].text
        if again == fixed:
            return None
        if again in seen:
            return Kind.NOT_FIXPOINT, "Fixing the program again and again goes round in a circle."
        fixed = again
    return Kind.NOT_FIXPOINT, f"The program still changes after {MIN_PASSES} rounds of fixing."


def _new_error(
    workbench: Workbench, selection: Selection, program: Source, fixed: bytes
) -> tuple[Kind, str] | None:
    file, found = program.file, []
    for each in (program, program.having(fixed)):
        with workbench.workspace.copy(each.files) as copy:
            found.append(
                workbench.linter.correctness(copy, [file], selection.runtime).diagnostics.get(file, [])
            )
    old, new = (Counter((error.rule, error.message) for error in errors) for errors in found)
    grown = Counter(rule for rule, _ in new.elements()) - Counter(rule for rule, _ in old.elements())
    for rule, message in new:
        if rule in grown and (rule, message) not in old:
            return Kind.INTRODUCES_DIAGNOSTIC, f"The fixed program has a new error: {rule} {message}"
    return None


def _instructions(
    workbench: Workbench, program: Source, selection: Selection, *, writes: bool
) -> tuple[tuple[Companion, ...], tuple[str, ...]]:
    """The further files and the commands with which a person sees a finding without fixhunt."""
    with workbench.workspace.copy(program.files) as copy:
        recipe = workbench.linter.recipe(copy, selection, program.file)
    if not recipe.command:
        return program.companions, ()
    compiler = workbench.compiler_of(program.files)
    packages = [*recipe.packages, *(compiler.libraries(program.texts) if compiler else ())]
    setup = [install_command(packages)] if packages else []
    before = after = [shlex.join(command) for command in workbench.plain_commands(program)]
    if writes:
        before, after = [_in_folder("before", program, before)], [_in_folder("after", program, after)]
    for file, text in recipe.files.items():
        program = program.adding(Companion(file, text))
    return program.companions, (*setup, *before, shlex.join(recipe.command), *after)


def _in_folder(folder: str, program: Source, commands: Sequence[str]) -> str:
    """Run a copy, so that the files that one run leaves don't spoil the other."""
    tops = shlex.join(dict.fromkeys(Path(file).parts[0] for file in program.files))
    return f"mkdir {folder} && cp -R {tops} {folder} && (cd {folder} && {' && '.join(commands)})"
