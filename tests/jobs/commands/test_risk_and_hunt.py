"""`risk` and `hunt`, with the real linters in the sandbox."""

import logging
import re

from fixhunt.store.bank_rows import found_here
from fixhunt.store.shipped import shipped_sweep
from jobs.hunts.hunt import HuntSpec
from jobs.hunts.linted import assess
from jobs.queue import outbox
from jobs.queue.attempt import Attempt
from jobs.queue.dispatch import submit
from jobs.queue.spec import Lane
from tests.jobs.working import work
from tests.standin.fixtures import repository  # noqa: F401

PYTHON = {"a.py": "x = 1\n", "ruff.toml": 'lint.select = ["B010", "E711"]\n'}


def test_risk_lists_the_enabled_rules_with_a_finding(github, hosted, service, comment, answers):
    hosted.commit(PYTHON | {"eslint.config.js": "", "a.js": "", ".github/fixhunt.yml": "tool: ruff\r\n"})
    comment("/fixhunt risk")
    work(service, [Lane.ANSWERS])
    github.failures = {"PATCH": [502] * 3}
    work(service)
    [answer] = answers()
    assert "1 of the 2 enabled rules of ruff" in answer
    assert "| `B010` |" in answer
    assert sum("info/refs" in request for request in github.requests) == 1


def test_a_broken_configuration_is_named_with_its_line(hosted, service, comment, answers):
    hosted.commit(PYTHON | {".github/fixhunt.yml": "tool: ruff\nunsave: true\n"})
    comment("/fixhunt risk")
    work(service)
    [answer] = answers()
    assert "`/fixhunt risk` failed.** .github/fixhunt.yml, line 2" in answer


def test_a_configuration_that_needs_packages_gets_them_in_the_sandbox(
    hosted, service, comment, answers, tmp_path
):
    rule = shipped_sweep("eslint").findings[0].rule
    config = f"""
        try {{ require("fs").writeFileSync("{tmp_path}/ran", "") }} catch {{}}
        module.exports = require("house-style");
    """
    hosted.commit(
        {
            "a.js": "",
            "eslint.config.js": config,
            "style.txt": f'module.exports = [{{rules: {{"{rule}": "error"}}}}]',
            ".github/fixhunt.yml": "setup: mkdir node_modules && cp style.txt node_modules/house-style.js",
        }
    )
    comment("/fixhunt risk")
    work(service)
    [answer] = answers()
    assert f"| `{rule}` |" in answer
    assert not (tmp_path / "ran").exists()


def test_an_unasked_assessment_spares_what_cannot_have_a_finding(hosted, service, repository):  # noqa: F811
    def assessed(files):
        sha = hosted.commit(files)
        submit(service, HuntSpec(rule="any"))
        return assess(Attempt(service, outbox.find(service.database)[-1]), repository, sha)

    unconfigured = assessed({"a.py": ""})
    assert (unconfigured.guessed, unconfigured.enabled) == (True, frozenset())
    assert list(assessed(PYTHON).rules) == ["B010"]
    never_released = assessed({".github/fixhunt.yml": "tool_version: 0.1.99"})
    assert (never_released.tool.version, never_released.rules) == ("0.1.99", {})


def test_a_hunt_answers_in_place_and_fills_the_bank(github, hosted, service, comment, answers, monkeypatch):
    monkeypatch.setattr("jobs.hunts.running.ONE_RULE_EFFORT", 1)
    github.tracker.add(url := "https://github.com/astral-sh/ruff/issues/1", "B013 breaks, says @someone")
    hosted.commit(PYTHON)
    comment("/fixhunt hunt b013")
    work(service)
    [answer] = answers()
    assert "The fix of `B013` goes wrong in ruff" in answer
    assert url in answer
    assert "@someone" not in answer
    assert {finding.rule for _, finding in found_here(service.database, "ruff")} == {"B013"}
    assert outbox.find(service.database)[-1].memo["summary"].startswith("Faults in 1 rule")


def test_a_cop_is_hunted_with_the_rubocop_of_the_machine(hosted, service, comment, answers, monkeypatch):
    monkeypatch.setattr("jobs.hunts.running.ONE_RULE_EFFORT", 0)  # next to no mutants, which are slow
    hosted.commit({".rubocop.yml": "", "a.rb": ""})
    comment("/fixhunt hunt Style/NilComparison")
    work(service)
    [answer] = answers()
    assert re.search(r"(?s)`Style/NilComparison`.* rubocop .* [1-9]\d* ran and got a fix", answer)


def test_a_hunt_needs_no_repository_and_takes_one_real_rule(github, service, caplog):
    caplog.set_level(logging.INFO)
    for rule in ["SIM", "SMI118"]:
        submit(service, HuntSpec(tool="ruff", release=shipped_sweep("ruff").release, rule=rule))
    work(service)
    group, mistyped = outbox.find(service.database)
    assert (group.state, mistyped.state, github.requests) == ("failed", "failed", [])
    assert group.ending["cause"].startswith("SIM stands for")
    assert "has no rule SMI118. The nearest are SIM118" in mistyped.ending["cause"]
    assert "Preparing ruff" in caplog.text
