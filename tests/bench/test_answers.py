import pytest

from bench.answers import compare_findings, compare_sites
from bench.projects import DEFAULT_LIST, Breaking, Place, load_projects
from bench.subject import Report, ReportedFinding, ReportedRule


def finding(rule, line, confirmed=True):
    return ReportedFinding(rule=rule, sites=[Place(file="a.py", line=line)], confirmed=confirmed)


@pytest.mark.parametrize(
    ("findings", "met"),
    [
        ([finding("A", 1), finding("A", 2)], [True]),
        ([finding("A", 1)], [False]),
        ([finding("A", 1), finding("A", 2), finding("A", 3)], [False]),
        ([finding("A", 1), finding("A", 2, confirmed=False)], [False]),
        ([finding("A", 1), finding("A", 2), finding("B", 1)], [True, False]),
        ([], [False]),
    ],
)
def test_only_the_listed_sites_of_the_listed_rules_pass(findings, met):
    answer = Breaking(rule="A", sites={Place(file="a.py", line=1), Place(file="a.py", line=2)})
    assert [measure.met for measure in compare_findings(Report(findings=findings), (answer,))] == met


def test_a_rule_that_was_never_tried_misses_the_target():
    report = Report(rules=[ReportedRule(rule="A", sites=2, verdict="no-difference")])
    assert compare_sites(report, {"A": 2}).met
    assert not compare_sites(report, {"A": 2, "B": 1}).met


def test_the_default_list_loads():
    assert "six" in {project.name for project in load_projects(DEFAULT_LIST)}
