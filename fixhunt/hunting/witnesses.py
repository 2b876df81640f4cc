"""Turns a scan's witness into a small program of its own, which a linter's maintainers can run."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from fixhunt.domain.finding import Finding
from fixhunt.domain.likelihood import IN_A_PROJECT
from fixhunt.errors import FixhuntError
from fixhunt.hunting.batches import BatchTester
from fixhunt.hunting.confirm import shrink
from fixhunt.hunting.examine import examine
from fixhunt.hunting.workbench import Source, Workbench
from fixhunt.languages.language import Read
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.registry import dialect_of

MOST_LINES_TO_SHRINK = 400
MOST_LINES = 60  # of a reproducer; the witness serves better than a longer one


def reproduced(workbench: Workbench, finding: Finding, files: Collection[str], read: Read) -> Finding | None:
    """The same fault in one file. None if it needs several files, the project's packages or its tests."""
    dialect = dialect_of(workbench.linter.spec.language)
    if not (finding.witness and dialect.standalone):
        return None
    program = dialect.standalone(finding.witness.command, files, read)
    if not program or program.count("\n") > MOST_LINES_TO_SHRINK:
        return None
    with suppress(FixhuntError):
        rule, unsafe = workbench.rule_named(finding.rule), not finding.is_labelled_safe
        tester = BatchTester(workbench, dialect, workbench.selection([rule], unsafe=unsafe))
        tested = tester([program]).get(program)
        # A batch can't run every program. Such a one is examined as it is.
        if tested and tested.runs and tested.kind:
            program = shrink(tester, [tested])[0].program
        parts = ProgramFiles.of(program, dialect.extension)
        found = examine(workbench, rule, Source(parts.file, parts.source.encode()), unsafe=unsafe).finding
        runs = found and found.before and found.before.exit == 0
        if found and found.reproducer and runs and program.count("\n") <= MOST_LINES:
            reproducer = replace(found.reproducer, cause=IN_A_PROJECT)
            return replace(found, reproducer=reproducer, grade=finding.grade, upstream=finding.upstream)
    return None
