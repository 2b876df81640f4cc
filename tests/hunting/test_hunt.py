import subprocess
import sys
from dataclasses import replace

import pytest

from fixhunt.assistance.hunts import assisted_hunt
from fixhunt.domain.finding import Standing
from fixhunt.domain.hunt import ONLY_UNSAFE, HuntResult, RuleHunt
from fixhunt.domain.result import Tool
from fixhunt.hunting.batches import BatchTester
from fixhunt.hunting.confirm import IN_THE_EXAMPLE, INTROSPECTION, confirmed
from fixhunt.hunting.examine import examine
from fixhunt.hunting.options import HuntOptions, Journal
from fixhunt.hunting.pipeline import compared, hunt
from fixhunt.hunting.population import Lead
from fixhunt.hunting.workbench import Source, ToolChoice, open_workbench
from fixhunt.languages.python.hunting import DIALECT
from fixhunt.report.hunt import headline
from fixhunt.settings import load_settings
from fixhunt.store.bank_rows import deposit
from fixhunt.store.database import open_database
from fixhunt.store.shipped import shipped_sweep
from jobs.hunts.hunt_text import hunt_markdown
from tests.hunting.specs import shallow_ruff_spec
from tests.projects import write

TOOL = "ruff"


def hunted(rules, version=None, journal=None, writer=None, **options):
    choice = ToolChoice("ruff", tool_version=version)
    return hunt(HuntOptions(choice, tuple(rules.split(",")), **options), load_settings(), journal, writer)


def run(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    return done.returncode, done.stdout


def test_findings_are_small_real_and_the_same_for_the_same_seed():
    first, second = hunted("FURB142"), hunted("FURB142")
    reproducers = [finding.reproducer for finding in first.findings]
    assert reproducers == [finding.reproducer for finding in second.findings] != []
    for reproducer in reproducers:
        assert reproducer.program.count("\n") <= 8
        assert run(reproducer.program) != run(reproducer.fixed_program)


def test_programs_that_differ_only_in_a_space_are_one_finding(workbench):
    rule = workbench.rule_named("SIM118")
    tester = BatchTester(workbench, DIALECT, workbench.selection([rule], unsafe=False))
    spaced = "a = {}\nprint(2 in (a.keys)())\n"
    tested = tester([spaced, spaced.replace("in (", "in(")]).values()
    causes = ["parentheses and comments", "glued tokens"]
    leads = [Lead(each, cause) for each, cause in zip(tested, causes, strict=True)]
    assert [finding.reproducer.cause for finding in confirmed(tester, rule, leads)] == causes[:1]


def test_a_sweep_makes_as_many_generations_as_the_spec_says(tmp_path):
    choice = ToolChoice(tool_file=shallow_ruff_spec(tmp_path))
    options = [HuntOptions(choice, ("W292",), generations=count, effort=0) for count in (None, 1, 2)]
    by_spec, one, two = (hunt(each, load_settings()).rules[0].programs for each in options)
    assert by_spec == one < two


def test_a_sound_fix_has_no_finding_and_an_unsafe_one_is_not_tried_unasked():
    sound, unsafe = hunted("W292,T201").rules
    assert (sound.shown, sound.fixed > 0, unsafe.fixed, unsafe.remark) == ((), True, 0, ONLY_UNSAFE)


def test_a_quiet_hunt_says_what_is_known_and_why_it_got_no_fix(migrated):
    settings = load_settings()

    def assisted(rule, **choice):
        options = HuntOptions(ToolChoice("ruff", tool_version="0.9.0", **choice), (rule,), n=0)
        return assisted_hunt(options, settings, judge=False, upstream=False)

    assert headline(assisted("T201")).startswith(f"The fix never applied: {ONLY_UNSAFE}")
    known = replace(shipped_sweep("ruff").findings[0], rule="T201")
    deposit(open_database(settings), Tool("ruff", "0.9.0"), [known], private=True)
    result = assisted("T201")
    assert (result.known, result.rules[0].name) == ((known,), "print")
    assert headline(result).startswith("Nothing new, but this release has 1 known finding")
    assert "is known to go wrong" in hunt_markdown(result)
    assert assisted("T201", service=True).known == ()


def test_what_the_example_already_shows_is_listed_apart():
    result = hunted("T201", unsafe=True)
    assert [finding.reproducer.apart for finding in result.apart] == [IN_THE_EXAMPLE]
    assert all(finding.effect != "The output changes." for finding in result.findings)


def test_what_only_introspection_sees_is_listed_apart(tmp_path):
    write(tmp_path, {"é x.PY": b'\xef\xbb\xbfdef f():\r\n    """hi."""\r\nprint(f.__doc__)\r\n'})
    result = hunted("D403", examples=(tmp_path,))
    assert [finding.reproducer.apart for finding in result.apart] == [INTROSPECTION]
    # Only where the standard library reads it does a docstring count.
    assert {"argparse" in finding.reproducer.program for finding in result.findings} == {True}


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("for x in {1, 2}: pass", 1),
        ("for x in (  # a: b\r\n {'a:b', '}'}): pass", 1),
        ("print([x for x in {(lambda: 1)(), 2}])", 1),
        ("for x in {(1, 2)}: pass", 0),
        ("for x in {1: 2, 3: 4}: pass", 0),
        ("for x in {1, 2}.union(y): pass", 0),
        ("print('for x in {1, 2}', 'it is 1')  # for x in {1, 2}", 0),
        ("x is -1 is not ('a')", 2),
        ("x is None, x is True, x == 1", 0),
        ("for x in {1, 2}", 0),
    ],
)
def test_what_python_leaves_open_is_counted_however_it_is_laid_out(source, count):
    assert DIALECT.count_unspecified(source) == count


