"""A check that a branch rule requires reports on every commit that is to be merged."""

from jobs.queue.spec import Lane
from tests.report.samples import GUILTY
from tests.standin.events import merge_group_event, run_event, suite_event

QUEUE_ONLY = {"lanes": [Lane.ANSWERS]}
VERIFY = "fixhunt verify"


def announce(desk, group, action="checks_requested", **options):
    desk.send("merge_group", merge_group_event(desk.github, desk.hosted, group, action), **options)


def test_a_fork_blocks_until_someone_comments(desk):
    desk.opt_in()
    pull = desk.pull(fork=True)
    for action in ["opened", "reopened"]:
        desk.happen(pull, action)
    [waiting] = desk.hosted.check_runs
    desk.send("check_run", run_event(desk.github, desk.hosted, waiting))
    desk.send("check_suite", suite_event(desk.github, desk.hosted, waiting))
    assert (desk.checks, desk.scanned) == ([("fixhunt", "action_required")], [])
    assert "`/fixhunt scan`" in waiting.output["summary"]

    late = desk.push(pull)
    desk.comment(pull)
    desk.send("pull_request", late)  # must not cover the verdict
    pull.fork_deleted = True
    desk.send("pull_request", desk.push(pull))
    assert (desk.conclusions, len(desk.scanned)) == (["action_required", "success", "action_required"], 1)


def test_the_app_s_own_pull_request_is_scanned(desk):
    desk.opt_in()
    desk.happen(desk.pull(branch="fixhunt/safe-fixes-1", author=desk.github.bot), "opened")
    assert (desk.conclusions, len(desk.scanned)) == (["success"], 1)


def test_a_merge_group_is_scanned_with_the_groups_ahead_of_it(desk):
    ahead = desk.hosted.enqueue(desk.pull())
    announce(desk, ahead)
    assert desk.checks == []
    desk.opt_in()
    group = desk.hosted.enqueue(desk.hosted.open_pull_request({"b.py": "", "README.md": None}), ahead)
    desk.result = GUILTY
    for _repeated in range(2):
        announce(desk, group)
    [run] = desk.hosted.check_runs
    assert (run.fields["head_sha"], run.conclusion) == (group["head_sha"], "failure")
    assert desk.scanned[0].only_files >= {"a.py", "b.py"}
    assert "README.md" not in desk.scanned[0].only_files
    # It is no scan of the default branch.
    assert (run.fields.get("actions"), desk.hosted.issues) == (None, {})
    assert "there is no scan" in desk.comment(desk.hosted.open_issue("Hello"), "/fixhunt apply")

    desk.send("check_run", run_event(desk.github, desk.hosted, run), **QUEUE_ONLY)
    announce(desk, group, "destroyed", **QUEUE_ONLY)
    assert (desk.conclusions, len(desk.scanned)) == (["failure", "cancelled"], 1)


def test_a_required_verification_reports_without_running_anything(desk):
    desk.opt_in("require_verify: true\nverify_authors: bot\n")
    desk.happen(pull := desk.pull(), "opened")
    desk.happen(desk.hosted.open_pull_request({"b.py": ""}, author="bot", fork=True), "opened")
    announce(desk, desk.hosted.enqueue(pull))
    assert desk.checks == [(VERIFY, "neutral"), (VERIFY, "action_required"), (VERIFY, "neutral")]
    assert desk.scanned == []
