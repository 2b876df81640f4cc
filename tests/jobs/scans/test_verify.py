"""`/fixhunt verify` and `verify_authors`, on real checkouts and with a prepared result."""

from sqlalchemy import delete

from fixhunt.domain.result import ScanResult
from jobs.queue.spec import Lane
from jobs.scans.table import RepositoryScanRow
from tests.jobs.scans.desk import CONFIG, adding
from tests.report.samples import VERIFIED
from tests.standin.events import pull_event, run_event, suite_event

QUEUE_ONLY = {"lanes": [Lane.ANSWERS]}
VERIFY = "fixhunt verify"
BOT = "pre-commit-ci[bot]"


def test_it_starts_at_the_merge_base_and_never_feeds_apply(fetching_desk):
    desk = fetching_desk
    parted_at = desk.hosted.commit({CONFIG: "include_unproven: true\n"})
    pull = desk.pull(fork=True)
    desk.hosted.commit({"later.py": ""})
    desk.result = VERIFIED
    answer = desk.comment(pull, "/fixhunt verify")
    assert [(each.base, each.include_unproven) for each in desk.scanned] == [(parted_at, False)]
    assert desk.checks == [(VERIFY, "success")]
    assert ("No difference from 1 hunk" in answer, "apply" in answer) == (True, False)
    assert "there is no scan" in desk.comment(pull, "/fixhunt apply")

    desk.result = adding()
    desk.comment(pull)
    desk.result = VERIFIED
    desk.github.failures["/compare/"] = [422]  # as for a diff that is too large
    desk.send("check_run", run_event(desk.github, desk.hosted, desk.hosted.check_runs[0]))
    assert (desk.checks[-1], desk.scanned[-1].base) == ((VERIFY, "success"), parted_at)
    assert "fixed.py" in desk.comment(pull, "/fixhunt apply")


def test_a_file_that_was_not_tried_is_no_success(fetching_desk):
    desk, desk.result = fetching_desk, VERIFIED
    desk.comment(desk.hosted.open_pull_request({"a.py": "", "lögo 1.png": b"\0"}), "/fixhunt verify")
    [run] = desk.hosted.check_runs
    assert (run.conclusion, run.output["title"]) == (
        "neutral",
        "Unproven: evidence for 1 of 1 hunk, 1 file not tried",
    )
    assert "lögo 1.png: not tried" in run.output["summary"]


def test_named_authors_are_verified_unasked_but_not_on_a_fork(desk):
    desk.opt_in("verify_authors:\n  - Pre-Commit-CI[bot]\n")
    wishful = desk.hosted.open_pull_request({CONFIG: "verify_authors: maintainer\n"})
    for pull in [wishful, desk.pull(author=BOT, fork=True), desk.pull(author="pre-commit-cib")]:
        desk.happen(pull, "opened")
    assert desk.checks == []
    desk.happen(pull := desk.pull(author=BOT), "opened", **QUEUE_ONLY)
    desk.send("pull_request", desk.push(pull), **QUEUE_ONLY)
    assert desk.checks == [(VERIFY, "cancelled"), (VERIFY, None)]


def test_a_broken_configuration_is_shown_to_a_named_author(desk):
    desk.opt_in(f"verify_authors: [{BOT}]\n")
    desk.happen(desk.pull(), "opened")
    desk.happen(desk.pull(author=BOT), "opened")
    assert (desk.checks, desk.scanned) == ([(VERIFY, "action_required")], [])


def test_both_checks_run_again_for_a_suite_and_for_another_base(fetching_desk):
    desk, desk.result = fetching_desk, VERIFIED
    desk.opt_in("on_pull_request: true\nverify_authors: '*'\n")
    desk.happen(pull := desk.pull(), "opened")
    edited = pull_event(desk.github, desk.hosted, pull, "edited", changes={"title": {"from": "Old"}})
    desk.send("pull_request", edited)
    desk.send("check_suite", suite_event(desk.github, desk.hosted, desk.hosted.check_runs[0]), **QUEUE_ONLY)
    desk.send("pull_request", edited | {"changes": {"base": {"ref": {"from": "old"}}}}, **QUEUE_ONLY)
    for name in ["fixhunt", VERIFY]:
        assert [ended for named, ended in desk.checks if named == name] == ["success", "cancelled", None]


def test_a_pruned_verification_is_rerun_as_one(desk):
    desk.comment(desk.pull(), "/fixhunt verify", **QUEUE_ONLY)
    with desk.service.database.begin() as connection:
        connection.execute(delete(RepositoryScanRow))
    desk.send("check_run", run_event(desk.github, desk.hosted, desk.hosted.check_runs[0]), **QUEUE_ONLY)
    assert [name for name, _ in desk.checks] == [VERIFY, VERIFY]


def test_answers_point_to_the_right_command(desk):
    assert "needs a pull request" in desk.comment(desk.hosted.open_issue("Hello"), "/fixhunt verify")
    desk.result = ScanResult()
    for text in [desk.comment(desk.pull()), desk.hosted.check_runs[0].output["summary"]]:
        assert ("`/fixhunt verify`" in text, "`/fixhunt adopt`" in text) == (True, True)
