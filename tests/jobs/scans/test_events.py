"""Scans that pushes and "Re-run" ask for."""

import time

import pytest
from sqlalchemy import delete

from fixhunt.planning.config import wants_pull_requests
from jobs.queue.spec import Lane
from jobs.scans.table import RepositoryScanRow
from tests.jobs.scans.desk import CONFIG
from tests.standin.events import pull_event, run_event, suite_event
from tests.standin.records import timestamp

QUEUE_ONLY = {"lanes": [Lane.ANSWERS]}


def heads(desk):
    return [run.fields["head_sha"] for run in desk.hosted.check_runs]


def test_a_push_cancels_the_older_scan_in_whatever_order_events_come(desk):
    desk.opt_in()
    pull = desk.pull()
    opened, first = pull_event(desk.github, desk.hosted, pull, "opened"), pull.head_sha
    desk.send("pull_request", opened, **QUEUE_ONLY)
    older, newer = desk.push(pull), desk.push(pull)
    for event in [newer, older, opened]:
        desk.send("pull_request", event, **QUEUE_ONLY)
    desk.work()
    desk.send("pull_request", older)
    assert (heads(desk), desk.conclusions) == ([first, pull.head_sha], ["cancelled", "success"])
    assert (len(desk.scanned), desk.hosted.comments) == (1, [])


def test_closing_cancels_and_reopening_scans(desk):
    desk.opt_in()
    desk.comment(pull := desk.pull(), **QUEUE_ONLY)
    closed = desk.github.close_pull(desk.hosted, pull)
    desk.send("pull_request", closed, **QUEUE_ONLY)
    assert "was cancelled" in desk.hosted.comments[0][1]
    pull.reopen()
    desk.happen(pull, "reopened", **QUEUE_ONLY)
    desk.send("pull_request", closed)
    assert desk.conclusions == ["cancelled", "success"]


def test_a_scan_notices_a_push_whose_event_has_not_come(desk):
    desk.opt_in()
    desk.happen(pull := desk.pull(), "opened", **QUEUE_ONLY)
    desk.push(pull)
    desk.work()
    assert (desk.conclusions, desk.scanned) == (["cancelled"], [])


def test_what_is_not_scanned_unasked(desk):
    desk.happen(desk.hosted.open_pull_request({CONFIG: "on_pull_request: true\n"}), "opened")
    desk.opt_in("run: [\n")
    desk.happen(desk.pull(), "opened")
    desk.happen(desk.pull(fork=True), "opened")
    assert desk.hosted.check_runs == desk.hosted.comments == []


def test_a_fork_is_rerun_at_the_commit_and_with_the_flags_that_were_asked_for(desk):
    desk.comment(pull := desk.pull(fork=True), "/fixhunt scan --rules F401 --unsafe")
    [run], vouched = desk.hosted.check_runs, pull.head_sha
    desk.send("pull_request", desk.push(pull))
    for changes in [
        {"login": "stranger"},
        {"app": {"id": 1}},
        {"name": "fixhunt risk"},
        {"external_id": "x"},
    ]:
        desk.send("check_run", run_event(desk.github, desk.hosted, run, **changes))
    desk.send("check_suite", suite_event(desk.github, desk.hosted, run, app={"id": 1}))
    assert len(desk.hosted.check_runs) == 1
    for _double_click in range(2):
        desk.send("check_run", run_event(desk.github, desk.hosted, run), **QUEUE_ONLY)
    desk.work()
    desk.send("check_suite", suite_event(desk.github, desk.hosted, run))
    assert (heads(desk), desk.conclusions) == ([vouched] * 3, ["success"] * 3)
    assert {(options.rules, options.unsafe) for options in desk.scanned} == {(("F401",), True)}


def test_payloads_need_to_say_each_thing_only_once(desk):
    number = desk.pull(fork=True).number
    where = {
        "repository": {"id": desk.hosted.id, "full_name": desk.hosted.full_name},
        "installation": {"id": desk.github.installation_id},
        "sender": {"login": "maintainer"},
    }
    asked = {"comment": {"body": "/fixhunt scan"}, "issue": {"number": number, "pull_request": {}}}
    desk.send("issue_comment", {"action": "created", **asked, **where})
    pressed = {"id": desk.hosted.check_runs[0].id}
    desk.send("check_run", {"action": "rerequested", "check_run": pressed, **where}, **QUEUE_ONLY)
    desk.hosted.pulls[number].close()
    for which in [{"number": number}, {"pull_request": {"number": number}}]:
        desk.send("pull_request", {"action": "closed", **which, **where}, **QUEUE_ONLY)
    assert desk.conclusions == ["success", "cancelled"]


def test_a_pruned_scan_is_rerun_from_its_payload(desk):
    desk.comment(desk.pull())
    with desk.service.database.begin() as connection:
        connection.execute(delete(RepositoryScanRow))
    desk.send("check_run", run_event(desk.github, desk.hosted, desk.hosted.check_runs[0]))
    assert desk.conclusions == ["success"] * 2


def test_a_fork_that_was_pushed_to_after_the_comment_is_not_scanned(desk):
    pull = desk.pull(fork=True)
    asked = desk.github.comment_payload(desk.hosted, pull.number, "/fixhunt scan")
    asked["comment"]["created_at"] = timestamp(time.time() - 5)
    desk.send("issue_comment", asked)  # told by the fork's time
    desk.comment(pull, lanes=[])
    pull.fork_deleted = True
    desk.send("pull_request", desk.push(pull))  # told by the order of deliveries
    assert ["after your comment" in body for _, body in desk.hosted.comments] == [True, True]
    assert desk.hosted.check_runs == []
    pull.fork_deleted, asked["comment"]["created_at"] = False, pull.pushed_at
    desk.send("issue_comment", asked)
    assert heads(desk) == [pull.head_sha]


@pytest.mark.parametrize("file", [CONFIG, ".github/fixhunt.yaml"])
def test_a_broken_configuration_is_reported_with_its_line(desk, file):
    desk.hosted.commit({file: "on_pull_request: true\nrnu: pytest\n"})
    desk.happen(desk.pull(), "opened")
    [run] = desk.hosted.check_runs
    assert (run.conclusion, "line 2" in run.output["summary"]) == ("action_required", True)
    assert [(note["path"], note["start_line"]) for note in run.annotations] == [(file, 2)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("On-Pull-Request: yes\r\n", True),
        ("on_pull_request: ture\n", True),
        ("on_pull_requests: true\n", True),
        ("run: [\non_pull_request: true\n", True),
        ("run: [\non_pull_request: False\n", False),
        ("run: [\n# on_pull_request: true\n", False),
        ("", False),
    ],
)
def test_opting_in(text, wanted):
    assert wants_pull_requests(text) is wanted
