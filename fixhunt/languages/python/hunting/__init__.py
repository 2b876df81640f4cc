"""Generating Python programs."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fixhunt.languages.dialect import ENV, Dialect, Ending, ProgramHost, QuickRun
from fixhunt.languages.program_files import ProgramFiles
from fixhunt.languages.python.evidence.standalone import standalone
from fixhunt.languages.python.hunting.mutate import mutants
from fixhunt.languages.python.hunting.reader_hazards import with_other_files
from fixhunt.languages.python.hunting.reductions import reductions
from fixhunt.languages.python.hunting.runnable import runnable
from fixhunt.languages.python.syntax import parse

_RUNNER = Path(__file__).with_name("runner.py").read_bytes()
_SECONDS, _SECONDS_EACH = 30, 0.3
_LITERAL_TYPES = (int, float, complex, str, bytes)  # None, True and False are each one object


def run_all(host: ProgramHost, programs: Sequence[str]) -> list[QuickRun]:
    parts = [ProgramFiles.of(program, ".py") for program in programs]
    listed = json.dumps([[each.entry, each.contents] for each in parts])
    files = {"runner.py": _RUNNER, "programs.json": listed.encode()}
    with host.folder(files) as copy:
        done = copy.run(
            host.interpreter("runner.py"), timeout=_SECONDS + _SECONDS_EACH * len(programs), env=ENV
        )
    seen = [QuickRun(Ending.HANG)] * len(programs)
    for line in done.stdout.splitlines():
        with suppress(ValueError, TypeError, IndexError):
            number, ending, output, error = json.loads(line)
            seen[number] = QuickRun(Ending(ending), str(output), str(error))
    return seen


def count_unspecified(source: str) -> int:
    """How often a program depends on what Python leaves open: a set's order, or a literal's identity."""
    tree = parse(source.encode(errors="replace"))
    count = 0
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.For(iter=ast.Set(items)) | ast.comprehension(iter=ast.Set(items)):
                count += len(items) > 1
            case ast.Compare(ops=operators, comparators=operands):
                count += sum(map(_asks_for_a_literals_identity, operators, operands))
    return count


def _asks_for_a_literals_identity(operator: ast.cmpop, operand: ast.expr) -> bool:
    unsigned = operand.operand if isinstance(operand, ast.UnaryOp) else operand
    is_literal = isinstance(unsigned, ast.Constant) and type(unsigned.value) in _LITERAL_TYPES
    return is_literal and isinstance(operator, ast.Is | ast.IsNot)


DIALECT = Dialect(
    extension=".py",
    fences=("python", "py", "pyi", "pycon", ""),
    stub_extensions=(".pyi",),
    batch=300,
    introspection=re.compile(
        r"=\s*(?:![rsa])?(?::[^{}]*)?\}|__(?:annotations|code|qualname|slots|all|dict)__\W*(?:\)|$)"
        # A docstring counts where it is passed on by keyword, as to argparse.
        r"|(?<![=\w.])[\w.]*__doc__\W*(?:\)|$)"
        r"|\b(?:inspect|locals|globals|vars|dir|Anything)\b",
        re.MULTILINE,
    ),
    count_unspecified=count_unspecified,
    runnable=runnable,
    mutants=mutants,
    whole_mutants=with_other_files,
    reductions=reductions,
    run_all=run_all,
    standalone=standalone,
)
