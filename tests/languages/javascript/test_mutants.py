from random import Random

import pytest

from fixhunt.hunting import examples, variants
from fixhunt.languages.javascript.hunting import DIALECT
from fixhunt.languages.javascript.hunting.fix_site import JavaScriptFixSite, NoFixSiteError
from fixhunt.languages.javascript.hunting.mutate import HAZARDS, MARKUP_HAZARDS, TYPE_HAZARDS, TYPING_HAZARDS
from fixhunt.languages.javascript.hunting.tree import parse
from fixhunt.languages.program_files import ProgramFiles

PROGRAM = 'console.log("é, far away");\nconst a = 2;\nconsole.log(Math.pow(a, a));\n'
FIXED = PROGRAM.replace("Math.pow(a, a)", "a ** a")


def mutants(seed=0, count=600):
    return DIALECT.mutants(PROGRAM, FIXED, Random(seed), count)


def test_mutants_are_distinct_and_repeatable():
    assert len({mutant.program for mutant in mutants()} - {PROGRAM}) == 600
    assert mutants(1, 50) == mutants(1, 50) != mutants(2, 50)


def test_mutants_stay_near_the_fix():
    untouched = [mutant for mutant in mutants() if 'console.log("é, far away");' in mutant.program]
    assert len(untouched) > 0.8 * 600


def test_a_side_effect_goes_into_all_identical_operands():
    assert any('Math.pow(trace("evaluated", a), trace("evaluated", a))' in m.program for m in mutants())


@pytest.fixture(scope="module")
def seeds():
    sources = (ProgramFiles.of(seed, ".js").source for seed in examples.built_in("javascript"))
    return {source: parse(source) for source in sources}


ALL_HAZARDS = [row[1] for row in (*HAZARDS, *TYPING_HAZARDS, *TYPE_HAZARDS, *MARKUP_HAZARDS)]


@pytest.mark.parametrize("hazard", ALL_HAZARDS, ids=lambda hazard: hazard.__name__)
def test_each_hazard_makes_mostly_well_formed_programs(seeds, hazard):
    rng, made = Random(0), []
    for seed, tree in seeds.items():
        try:
            made.append(
                (
                    seed,
                    tree.edited(
                        hazard(JavaScriptFixSite(tree, "Reflect.x as Own", rng.choice(tree.nodes), rng))
                    ),
                )
            )
        except NoFixSiteError:
            continue
    assert sum(new != seed and bool(parse(new)) for seed, new in made) > len(made) / 2 > 0


@pytest.mark.parametrize("program", ["", "// note", "let x: number = 1", "a\r\n;b\r\n", "'\ud800' + 1"])
def test_odd_input_is_survived(program):
    assert DIALECT.runnable(program, Random(0))
    assert all(parse(mutant.program) for mutant in DIALECT.mutants(program, "", Random(0), 40))
    assert all(len(smaller) < len(program) for smaller in DIALECT.reductions(program))


def test_reductions_lead_to_a_readable_line():
    program = (
        "const unused = [1, 2];\nconst base = -2;\nfunction run() {\n  // note\n"
        '  console.log("power", Math.pow(base, 2));\n}\nrun();\n'
    )

    def shows(text):
        return "console.log(" in text and "Math.pow(" in text and "-2" in text

    while smaller := next(filter(shows, DIALECT.reductions(program)), None):
        program = smaller
    assert program == "console.log(Math.pow(-2));\n"


def test_a_plain_program_is_also_tried_as_typescript_and_among_other_files():
    made = [
        ProgramFiles.of(each.program, ".js")
        for each in variants.mutants(DIALECT, PROGRAM, FIXED, Random(0), 300)
    ]
    assert any(each.file == "program.ts" and "Math.pow(a as any" in each.source for each in made)
    assert {file for each in made for file in each.contents} >= {
        "effect.js",
        "cycle.js",
        "index.js",
        "main.js",
    }


def test_companions_are_dropped_and_shrunk_but_a_stand_in_stays_whole():
    program = "a();\n// === b.js\nb(1);\nb(2);\n// === testing.js\nc(1);\nc(2);\n"
    smaller = variants.reductions(DIALECT, program)
    assert {"a();\n", program.replace("b(1);\n", "")} <= set(smaller)
    assert program.replace("b(1);\n", "") not in variants.reductions(DIALECT, program, edit_companions=False)
    assert all(("c(1)" in each) == ("c(2)" in each) for each in smaller)


def test_no_reduction_leaves_a_name_undeclared():
    assert "console.log(a + a);\n" not in DIALECT.reductions("const a = Date.now();\nconsole.log(a + a);\n")
