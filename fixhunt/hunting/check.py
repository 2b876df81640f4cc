"""`check`: what one rule's fix does to one program."""

from dataclasses import replace
from pathlib import Path

from fixhunt.domain.result import CheckResult, Problem
from fixhunt.errors import FixhuntError
from fixhunt.hunting.examine import examine
from fixhunt.hunting.workbench import RUN_SECONDS, Source, ToolChoice, chosen_spec, open_workbench
from fixhunt.settings import Settings

MAX_BYTES = 1024 * 1024


def check(
    choice: ToolChoice,
    rule: str,
    file: Path,
    settings: Settings,
    *,
    unsafe: bool = False,
    timeout: float | None = None,
) -> CheckResult:
    """Run a program before and after one rule's fix. A FixhuntError becomes the result's `problem`."""
    result, name = CheckResult(rule), file.stem + file.suffix.lower()
    try:
        source = _read(file)
        with open_workbench(chosen_spec(choice, settings, name), choice, settings) as workbench:
            result = replace(result, tool=workbench.linter.tool)
            if not name.endswith(tuple(workbench.program.extensions)):
                runnable = ", ".join(workbench.program.extensions)
                raise FixhuntError(
                    f"Programs for {workbench.linter.spec.id} end in {runnable}, and {file.name} does not."
                )
            known = workbench.rule_named(rule)
            seen = examine(
                workbench, known, Source(name, source), unsafe=unsafe, timeout=timeout or RUN_SECONDS
            )
            return CheckResult(
                known.id, result.tool, seen.fixed, seen.patch, seen.before, seen.after, seen.finding
            )
    except FixhuntError as error:
        return replace(result, problem=Problem.of(error))


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            source = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise FixhuntError(f"Cannot read {file}: {error.strerror}.") from error
    if len(source) > MAX_BYTES:
        raise FixhuntError(
            f"{file} is larger than {MAX_BYTES >> 20} MB.", "Use `fixhunt scan` for a project."
        )
    return source
