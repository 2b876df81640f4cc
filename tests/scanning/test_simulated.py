"""The search against suites with flaky tests, fail-fast, changing ids and several steps."""

import pytest

from fixhunt.domain.result import Coverage
from tests.scanning.simulation import Suite, Test, random_suite, simulate

SEEDS = range(300)


def blamed_files(result):
    return {site.file for finding in result.findings for site in finding.sites}


def violations(suite, result):
    """A site is cleared only by a run of the published patch in which the tests that vouch for it ran."""
    shipped = {safe.site.file for safe in result.safe_sites}
    steady = [test for test in [*suite.tests, suite.step] if test and not test.fails]
    runs_of_the_patch = [ran for fixed, ran in suite.log if fixed == shipped]
    ever_ran = set().union(*(ran for fixed, ran in suite.log if not fixed))
    due = {test.name for test in steady if test.name in ever_ran and test.runs & shipped}
    if shipped and not any(due <= ran for ran in runs_of_the_patch):
        yield "no run of the patch had all of its tests"
    for test in steady:
        if test.name in ever_ran and test.broken_by & shipped:
            yield f"{test.name} fails with the patch"
    for safe in result.safe_sites:
        vouching = {test.name for test in steady if safe.site.file in test.runs}
        if safe.coverage is Coverage.EXERCISED and not any(vouching & ran for ran in runs_of_the_patch):
            is_flakys = any(test.fails and safe.site.file in test.runs for test in suite.tests)
            if not is_flakys:  # a flaky test that never failed can't be told from a steady one
                yield f"no test that runs {safe.site.file} met the patch"


def test_no_fix_is_cleared_without_its_tests_and_few_suites_go_undecided(monkeypatch):
    undecided = falsely_blamed = 0
    for seed in SEEDS:
        suite = random_suite(seed)
        result = simulate(suite, monkeypatch)
        assert list(violations(suite, result)) == [], f"seed {seed}"
        harmful = set().union(*(test.broken_by for test in [*suite.tests, suite.step] if test))
        undecided += result.problem is not None
        falsely_blamed += bool(blamed_files(result) - harmful)
    assert undecided <= len(SEEDS) // 50
    assert falsely_blamed <= len(SEEDS) // 100


def many_sites(guilty):
    rules = {f"bad{n:02}.py": "BAD" for n in range(30)} | {f"good{n}.py": "GOOD" for n in range(5)}
    harmful = {f"bad{n:02}.py" for n in range(guilty)} | {"good3.py"}
    return Suite(rules, [Test(f"test_{file}", {file}, {file} & harmful) for file in rules])


@pytest.mark.parametrize(("guilty", "findings", "suspects"), [(8, 8, 0), (9, 8, 22), (30, 8, 22)])
def test_after_eight_guilty_sites_the_rest_of_a_harmful_rule_is_undecided(
    monkeypatch, guilty, findings, suspects
):
    result = simulate(many_sites(guilty), monkeypatch)
    assert [finding.rule for finding in result.findings] == ["BAD"] * findings + ["GOOD"]
    assert [each.site.rule for each in result.undecided_sites] == ["BAD"] * suspects
    assert len(result.safe_sites) == 35 - len(result.findings) - suspects
    assert (result.problem, any("did harm at 8 sites" in note for note in result.notes)) == (
        None,
        bool(suspects),
    )


def test_accepted_findings_hide_no_new_one_of_their_rule(monkeypatch):
    result = simulate(many_sites(10), monkeypatch, accepted={f"bad{n:02}.py" for n in range(9)})
    assert "bad09.py" in blamed_files(result)


def test_a_finding_that_was_searched_with_some_of_its_tests_says_at_least(monkeypatch):
    tests = [
        Test(f"{file}::test_{n}", {"f1"}, {"f1"}) for file, size in [("a", 99), ("b", 9)] for n in range(size)
    ]
    result = simulate(Suite({f"f{n}": "R" for n in range(9)}, tests), monkeypatch)
    assert [finding.effect for finding in result.findings] == ["At least 9 tests now fail."]


@pytest.mark.parametrize(
    ("command", "is_decided"), [("pytest", True), ("npm test", True), ("pytest && x", False)]
)
def test_a_suite_in_which_some_flaky_test_always_fails_is_heard_unless_it_hides_a_step(
    monkeypatch, command, is_decided
):
    tests = [Test("steady", {"a"}, {"a"}), *(Test(f"coin_{n}_", fails=0.5) for n in range(20))]
    result = simulate(Suite({"a": "R", "b": "R"}, tests, command=command), monkeypatch)
    shipped = [safe.site.file for safe in result.safe_sites]
    assert (blamed_files(result), shipped) == (({"a"}, ["b"]) if is_decided else (set(), []))
