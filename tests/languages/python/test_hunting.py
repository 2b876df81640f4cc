import ast
from random import Random

import pytest

from fixhunt.hunting.examples import built_in
from fixhunt.languages.dialect import Ending, QuickRun
from fixhunt.languages.python.hunting import DIALECT
from fixhunt.languages.python.hunting.mutate import HAZARDS

TOOL = "ruff"


def test_a_batch_survives_whatever_one_program_does(workbench):
    programs = [
        "print('é')",
        "def (",
        "1 / 0",
        "while 1: pass",
        "import os; os._exit(0)",
        "while 1: print(1)",
        "print(__name__)",
    ]
    assert DIALECT.run_all(workbench, programs) == [
        QuickRun(Ending.OK, "é\n"),
        QuickRun(Ending.UNPARSED),
        QuickRun(Ending.ERROR, "", "ZeroDivisionError"),
        *[QuickRun(Ending.HANG)] * 3,
        QuickRun(Ending.OK, "__main__\n"),
    ]


@pytest.mark.parametrize(
    "example",
    [
        "for item in items:\n    total += item",
        "text.startswith(prefix) or helper(count)",
        "def scale(values, factor):\n    return [value * factor for value in values]",
        "class Shape(Base):\n    def area(self):\n        return Decimal(1)",
        "import missing.package\nmissing.package.call(1)",
        "await fetch(url)",
        ">>> os.path.basename(name)",
    ],
)
def test_an_example_is_made_to_run_and_to_print(workbench, example):
    seen = DIALECT.run_all(workbench, DIALECT.runnable(example, Random(0)))
    assert any(each.ending is Ending.OK and each.output for each in seen)


@pytest.mark.filterwarnings("ignore")
def test_every_stock_example_parses():
    assert all(ast.parse(example) for example in built_in("python"))


def test_every_hazard_bends_a_program_and_the_seed_decides_how():
    program = 'def f(a):\n    b = len(a) + len("é")\n    return b\nprint(f([1]))\n'
    mutants = [
        DIALECT.mutants(program, program.replace("len(a) +", "sum(a) *"), Random(1), 400) for _ in range(2)
    ]
    assert mutants[0] == mutants[1]
    assert {mutant.hazard for mutant in mutants[0]} == {hazard for _, hazard, _ in HAZARDS}
