"""`/fixhunt adopt`, with a prepared result."""

from dataclasses import replace

from fixhunt.domain.adoption import Adoption, LinesToAdd, RuleStanding, RuleState
from fixhunt.domain.result import ScanResult
from tests.jobs.scans.desk import adding
from tests.standin.events import run_event

RULES = (RuleStanding("B009", RuleState.CLEAN),)


def adopting(path):
    return replace(adding(path), adoption=Adoption(RULES, (path,)))


def test_it_keeps_one_pull_request_against_the_default_branch(desk):
    fork, issue = desk.pull(fork=True), desk.hosted.open_issue("Hello")
    desk.result = adopting("first.toml")
    answer = desk.comment(fork, "/fixhunt adopt --rules B --unsafe")
    [run], [offer] = desk.hosted.check_runs, desk.offers
    assert (run.fields["head_sha"], desk.checks) == (desk.hosted.tip("main"), [("fixhunt adopt", "neutral")])
    assert (desk.scanned[0].rules, desk.scanned[0].unsafe) == (("B",), True)
    assert (offer.base, offer.title, "`B009`" in offer.body) == ("main", "Turn on 1 more rule of ruff", True)
    assert f"/pull/{offer.number}" in answer
    assert "there is no scan" in desk.comment(issue, "/fixhunt apply")

    desk.hosted.commit({"later.py": ""})
    desk.result = adopting("second.toml")
    desk.comment(issue, "/fixhunt adopt")
    desk.result = adopting("old.toml")
    desk.send("check_run", run_event(desk.github, desk.hosted, run))
    present = [name for name in ["first", "second", "old"] if desk.hosted.read(offer.branch, f"{name}.toml")]
    assert (present, desk.offers, list(desk.hosted.issues.values())) == (["second"], [offer], [issue])


def test_what_cannot_be_pushed_is_in_the_answer(desk):
    issue = desk.hosted.open_issue("Hello")
    lines = LinesToAdd("eslint.config.js", '"no-var": "error"', "it is a program")
    desk.result = ScanResult(adoption=Adoption(RULES, lines_to_add=lines))
    assert lines.text in desk.comment(issue, "/fixhunt adopt")
    desk.result = adopting(".github/ruff.toml")
    assert desk.result.safe_patch in desk.comment(issue, "/fixhunt adopt")
    assert desk.offers == []