def test_a_finding_is_fixed_or_still_there_in_a_later_release(tmp_path):
    write(tmp_path, {"a.py": "x = ''u'a'\n", "b.py": "s = set()\nfor x in [[1]]:\n    s.add(*x)\n"})
    result = hunted("UP025,FURB142", "0.9.0", against="0.17.8", examples=(tmp_path,), effort=0)
    assert {finding.reproducer.standing for finding in result.findings} == {
        Standing.FIXED,
        Standing.STILL_THERE,
    }


def test_a_models_programs_are_tried_and_it_hears_what_became_of_them():
    heard = []

    def writer(tool, language, rule, docs, count, earlier):
        heard.append([tried.result for tried in earlier])
        return ["not a program", "print(1 == len([1]))\n"]

    hunted("SIM300", writer=writer, rounds=2, effort=0)
    assert heard == [[], ["the fix did not apply", "the fix applied, and the output stayed the same"]]


def test_a_rule_that_the_journal_has_is_not_hunted_again():
    class Resuming(Journal):
        def begin(self, tool, rules):
            return [RuleHunt("SIM300", programs=7)]

    rules = hunted("SIM300,W292", journal=Resuming(), effort=0).rules
    assert [(rule.rule, rule.programs == 7) for rule in rules] == [("SIM300", True), ("W292", False)]


class Listening(Journal):
    """Hears which rules are chosen, and has them all done."""

    rules = None

    def begin(self, tool, rules):
        self.rules = rules
        return [RuleHunt(rule) for rule in rules]


@pytest.mark.parametrize("against", ["banana", ""])
def test_a_mistyped_release_is_refused_before_the_hunt(against):
    journal = Listening()
    result = hunted("SIM300", journal=journal, against=against)
    assert ("is not a version" in result.problem.cause, journal.rules) == (True, None)


def test_a_group_includes_its_rules_in_preview_and_a_name_without_a_fix_is_mentioned():
    journal = Listening()
    result = hunted("FURB14,E501,furb142", journal=journal)
    assert (journal.rules.count("FURB142"), "E501" in journal.rules) == (1, False)
    assert [note.rpartition(": ")[2] for note in result.notes] == ["E501."]


@pytest.mark.parametrize(("text", "used"), [("print(1)\n", False), ("x = 2\nprint(17 == x)\n", True)])
def test_examples_that_set_off_no_rule_are_mentioned(tmp_path, text, used):
    write(tmp_path, {"a.py": text})
    notes = hunted("SIM300", journal=Listening(), examples=(tmp_path,)).notes
    assert ["none was used" in note for note in notes] == ([] if used else [True])


def test_examples_that_are_all_too_large_are_refused(tmp_path):
    write(tmp_path, {"a.py": "x = 1\n" * 50_000})
    assert "256 KB" in hunted("SIM300", examples=(tmp_path,)).problem.cause


def test_a_traceback_names_the_program_plainly(workbench):
    (attempt,) = workbench.attempt(Source("program.py", b"1 / 0\n"))
    assert 'File "./program.py"' in attempt.observation.stderr
    assert workbench.attempt(Source("-V.py", b"print(7)\n"))[0].observation.stdout.strip() == "7"


def test_a_program_that_cannot_be_rerun_is_never_called_fixed_and_spoils_no_other(workbench):
    rule = workbench.rule_named("FURB142")
    sound = examine(
        workbench, rule, Source("a.py", b"s = set()\nfor x in [1]:\n    s.add(x)\nprint(x)\n"), unsafe=False
    ).finding
    unfit = replace(sound, reproducer=replace(sound.reproducer, program="def ("))
    old = ToolChoice("ruff", tool_version="0.9.0")
    with open_workbench(workbench.linter.spec, old, load_settings()) as older:
        result = HuntResult(rules=(RuleHunt(rule.id, shown=(unfit, sound)),))
        result = compared(result, older, workbench, HuntOptions(old))
    assert [finding.reproducer.standing for finding in result.findings] == [None, Standing.STILL_THERE]
    assert "could not be rerun" in result.notes[0]
