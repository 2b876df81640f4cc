import subprocess
import sys

import pytest

from bench.answers import misjudged
from bench.culprits import cost_of
from bench.generated import Plan, Suite, generated, write_project
from bench.projects import Place
from bench.subject import Report, ReportedFinding, ReportedRule
from tests.projects import contents


@pytest.mark.parametrize("suite", Suite)
def test_only_a_planted_site_changes_the_suite(suite, tmp_path):
    def run():
        arguments = ["report.py"] if suite is Suite.OUTPUT else ["-m", "unittest"]
        done = subprocess.run([sys.executable, "-B", *arguments], cwd=tmp_path, capture_output=True)
        return done.returncode, done.stdout

    def fix(file, number):
        lines = (tmp_path / file).read_text().split("\n")
        lines[number - 1] = lines[number - 1].replace("key + (", "(*key, ")
        (tmp_path / file).write_text("\n".join(lines))

    [guilty] = write_project(Plan(4, 1, seed=1, suite=suite), tmp_path)
    before = run()
    for line in {2, 6, 10, 14} - {guilty.line}:
        fix(guilty.file, line)
    assert (before[0], run()) == (0, before)
    fix(guilty.file, guilty.line)
    assert run() != before


def test_a_seed_gives_one_project(tmp_path):
    def written(seed, name):
        write_project(Plan(40, 2, seed, flaky_share=0.05), tmp_path / name)
        return sorted(contents(tmp_path / name).values())

    assert written(1, "a") == written(1, "b") != written(2, "c")


def test_a_wrong_site_is_both_a_false_finding_and_a_miss():
    with generated(Plan(1, 1, seed=0)) as subject:
        wrong = ReportedFinding(rule="A", sites=[Place(file="a.py", line=1)], confirmed=True)
        assert misjudged(Report(findings=[wrong]), subject.project) == (["a.py:1"], ["part_0/keys_0.py:2"])


@pytest.mark.parametrize(("runs", "met"), [(15, True), (16, False)])
def test_an_edit_that_two_rules_propose_is_allowed_the_runs_of_one_culprit(runs, met):
    site = Place(file="a.py", line=1)
    findings = [ReportedFinding(rule=rule, sites=[site], confirmed=True, patch="same") for rule in "AB"]
    report = Report(runs=runs, findings=findings, rules=[ReportedRule(rule="A", sites=16, verdict="finding")])
    assert [measure.met for measure in cost_of(report)] == [met]
