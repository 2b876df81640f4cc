import ast
from contextlib import suppress
from random import Random

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.hunting.batches import BatchTester
from fixhunt.hunting.examples import built_in
from fixhunt.hunting.variants import mutants
from fixhunt.languages.dialect import Ending, QuickRun
from fixhunt.languages.python.hunting import DIALECT
from fixhunt.languages.python.hunting.fix_site import PythonFixSite
from fixhunt.languages.python.hunting.mutate import HAZARDS
from fixhunt.languages.python.hunting.reader_hazards import new_docstring
from fixhunt.languages.python.hunting.source import PythonProgram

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


def test_a_program_of_several_files_leaves_no_module_to_the_next(workbench):
    programs = [f"import shop.rates\n# === shop/rates.py\nprint({n})\n" for n in (1, 2)]
    programs.append("VAT = 3\n# === main.py\nfrom program import VAT\nprint(VAT)\n")
    assert [each.output for each in DIALECT.run_all(workbench, programs)] == ["1\n", "2\n", "3\n"]


@pytest.mark.parametrize(
    ("rule", "program", "cause"),
    [
        ("F401", "import json\nimport math\nprint(math.e)\n", "another file"),
        ("I001", "import sys\nimport os\nprint(os.sep, sys.maxsize > 0)\n", "another file"),
        ("D403", 'def f():\n    """sums it up."""\nprint(f())\n', "code that reads code"),
    ],
)
def test_other_files_and_readers_expose_a_fix(workbench, rule, program, cause):
    tester = BatchTester(workbench, DIALECT, workbench.selection([workbench.rule_named(rule)], unsafe=False))
    made = mutants(DIALECT, program, tester([program])[program].fixed, Random(0), 120)
    assert any(each.kind for each in tester([each.program for each in made if each.hazard == cause]).values())


@pytest.mark.parametrize(
    ("rule", "program"),
    [("UP018", 'text = str("a")\n'), ("UP010", "from __future__ import division\nprint(1)\n")],
)
def test_text_that_a_fix_turns_into_a_docstring_is_shown(workbench, rule, program):
    tester = BatchTester(workbench, DIALECT, workbench.selection([workbench.rule_named(rule)], unsafe=False))
    fix_site = PythonFixSite(PythonProgram.of(program), tester([program])[program].fixed, Random(0))
    made = []
    for _ in range(10):
        with suppress(IndexError):  # the program has nothing of the kind that this draw bends
            made.append(new_docstring(fix_site))
    assert Kind.CHANGES_BEHAVIOR in {each.kind for each in tester(made).values()}


def test_a_stub_may_run_otherwise_but_must_still_parse(workbench):
    tester = BatchTester(
        workbench, DIALECT, workbench.selection([workbench.rule_named("PYI020")], unsafe=False)
    )
    programs = [f"# === program.pyi\ndef f(a: {text}): ...\n" for text in ('"1 / 0"', '"l#ist"')]
    assert [each.kind for each in tester(programs).values()] == [None, Kind.BREAKS_SYNTAX]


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
    program = 'def f(a: list):\n    b = len(a) + len("é")\n    return b\nprint(f([1]))\n'
    made = [
        DIALECT.mutants(program, program.replace("len(a) +", "sum(a) *"), Random(1), 400) for _ in range(2)
    ]
    assert made[0] == made[1]
    assert {mutant.hazard for mutant in made[0]} == {hazard for _, hazard, _ in HAZARDS}
