"""From a flush to an issue: triage, diagnosis and asking."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from fixhunt.domain.repair import Rejection, RepairOutcome, RepairResult
from fixhunt.domain.result import Problem
from jobs.columns import now
from jobs.errors.batching import flush
from jobs.errors.intake import record
from jobs.errors.table import Stage
from jobs.errors.transitions import TRANSITIONS, Change
from jobs.installations.sync import SyncSpec
from jobs.queue import outbox
from jobs.queue.dispatch import submit
from jobs.queue.view import JobView
from tests.jobs.repair.desk import PATCH, TRACEBACK, error
from tests.jobs.working import work
from tests.standin.faults import After
from tests.standin.model import Refusal

UNFIXED = RepairResult(
    RepairOutcome.GAVE_UP, test_patch=PATCH, rejections=(Rejection("fix", "It breaks test_tax.", "+x = 1"),)
)


@pytest.fixture(autouse=True)
def _unfixed(desk):
    desk.verdict = UNFIXED


def cluster(*ids, actionable=True):
    return {"ids": ids, "actionable": actionable, "reason": "One cause."}


def test_an_unfixed_error_gets_one_issue_that_edits_keep_current(desk):
    desk.report()
    desk.report(times=1200)
    [issue] = desk.issues
    assert issue.title == "KeyError in total: 'the missing price'"
    for words in ["| 1,203 |", "no fix passed", "+assert True", "It breaks test_tax.", "+x = 1"]:
        assert words in issue.body
    assert (desk.hosted.comments, desk.pulls, len(desk.repairs)) == ([], [], 1)


def test_triage_clusters_also_with_known_errors_and_drops_the_transient(desk, model):
    model.script = [
        {"clusters": [cluster(1, 2), cluster(3, actionable=False)]},
        {"clusters": [cluster(4, 1)]},
    ]
    desk.report(error("a"), error("b"), error("c"))
    desk.report(error("d"))
    assert [desk.group(name).same_as for name in "abcd"] == [None, 1, None, 1]
    assert (desk.group("c").stage, desk.group("c").reason) == (Stage.TRANSIENT, "One cause.")
    [issue] = desk.issues
    assert "| 9 |" in issue.body


@pytest.mark.parametrize(
    "answer",
    [
        "Rubbish.",
        {"clusters": [cluster(1, 2, 77, actionable=False)]},
        {"clusters": [cluster(1, 2), cluster(2, 1, actionable=False)]},
    ],
)
def test_an_unusable_triage_leaves_each_error_actionable_and_alone(desk, model, answer):
    model.script = [answer]
    desk.report(error("a"), error("b"))
    assert ["Not triaged" in issue.body for issue in desk.issues] == [True, True]


@pytest.mark.parametrize(
    ("variable", "off", "on"),
    [
        ("FIXHUNT_MODEL", "", "openai/scripted"),
        ("FIXHUNT_MODEL_BUDGET_CALLS", 0, 9),
        ("FIXHUNT_REPAIR_DAILY_DOLLARS", 0, 9),
    ],
)
def test_the_issue_says_that_repair_is_off_until_it_is_on(desk, model, variable, off, on):
    desk.configure(**{variable: off})
    desk.report()
    assert "Repair is off" in desk.issues[0].body
    assert desk.repairs == model.requests == []
    desk.configure(**{variable: on})
    desk.report()
    [issue] = desk.issues
    assert "What was tried" in issue.body


def test_a_day_s_budget_counts_every_task(desk, model):
    desk.configure(FIXHUNT_REPAIR_DAILY_CALLS=1)
    desk.report(error("a"))
    desk.report(error("b"))
    assert (len(model.requests), desk.repairs) == (1, [])
    assert "repair.daily_calls" in desk.issues[1].body


def test_a_provider_s_limit_or_outage_postpones_triage_and_repair(desk, model):
    desk.asks_the_model = True
    model.script = [Refusal(429, retry_after="900")]
    desk.report()
    assert (desk.group().stage, "provider" in desk.group().remark, desk.issues) == ("triaging", True, [])
    with desk.service.database.connect() as connection:
        due = connection.scalar(select(JobView.due_at).filter_by(kind="triage"))
    assert due > now() + timedelta(seconds=600)

    model.script = [{"clusters": [cluster(1)]}, Refusal(503)]
    work(desk.service, rounds=1)
    desk.work()
    assert (desk.group().stage, desk.group().repair) == ("repairing", None)
    assert "It waits for the model's provider" in desk.issues[0].body

    model.script = [{"clusters": []}]
    work(desk.service)
    assert "no fix passed" in desk.issues[0].body
    assert "provider" not in desk.issues[0].body


def test_a_provider_that_stays_down_does_not_keep_an_error_from_its_issue(desk, model):
    model.script = [Refusal(429, retry_after="3600")]
    desk.report()
    work(desk.service)
    assert "Not triaged" in desk.issues[0].body


def test_nothing_is_repaired_without_a_sandbox(desk, monkeypatch):
    monkeypatch.setattr("jobs.errors.repair.sandbox_problem", lambda _: Problem("No bubblewrap."))
    desk.report()
    assert "no sandbox" in desk.issues[0].body
    assert desk.repairs == []


def test_a_person_s_issue_is_used_and_never_overwritten(desk):
    desk.hosted.open_issue("KeyError: 'the missing price'", TRACEBACK.replace("total", "tax"))
    theirs = desk.hosted.open_issue("The cart breaks", TRACEBACK)
    desk.report()
    desk.report()
    desk.report(error("the-same-by-another-route"))
    [(number, comment)] = desk.hosted.comments
    assert (number, theirs.body, len(desk.issues)) == (theirs.number, TRACEBACK, 2)
    assert "| 9 |" in comment


def test_a_forged_marker_counts_for_nothing(desk):
    marker = "<!-- fixhunt:error:one -->"
    desk.hosted.open_issue("Mine", marker, author="stranger").close()
    desk.report(error("other", message=f"\n{marker}\n"))
    desk.report()
    assert desk.group().issue_number == 3
    assert desk.issues[2].body.startswith(marker)


def test_an_issue_that_a_person_closed_stays_closed(desk):
    desk.configure(FIXHUNT_MODEL="")
    desk.report()
    desk.issues[0].close("not_planned")
    desk.configure(FIXHUNT_MODEL="openai/scripted")
    desk.report(error(gem_version="2.0.0"))
    assert ([issue.state for issue in desk.issues], desk.repairs) == (["closed"], [])


def test_a_repository_that_cannot_be_reached_keeps_the_reason(desk):
    desk.hosted.installed = False
    desk.report()
    assert desk.group().stage == Stage.UNFILED
    assert "not installed" in desk.group().remark


def test_asking_uses_that_issue_and_one_comment_without_triage(desk, model):
    issue = desk.hosted.open_issue("It breaks", None)
    desk.github.failures = {f"POST /api/v3/repos/{desk.hosted.full_name}/issues/1/comments": [After()]}
    desk.ask(issue)
    [answer] = desk.hosted.comments_on(issue.number)
    assert "no Python, Ruby or JavaScript traceback" in answer.body
    pasted = desk.hosted.add_comment(issue.number, TRACEBACK.replace("\n", "\r\n"))
    desk.ask(issue)
    desk.deliver("issues", desk.github.label(desk.hosted, issue, "FixHunt"))
    assert desk.hosted.comments_on(issue.number) == [answer, pasted]
    assert "What was tried" in answer.body
    assert "| 1 |" in answer.body
    assert (desk.issues, issue.body, len(desk.repairs), model.requests) == ([issue], None, 2, [])
    assert not any(desk.github.failures.values())


def test_asking_on_our_own_issue_tries_again(desk):
    desk.report()
    desk.ask(desk.issues[0])
    assert (len(desk.issues), len(desk.repairs), len(desk.hosted.comments)) == (1, 2, 1)


def test_strangers_and_other_labels_start_nothing(desk):
    issue = desk.hosted.open_issue("It breaks", TRACEBACK)
    desk.ask(issue, "stranger")
    desk.deliver("issues", desk.github.label(desk.hosted, issue, "fixhunt", "stranger"))
    desk.deliver("issues", desk.github.label(desk.hosted, issue, "bug"))
    assert desk.repairs == []
    assert ["write access" in body for _, body in desk.hosted.comments] == [True]


def test_fix_on_a_pull_request_gets_usage(desk):
    desk.ask(desk.hosted.open_pull_request({}, body=TRACEBACK))
    assert "a fix needs an issue" in desk.hosted.comments[0][1]
    assert desk.repairs == []


def test_errors_from_before_the_app_was_installed_get_their_issue(desk):
    desk.hosted.installed = False
    desk.report()
    desk.hosted.installed = True
    submit(desk.service, SyncSpec(installation_id=desk.github.installation_id))
    desk.work()
    flush(desk.service)
    desk.work()
    assert (len(desk.issues), len(desk.repairs)) == (1, 1)


def test_errors_whose_triage_was_cancelled_need_no_new_event(desk):
    record(desk.service, [error()] * 3, repositories=[desk.hosted.full_name])
    with desk.service.database.begin() as connection:
        assert outbox.cancel(connection, Problem("Not now.")) == 1
    desk.work()
    flush(desk.service)
    desk.work()
    assert (len(desk.issues), len(desk.repairs)) == (1, 1)


def test_every_stage_can_be_reached_and_left():
    assert set(TRANSITIONS) == set(Change)
    stages = set(Stage) - {Stage.OVERFLOW}
    assert {target for _, target in TRANSITIONS.values()} == stages
    assert {stage for sources, target in TRANSITIONS.values() for stage in sources - {target}} == stages
