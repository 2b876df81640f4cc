import subprocess
import sys

from fixhunt.domain.finding import Standing
from fixhunt.domain.hunt import ONLY_UNSAFE, RuleHunt
from fixhunt.hunt.confirm import IN_THE_EXAMPLE, INTROSPECTION
from fixhunt.hunt.lab import ToolChoice
from fixhunt.hunt.options import HuntOptions, Journal
from fixhunt.hunt.pipeline import hunt
from fixhunt.settings import load_settings
from tests.projects import write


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


def test_a_sound_fix_has_no_finding_and_an_unsafe_one_is_not_tried_unasked():
    sound, unsafe = hunted("W292,T201").rules
    assert (sound.shown, sound.fixed > 0, unsafe.fixed, unsafe.remark) == ((), True, 0, ONLY_UNSAFE)


def test_what_the_example_already_shows_is_listed_apart():
    result = hunted("T201", unsafe=True)
    assert [finding.reproducer.apart for finding in result.apart] == [IN_THE_EXAMPLE]
    assert all(finding.effect != "The output changes." for finding in result.findings)


def test_what_only_introspection_sees_is_listed_apart(tmp_path):
    write(tmp_path, {"é x.PY": b'\xef\xbb\xbfdef f():\r\n    """hi."""\r\nprint(f.__doc__)\r\n'})
    result = hunted("D403", examples=(tmp_path,))
    assert ([finding.reproducer.apart for finding in result.apart], result.findings) == ([INTROSPECTION], [])


def test_a_finding_is_fixed_or_still_there_in_a_later_release():
    result = hunted("UP025,FURB142", "0.9.0", against="0.17.8")
    assert {finding.reproducer.standing for finding in result.findings} == {
        Standing.FIXED,
        Standing.STILL_THERE,
    }


def test_a_models_programs_are_tried_and_it_hears_what_became_of_them():
    heard = []

    def writer(tool, language, rule, docs, count, earlier):
        heard.append([tried.result for tried in earlier])
        return ["not a program", "print(1 == len([1]))\n"]

    hunted("SIM300", writer=writer, rounds=2)
    assert heard == [[], ["the fix did not apply", "the fix applied, and the output stayed the same"]]


def test_a_rule_that_the_journal_has_is_not_hunted_again():
    class Resuming(Journal):
        def begin(self, tool, rules):
            return [RuleHunt("SIM300", programs=7)]

    assert [(rule.rule, rule.programs == 7) for rule in hunted("SIM300,W292", journal=Resuming()).rules] == [
        ("SIM300", True),
        ("W292", False),
    ]
