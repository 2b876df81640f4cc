import json
from dataclasses import replace

import pytest

from fixhunt.domain.finding import OffSwitch
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.report.sarif import MAX_LOCATIONS, sarif_log
from tests.report.samples import CLEAN, FINDING, GUILTY, PATCH, TEST
from tests.report.sarif_schema import valid_run, validator

[SITE] = FINDING.sites


def run_of(*findings, result=GUILTY):
    result = replace(result, findings=findings) if findings else result
    return valid_run(json.dumps(sarif_log(result, lambda site: site)))


def places(locations):
    physical = [location["physicalLocation"] for location in locations]
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in physical]


def notices(run):
    return "\n".join(n["message"]["text"] for n in run["invocations"][0]["toolExecutionNotifications"])


def fingerprints(*findings):
    return [result["partialFingerprints"] for result in run_of(*findings)["results"]]


def test_the_schema_refuses_a_wrong_log():
    log = json.loads(json.dumps(sarif_log(GUILTY, lambda site: site)))
    log["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator().is_valid(log)


def test_a_finding_is_one_result_with_every_site():
    sites = (SITE, replace(SITE, file="my répo/a#1:\udcff.py", line=0, end_line=0))
    run = run_of(replace(FINDING, sites=sites, off_switch=OffSwitch("ruff.toml", "unfixable = 1\n")))
    [result], [rule] = run["results"], run["tool"]["driver"]["rules"]
    assert (result["ruleId"], rule["id"], result["level"]) == ("RUF005", "RUF005", "error")
    assert places(result["locations"]) == [("shop/keys.py", 12), ("my%20r%C3%A9po/a%231%3A%FF.py", 1)]
    assert places(result["relatedLocations"]) == places(result["locations"])[1:]
    assert TEST in result["message"]["text"]
    assert all("unfixable = 1" in rule["help"][form] for form in ["text", "markdown"])


def test_sites_beyond_github_s_limit_are_counted_not_listed():
    sites = tuple(replace(SITE, line=n, end_line=n) for n in range(1, MAX_LOCATIONS + 2))
    log = sarif_log(replace(GUILTY, findings=(replace(FINDING, sites=sites, minimal=False),)), lambda s: s)
    [result] = log["runs"][0]["results"]
    assert len(result["locations"]) == MAX_LOCATIONS
    assert "1,001 sites" in result["message"]["text"]


def test_a_fingerprint_outlasts_edits_around_the_site_and_tells_findings_apart():
    patch = PATCH.replace("11,3", "41,3").replace("# end", "# finis")
    moved = replace(FINDING, sites=(replace(SITE, line=42, end_line=42),), patch=patch, tests=())
    assert fingerprints(moved) == fingerprints(FINDING)
    assert fingerprints(replace(FINDING, patch=PATCH.replace("5", "6"))) != fingerprints(FINDING)
    first, second = fingerprints(moved, FINDING)
    assert first != second
    assert run_of(moved, FINDING) == run_of(FINDING, moved)


def test_an_accepted_finding_is_suppressed():
    [result] = run_of(result=replace(GUILTY, findings=(), accepted=(FINDING,)))["results"]
    assert [suppression["status"] for suppression in result["suppressions"]] == ["accepted"]


@pytest.mark.parametrize("result", [CLEAN, ScanResult()])
def test_no_finding_is_a_successful_run_without_results(result):
    run = run_of(result=result)
    assert (run["results"], run["invocations"][0]["executionSuccessful"]) == ([], True)


@pytest.mark.parametrize("result", [ScanResult(), GUILTY])
def test_an_unfinished_scan_is_never_all_clear(result):
    run = run_of(result=replace(result, problem=Problem("Set-up failed.", "Mend it.", "no such package")))
    assert run["invocations"][0]["executionSuccessful"] is False
    assert "Set-up failed.\nMend it.\nno such package" in notices(run)


def test_coverage_and_tests_set_aside_are_told():
    assert "3 fixes: 2 ran under tests, 1 never ran" in notices(run_of())
    assert "tests/test_clock.py::test_now" in notices(run_of())


def test_a_test_s_name_is_neither_link_nor_placeholder():
    [result] = run_of(replace(FINDING, tests=("a[1]", "[click](x) {0}")))["results"]
    assert result["message"]["text"].endswith("a[1]\n  \\[click\\](x) {{0}}")
