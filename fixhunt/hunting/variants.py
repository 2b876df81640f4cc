"""Variants of a program that may have several files, made by a dialect that varies one file at a time."""

from random import Random

from fixhunt.languages.dialect import Dialect, Mutant
from fixhunt.languages.program_files import ProgramFiles

_MUTANTS_PER_WHOLE = 6  # so many mutants hold one that changes the program as a whole


def runnable(dialect: Dialect, example: str, rng: Random) -> list[str]:
    files = ProgramFiles.of(example, dialect.extension)
    if files.companions:
        return [example]  # whoever wrote several files has made them work together
    # The dialect may have named the file itself.
    made = dialect.runnable(files.source, rng)
    return [each if ProgramFiles.of(each, dialect.extension).is_named else files.text(each) for each in made]


def mutants(dialect: Dialect, program: str, fixed: str, rng: Random, count: int) -> list[Mutant]:
    files = ProgramFiles.of(program, dialect.extension)
    fixed_source = ProgramFiles.of(fixed, dialect.extension).source
    whole = []
    if dialect.whole_mutants:
        whole = dialect.whole_mutants(files, fixed_source, rng, count // _MUTANTS_PER_WHOLE)
    within = dialect.mutants(files.source, fixed_source, rng, count - len(whole))
    return [*(Mutant(files.text(each.program), each.hazard) for each in within), *whole]


def reductions(dialect: Dialect, program: str, *, edit_companions: bool = True) -> list[str]:
    """Boldest first: with fewer companions, with a smaller first file, with a smaller companion."""
    files = ProgramFiles.of(program, dialect.extension)
    names = [each.file for each in files.companions]
    smaller = [files.without(*names).text(), *(files.without(name).text() for name in names)] if names else []
    smaller += [files.text(source) for source in dialect.reductions(files.source)]
    for companion in files.companions if edit_companions else ():
        if companion.file not in dialect.stand_ins:
            smaller += [
                files.adding(companion.file, text).text() for text in dialect.reductions(companion.text)
            ]
    return smaller
