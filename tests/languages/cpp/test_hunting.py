from random import Random

import pytest

from fixhunt.domain.finding import Kind
from fixhunt.hunting.batches import BatchTester
from fixhunt.hunting.confirm import shrink
from fixhunt.hunting.examples import built_in, by_rule
from fixhunt.languages.cpp.hunting import DIALECT
from fixhunt.languages.cpp.hunting.running import UNDEFINED
from fixhunt.languages.cpp.hunting.source import is_heavy
from fixhunt.languages.dialect import Ending, QuickRun

CLAMP = """\
#include <cstdio>
void show(double value) { std::printf("%g\\n", value); }
int clamp(int a, int b) {
  if (a < b)
    a = b;
  return a;
}
int main() {
  show(clamp(1, 2));
  show(clamp(4, 3));
}
"""
CLAMP_FIXED = CLAMP.replace("if (a < b)\n    a = b;", "a = std::max(a, b);")

TOOL = "clang-tidy"


def program(statements, definitions=""):
    return f"#include <cstdio>\n{definitions}\nint main() {{ {statements} }}\n"


def test_programs_built_together_do_not_disturb_each_other(workbench):
    expected = {
        program('std::printf("%d", N);', "#define N 1"): QuickRun(Ending.OK, "1"),
        program('std::printf("%d", N);', "int N = 2;"): QuickRun(Ending.OK, "2"),
        program("missing();"): QuickRun(Ending.UNBUILT, error=" was not declared in this scope"),
        program("absent();", "void absent();"): QuickRun(Ending.UNBUILT, error="undefined reference"),
        program("if (true) {"): QuickRun(Ending.UNBUILT, error="expected  at end of input"),
        program('std::printf("%d", ::n);', "int n = 3;"): QuickRun(Ending.OK, "3"),
        program("", 'int early = std::printf("early");'): QuickRun(Ending.OK, "early"),
        program('std::printf("é");').replace("\n", "\r\n"): QuickRun(Ending.OK, "é"),
        program("return 3;"): QuickRun(Ending.ERROR),
        program("for (volatile int n = 0;;) n = 1;"): QuickRun(Ending.HANG),
        program('for (;;) std::puts("more");'): QuickRun(Ending.HANG),
    }
    assert DIALECT.run_all(workbench, list(expected)) == list(expected.values())


def test_only_checks_that_are_known_to_lack_a_fix_are_left_out(workbench):
    fixes = {rule.id: rule.fix for rule in workbench.catalog}
    assert (fixes["misc-no-recursion"], fixes["modernize-use-nullptr"]) == ("none", "sometimes")


def test_a_check_gets_the_examples_that_are_reported_under_its_alias(workbench, monkeypatch):
    """Only one of the two names remarks on a declaration that can't be moved, so that one is not silent."""
    fixable = program("", "int f(int a) { if (a) return 1; else return 2; }")
    unfixable = program("", "int f(int a) { if (int b = a) { return 1; } else { return b; } return 0; }")
    monkeypatch.setattr("fixhunt.hunting.examples.built_in", lambda _: [fixable, unfixable])
    rules = [workbench.rule_named(f"{group}-else-after-return") for group in ("llvm", "readability")]
    found = by_rule(workbench, DIALECT, rules, {}, [])
    assert [{each.text for each in found[rule.id]} for rule in rules] == [{fixable}, {fixable, unfixable}]


def test_a_header_is_not_lent_to_a_program_that_lacks_it(workbench):
    lacking = program("std::initializer_list<int> none;")
    seen = DIALECT.run_all(workbench, ["#include <initializer_list>\n" + lacking, lacking])
    assert [each.ending for each in seen] == [Ending.OK, Ending.UNBUILT]


def test_undefined_behavior_does_not_count_as_running(workbench):
    unset = program('Box box; std::printf("%d", box.size);', "struct Box { int size; Box() {} };")
    no_result = program("f();", "int f() {}")
    overflow = program('volatile int n = 2147483647; std::printf("%d", n + 1);')
    assert DIALECT.run_all(workbench, [unset, no_result, overflow]) == [
        UNDEFINED,
        UNDEFINED,
        QuickRun(Ending.ERROR),
    ]


def test_the_seeds_run_and_print(workbench):
    seeds = [seed for seed in built_in("cpp") if not is_heavy(seed)]
    seen = DIALECT.run_all(workbench, seeds)
    assert len(seeds) > 80
    assert [seed for seed, each in zip(seeds, seen, strict=True) if not each.output] == []


def test_an_example_without_main_gets_one(workbench):
    examples = ["int f() { return 1; }\n", '#include <cstdio>\nstd::puts("a");\n']
    seen = [DIALECT.run_all(workbench, DIALECT.runnable(example, Random(0))) for example in examples]
    assert seen[0][0] == QuickRun(Ending.OK)
    assert seen[1][1] == QuickRun(Ending.OK, "a\n")


def test_mutants_are_varied_repeatable_and_mostly_valid(workbench):
    mutants = DIALECT.mutants(CLAMP, CLAMP_FIXED, Random(0), 50)
    assert mutants == DIALECT.mutants(CLAMP, CLAMP_FIXED, Random(0), 50)
    assert len({mutant.program for mutant in mutants} - {CLAMP}) == 50
    assert len({mutant.hazard for mutant in mutants}) >= 10
    seen = DIALECT.run_all(workbench, [mutant.program for mutant in mutants])
    assert sum(each.ending is Ending.OK for each in seen) >= 30


@pytest.mark.parametrize("text", ["", "int main(", "} é {", "struct S;\nvoid f();\n", *built_in("cpp")[::8]])
def test_any_text_can_be_mutated_and_reduced(text):
    assert len(DIALECT.mutants(text, text.replace("(", " [", 3), Random(0), 5)) <= 5
    assert all(len(smaller) < len(text) for smaller in DIALECT.reductions(text))


def test_a_faulty_fix_is_seen_and_shrunk(workbench):
    rule = workbench.rule_named("modernize-return-braced-init-list")
    tester = BatchTester(workbench, DIALECT, workbench.selection([rule], unsafe=False))
    box = "struct Box { Box(int) {} };\nint spare = 1;\nBox make() { return (Box(1)); }"
    (found,) = tester([program('make(); std::puts("made");', box)]).values()
    assert found.kind is Kind.BREAKS_BUILD
    (small,) = shrink(tester, [found])
    assert small.program == "struct Box { Box(int) {} };\nBox make() { return (Box(1)); }\nint main() {}\n"
