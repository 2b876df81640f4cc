"""The files and commands with which a person sees a finding without fixhunt."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from fixhunt.domain.finding import Companion
from fixhunt.hunting.workbench import Source, Workbench
from fixhunt.linters.extras import install_command
from fixhunt.linters.rules import Selection


def instructions(
    workbench: Workbench, program: Source, selection: Selection, *, writes: bool
) -> tuple[tuple[Companion, ...], tuple[str, ...]]:
    """The program's companions with the linter's configuration, and how to run, fix, and run again."""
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
