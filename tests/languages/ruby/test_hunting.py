"""Hunts and checks of RuboCop's cops."""

import subprocess
from random import Random

import pytest

from bench.reports import copied
from fixhunt.domain.finding import Kind
from fixhunt.hunting import examples
from fixhunt.hunting.batches import BatchTester
from fixhunt.hunting.examine import examine
from fixhunt.hunting.workbench import Source, ToolChoice, chosen_spec, open_workbench
from fixhunt.languages.dialect import Ending, QuickRun
from fixhunt.languages.ruby.hunting import DIALECT
from fixhunt.report.markdown.sheet import evidence_sheet
from fixhunt.settings import load_settings
from tests.projects import write


@pytest.fixture(scope="module")
def workbench():
    choice, settings = ToolChoice("rubocop"), load_settings()
    with open_workbench(chosen_spec(choice, settings), choice, settings) as opened:
        yield opened


def test_a_batch_tells_how_each_program_ends_and_keeps_them_apart(workbench):
    runs = {
        'def own = "é"\nputs own\nEND { p 2 }\n': QuickRun(Ending.OK, "é\n2\n"),
        "def own = 1\nclass Own; end\n": QuickRun(Ending.OK),
        "p defined?(Own), /a/\n": QuickRun(Ending.OK, "nil\n#<Regexp>\n"),
        "p 1\nown\n": QuickRun(Ending.ERROR, "1\n", "NameError"),
        **{f"print {number}\n": QuickRun(Ending.OK, str(number)) for number in range(50)},
        "p(1\n": QuickRun(Ending.UNPARSED),
        "loop { }\n": QuickRun(Ending.HANG),
        "loop { p 1 }\n": QuickRun(Ending.HANG),
        'require_relative "other"\n# === other.rb\np 3\n': QuickRun(Ending.OK, "3\n"),
    }
    assert DIALECT.run_all(workbench, list(runs)) == list(runs.values())


def test_every_seed_runs(workbench):
    seeds = examples.built_in("ruby")
    runs = zip(seeds, DIALECT.run_all(workbench, seeds), strict=True)
    assert [seed for seed, run in runs if run.ending is not Ending.OK] == []


def test_an_example_gets_what_it_leaves_undefined(workbench):
    programs = DIALECT.runnable("return unless order.paid?\nship(items.first, LIMIT)\n", Random(0))
    assert "[:ship, 3, 2]" in DIALECT.run_all(workbench, programs)[0].output


def test_the_catalog_tells_which_corrections_are_unsafe(workbench):
    names = ["Style/Not", "Style/ZeroLengthPredicate", "Style/AndOr", "Metrics/AbcSize"]
    assert [workbench.rule_named(name).fix for name in names] == ["sometimes", "unsafe", "unsafe", "none"]


def test_a_crash_is_pinned_on_its_program_and_spares_the_others(workbench):
    crashing, plain = "if 2\nend if 1 if true\n", "if 1\n  p 1 if 2\nend\n"
    unparsable = "p 1 if 1..\n"  # Ruby takes it, and RuboCop's parser crashes on it
    selection = workbench.selection([workbench.rule_named("Style/SoleNestedConditional")], unsafe=False)
    tested = BatchTester(workbench, DIALECT, selection)([crashing, unparsable, plain])
    assert [each.kind for each in tested.values()] == [Kind.TOOL_CRASH, Kind.TOOL_CRASH, None]


def test_a_report_on_a_program_of_new_syntax_holds_as_copied(workbench, tmp_path):
    program = Source("é a.rb", b"def words = [<<~TEXT, 'b']\r\n  a\r\nTEXT\r\np words\r\n")
    finding = examine(workbench, workbench.rule_named("Style/WordArray"), program, unsafe=False).finding
    text = copied(evidence_sheet(workbench.linter.tool, finding))
    write(tmp_path, text.files)
    *_, before, _, after = [
        subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True) for line in text.commands
    ]
    assert (before.stdout, after.returncode) == (b'["a\\n", "b"]\n', 1)


def test_a_cop_that_reads_another_one_corrects_as_it_does_with_all_loaded(workbench, tmp_path):
    program = f'if ARGV.empty?\n  p 1\nend\np "{"a" * 120}" if ARGV.empty?\n'
    selection = workbench.selection([workbench.rule_named("Style/IfUnlessModifier")], unsafe=False)
    fixed = BatchTester(workbench, DIALECT, selection)([program])[program].fixed
    command = "rubocop -a --cache false --force-default-config --only Style/IfUnlessModifier a.rb"
    subprocess.run(command.split(), cwd=write(tmp_path, {"a.rb": program}), capture_output=True)
    assert fixed == (tmp_path / "a.rb").read_text()
